"""One pass through the whole cycle, and what is said when it cannot start."""

import base64
import subprocess

import pytest

from babysit.errors import Problem
from tests.support.sample import ADD, DOUBLE, PERSON


@pytest.mark.both_databases
def test_from_a_url_to_a_pushed_and_answered_fix(babysit, pull, approver, either_sandbox):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["pending"]
    babysit.investigate(ADD)
    assert babysit.submit(babysit.next("prove"), ADD.proof)["outcome"] == "reproduced"
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})
    babysit.sync()
    assert (pull.hub.writes, babysit.state(pull)) == ([], "blocked")

    approver.approve(pull)
    babysit.sync()
    assert [write.kind for write in pull.hub.writes] == ["push", "reply", "resolve"]
    assert pull.commits()[-1] == (pull.head, "Make add add")
    assert "a + b" in pull.file("calc.py")
    assert thread.comments[1].body.startswith(f"Fixed in {pull.head}.")
    assert (babysit.outcomes(pull), babysit.state(pull)) == (["fixed"], "ready")
    assert "Looks ready. Your call to merge." in approver.pull(pull).text


def test_a_reply_to_a_person_starts_unticked_and_leaves_the_thread_open(babysit, pull, approver):
    (thread,) = babysit.settle(pull, DOUBLE, author=PERSON)
    page = approver.scope(pull)
    assert page.ticks == [(f"Reply to {PERSON}", False)]
    page.tick("Reply").edit("Not reproduced", "I tried it:\nit keeps the sign.").press("Approve")
    babysit.sync()
    assert thread.comments[1].body.startswith("I tried it:\nit keeps the sign.\n\n<!--")
    assert not thread.resolved
    assert list(babysit.reasons(pull)) == ["waiting_for_reviewer"]


def test_the_token_is_in_no_argument_page_or_file(babysit, pull, hub, approver, monkeypatch, settings):
    seen, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda self, a, **k: seen.append(str(a)) or start(self, a, **k))
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    assert any("push" in arguments for arguments in seen)
    seen += [approver.open(path).response.text for path in ("/", "/-/setup/")] + [approver.pull(pull).response.text]
    seen += [file.read_text("latin-1") for file in settings.HOME.rglob("*") if file.is_file()] + hub.requests
    for secret in (hub.token, base64.b64encode(f"x-access-token:{hub.token}".encode()).decode()):
        assert not any(secret in text for text in seen)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("nonsense", "Paste one like"),
        ("acme/widgets#99", "token"),
        ("https://elsewhere.example/a/b/pull/1", "GITHUB_SERVER_URL"),
    ],
)
def test_a_wrong_url_says_what_to_do(babysit, repo, approver, url, advice):
    with pytest.raises(Problem, match=advice):
        babysit.run("watch", url)
    page = approver.open("/").press("Watch", url=url)
    assert advice in page.text
    assert page.soup.select_one("#watch")["value"] == url


def test_a_missing_token_says_where_to_put_one(babysit, pull, hub, admin, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    with pytest.raises(Problem, match="Set GITHUB_TOKEN, save a token on the Set-up page"):
        babysit.watch(pull)
    page = admin.open("/-/setup/").press("Save", github_token=hub.token)
    assert hub.token not in page.response.text
    babysit.watch(pull)
    assert babysit.state(pull) == "ready"


def test_a_rejected_token_says_so(babysit, pull, hub):
    hub.revoke_token()
    with pytest.raises(Problem, match=r"rejected the token.*GITHUB_TOKEN"):
        babysit.watch(pull)


def test_a_closed_pull_request_is_not_watched(babysit, pull):
    pull.state = "closed"
    with pytest.raises(Problem, match=r"is closed\. Reopen it"):
        babysit.watch(pull)


def test_with_no_agent_the_jobs_wait_and_say_so(babysit, pull, approver):
    ADD.raise_on(pull)
    babysit.watch(pull)
    assert "`babysit agent next`" in babysit.reasons(pull)["no_agent"]
    assert "No agent is set" in approver.open("/").text


def test_with_no_sandbox_the_outcome_is_unable_until_there_is_one(babysit, pull, settings, monkeypatch, tmp_path):
    ADD.raise_on(pull)
    babysit.watch(pull)
    settings.SANDBOX = "docker"
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    ruling = babysit.prove(babysit.finding(pull, "add"), ADD.proof)
    assert ruling["outcome"] == "unable"
    assert "Start Docker" in ruling["reason"]
    assert "1 finding could not be checked" in babysit.reasons(pull)["environment"]
    settings.SANDBOX = "bubblewrap"
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]
