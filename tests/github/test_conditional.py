import pytest
from django.core.cache.backends.filebased import FileBasedCache

from babysit.demo.github.wire import Response, respond
from babysit.github import ci
from babysit.github.address import Server
from babysit.github.client import Client
from babysit.github.errors import Unavailable


@pytest.fixture
def ask(hub, tmp_path):
    """Each call has a client of its own, as each worker has."""

    def ask(function, *arguments):
        with Client(Server.parse(hub.url), hub.token, store=FileBasedCache(tmp_path / "kept", {})) as client:
            return function(client, *arguments)

    return ask


def test_an_answer_that_still_holds_is_not_charged_and_one_that_does_not_is_replaced(hub, repo, pull, ask):
    pull.check("test", None)
    first, second = (ask(ci.workflow_runs, repo.name, pull.head) for _ in range(2))
    assert (first, len(hub.requests), len(hub.charged)) == (second, 2, 1)
    pull.check("test")
    assert [run.conclusion for run in ask(ci.workflow_runs, repo.name, pull.head)] == ["success"]


def test_a_kept_answer_does_not_stand_in_for_a_failure(hub, repo, pull, ask):
    ask(ci.workflow_runs, repo.name, pull.head)
    hub.fail("actions/runs")
    with pytest.raises(Unavailable):
        ask(ci.workflow_runs, repo.name, pull.head)


def test_a_refusal_is_charged_once_and_another_token_shares_nothing(hub, repo, ask):
    repo.protected_checks = ["test"]
    for _ in range(2):
        assert [check.name for check in ask(ci.rules, repo.name, "main", None).checks] == ["test"]
    assert len(hub.charged) == 3
    url = f"{hub.url}/api/v3/repos/{repo.name}/branches/main"

    def remembered(client):
        return bool(client.memory.answer(url)), client.memory.was_refused(f"{url}/protection")

    assert ask(remembered) == (True, True)
    hub.token = "sample-other-token"
    assert ask(remembered) == (False, False)


def test_a_list_that_outgrows_its_page_is_seen_to(stub, tmp_path):
    more = []

    def answer(request):
        if "page=2" in request.target:
            return respond(more)
        if request.headers.get("If-None-Match"):
            return Response(304)
        return respond([{}] * 100, headers={"ETag": '"a"'} | ({"Link": '<?page=2>; rel="next"'} if more else {}))

    with Client(stub(answer), "sample-token", store=FileBasedCache(tmp_path, {})) as client:
        assert len(client.rest_list("/list")) == 100
        more.append({})
        assert len(client.rest_list("/list")) == 101


def test_a_damaged_store_only_costs_a_request(hub, repo, pull, ask, tmp_path):
    pull.check("test")
    first = ask(ci.workflow_runs, repo.name, pull.head)
    (file,) = (tmp_path / "kept").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert (ask(ci.workflow_runs, repo.name, pull.head), len(hub.charged)) == (first, 2)
