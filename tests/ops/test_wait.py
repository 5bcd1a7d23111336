"""`babysit wait`."""

import threading

import pytest
from django.core.management import CommandError

from babysit.cycle import polling
from babysit.cycle.models import Task
from babysit.errors import Problem
from babysit.ops import awaiting
from babysit.pulls.models import Pull
from babysit.worker import handlers
from tests.support.sample import ADD


@pytest.fixture(autouse=True)
def brisk(settings, monkeypatch):
    settings.POLL_SECONDS = 1
    monkeypatch.setattr(awaiting, "LOOK_SECONDS", 0.1)


def test_it_waits_for_a_check_with_no_server_running(babysit, pull):
    pull.check("test", None)
    babysit.watch(pull)
    ending = threading.Timer(1, pull.check, ["test"])
    ending.start()
    assert "Looks ready" in babysit.run("wait", pull.url, "--timeout", 60)
    ending.join()


def test_it_does_not_call_the_old_head_ready(babysit, pull):
    babysit.watch(pull)
    assert babysit.state(pull) == "ready"
    pull.on_push = lambda pull: pull.check("test", None)
    pull.push({"more.py": ""})
    with pytest.raises(CommandError, match="Gave up on acme/widgets#1 after 2 seconds") as caught:
        babysit.run("wait", pull.url, "--timeout", 2)
    assert caught.value.returncode == 124


def test_it_does_not_believe_an_api_that_lags_behind_git(babysit, repo, pull):
    babysit.watch(pull)
    repo.bare.git("update-ref", f"refs/heads/{pull.branch}", repo.head)  # unnoticed by its API
    with pytest.raises(CommandError, match="Gave up"):
        babysit.run("wait", pull.url, "--timeout", 2)


def test_a_task_that_it_cuts_short_keeps_its_attempts(babysit, pull, monkeypatch):
    def time_runs_out(task):
        raise awaiting.TimeUp

    pull.check("test", None)
    babysit.run("watch", pull.url)
    monkeypatch.setattr(polling, "poll", lambda pulls: polling.want_read(*pulls))
    monkeypatch.setattr(handlers, "handle", time_runs_out)
    with pytest.raises(CommandError, match="Gave up"):
        babysit.run("wait", pull.url, "--timeout", 60)
    assert set(Task.objects.values_list("attempts", "leased_until")) == {(0, None)}


@pytest.mark.parametrize(
    ("state", "then"),
    [
        ("blocked", lambda hub, pull: ADD.raise_on(pull)),
        ("unknown", lambda hub, pull: hub.revoke_token()),
        ("merged", lambda hub, pull: setattr(pull, "state", "merged")),
    ],
)
def test_any_other_state_ends_it_with_a_failure(babysit, hub, pull, state, then):
    babysit.watch(pull)
    then(hub, pull)
    with pytest.raises(CommandError, match=f"its state is {state}") as caught:
        babysit.run("wait", pull.url)
    assert caught.value.returncode == 1


def test_it_refuses_what_could_never_end(babysit, pull):
    babysit.watch(pull)
    for seconds in ("0", "nan", "inf"):
        with pytest.raises(Problem, match="a number of seconds above 0"):
            babysit.run("wait", pull.url, "--timeout", seconds)
    Pull.objects.update(watching=False)
    with pytest.raises(Problem, match="no longer watched"):
        babysit.run("wait", pull.url)
