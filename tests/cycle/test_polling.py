import contextlib
import json
import threading

import pytest

from babysit.demo.github.server import Server
from babysit.demo.github.wire import respond
from babysit.errors import Problem
from babysit.github.client import Client
from babysit.readiness.models import Notice
from tests.support.sample import ADD, BRANCH, DOUBLE


@pytest.fixture
def pulls(babysit, clock, repo, settings):
    settings.SETTLE_SECONDS = 0
    pulls = [repo.open_pull(f"Change {number}", BRANCH) for number in range(4)]
    for pull in pulls:
        pull.check("test")
    babysit.run("watch", *(pull.url for pull in pulls))
    babysit.sync()
    return pulls


def states(babysit, pulls):
    return [babysit.state(pull) for pull in pulls]


def test_an_idle_poll_is_one_request_and_a_change_reads_only_its_pull_request(babysit, clock, hub, pulls):
    hub.requests.clear()
    clock(30)
    assert len(hub.requests) == 1
    ADD.raise_on(pulls[2])
    clock(30)
    assert sum("Snapshot" in request for request in hub.requests) == 1
    assert babysit.outcomes(pulls[2]) == ["pending"]


def test_the_slow_timer_catches_what_no_fingerprint_shows(babysit, clock, pulls):
    thread = ADD.raise_on(pulls[0])
    clock(30)
    thread.comments[0].edit(DOUBLE.comment)
    clock(601)
    assert babysit.finding(pulls[0], "negative")


FAULTS = {
    "502": lambda hub: hub.fail("graphql", times=None),
    "did not answer": lambda hub: hub.fail("graphql", times=None, how="hang", seconds=1),
    "Sample failure": lambda hub: hub.fail("graphql", times=None, how="errors"),
    "rate limit": lambda hub: hub.set_remaining("graphql", 0),
    "Try again after": lambda hub: hub.fail("graphql", how="secondary"),
    "rejected the token": lambda hub: hub.revoke_token(),
}


@pytest.mark.parametrize("told", FAULTS)
def test_a_failure_keeps_the_data_says_what_happened_and_mends_itself(babysit, clock, hub, pulls, monkeypatch, told):
    ADD.raise_on(pulls[0])
    clock(30)
    FAULTS[told](hub)
    with monkeypatch.context() as patch, pytest.raises(Problem, match=told):
        patch.setitem(Client.__init__.__kwdefaults__, "seconds", 0.1 if "answer" in told else 30)
        clock(30)
    assert (states(babysit, pulls), babysit.outcomes(pulls[0])) == (["unknown"] * 4, ["pending"])
    assert told in babysit.reasons(pulls[0])["unreadable"]
    hub.recover()
    hub.restore_token()
    clock(3601)
    assert states(babysit, pulls) == ["blocked", "ready", "ready", "ready"]


def test_a_rate_limit_is_obeyed(clock, hub, pulls):
    hub.fail("graphql", how="secondary", seconds=120)
    for seconds in (1, 30):
        hub.requests.clear()
        with contextlib.suppress(Problem):
            clock(seconds)
    assert hub.requests == []


def test_two_fifths_of_the_quota_are_left_alone_and_shown(babysit, clock, hub, pulls, approver):
    hub.set_remaining("graphql", 2_000)
    clock(30)
    hub.requests.clear()
    with pytest.raises(Problem, match="to leave 40%"):
        clock(30)
    assert (hub.requests, "1,999 of 5,000 GraphQL points" in approver.open("/").text) == ([], True)


@pytest.mark.both_databases
def test_a_renamed_repository_is_followed_and_its_old_name_goes_on_working(babysit, clock, repo, pulls, approver):
    old = pulls[0].url
    repo.rename("acme/gadgets")
    pulls[0].push({"README.md": "Renamed.\n"})
    clock(30)
    status = babysit.json("status", old, "--json")
    assert (status["url"], status["head"]) == (pulls[0].url, pulls[0].head)
    assert approver.open("/acme/widgets/pull/1/").status == 200


def test_one_unreadable_pull_request_does_not_stop_its_batch(babysit, clock, pulls):
    pulls[1].unreadable, pulls[2].draft = True, True
    with pytest.raises(Problem, match="#2"):
        clock(30)
    assert states(babysit, pulls) == ["ready", "unknown", "blocked", "ready"]


def test_a_whole_repository_is_watched_by_author_and_label(babysit, repo, approver):
    babysit.run("watch", "--repository", "acme/widgets", "--author", "Sample-A", "--label", "needs review")
    for author, labels in (("sample-a", ["Needs review"]), ("sample-a", []), ("sample-b", ["Needs review"])):
        repo.open_pull("New", BRANCH, author=author, labels=labels)
    assert [line.partition(":")[0] for line in babysit.sync().splitlines()] == ["acme/widgets#1"]
    approver.pull(repo.pulls[0]).press("Stop watching")
    approver.open("/").press("Follow", url=repo.url)
    assert [line.partition(":")[0] for line in babysit.sync().splitlines()] == ["acme/widgets#2", "acme/widgets#3"]


def test_one_notice_for_each_change(babysit, hub, pull, admin):
    received = []
    slack = Server(
        0, lambda request: received.append(json.loads(request.body)["text"]) or respond({}), threading.Event()
    )
    slack.start()
    address = f"http://127.0.0.1:{slack.server_address[1]}/secret-path"
    assert "secret-path" not in admin.open("/-/setup/").press("Save", nth=3, webhook_url=address).response.text
    pull.title = "Ping <!channel>"
    babysit.watch(pull)
    hub.fail("graphql")
    for _ in range(3):
        with contextlib.suppress(Problem):
            babysit.sync()
    babysit.settle(pull, DOUBLE)
    babysit.sync()
    slack.stop()
    assert len(received) == Notice.objects.count() == 3
    assert received[0].startswith("acme/widgets#1 Ping &lt;!channel&gt;: Looks ready.")
    assert "waits for approval" in received[2]
    assert admin.open("/").soup.title.text.startswith("(1) Inbox")
