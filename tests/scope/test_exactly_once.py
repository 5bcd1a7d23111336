"""Whatever happens around a write, it is on GitHub once, and no reply is ahead of its push."""

import contextlib
import os
import signal
import threading

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from babysit.errors import Problem
from babysit.git import push
from babysit.pulls.models import Pull, Site
from babysit.scope import grants
from babysit.scope.models import Approval, Grant, Write
from babysit.scope.writes import LAG
from babysit.worker import handlers
from tests.support.driver import Person
from tests.support.long_review import long_review
from tests.support.sample import ADD, DOUBLE, HALF, PERSON

REQUESTS = {"push": "git-receive-pack", "reply": "/replies", "resolve": "Resolve"}


def assert_delivered_once(babysit, pull, fixes=1):
    kinds = [write.kind for write in pull.hub.writes]
    assert kinds[0] == "push"
    assert sorted(kinds) == ["push", *["reply"] * len(pull.threads), *["resolve"] * len(pull.threads)]
    assert len(pull.commits()) == 1 + fixes
    assert all(len(thread.comments) == 2 and thread.resolved for thread in pull.threads)
    assert babysit.state(pull) == "ready"


def sync_until_it_works(babysit):
    for _ in range(3):
        with contextlib.suppress(Problem):
            babysit.sync()
        let_the_lag_pass()
    return babysit.sync()


def let_the_lag_pass():
    Write.objects.filter(state="sent").update(sent_at=F("sent_at") - LAG)


@pytest.mark.parametrize("moment", ["before_write", "after_write"])
@pytest.mark.both_databases
def test_killing_the_worker_around_every_write(installation, hub, pull, moment):
    installation.settle(pull, ADD)
    installation.approve(pull)
    killed, workers = [], []

    def kill_once(write):
        if write.kind not in killed:
            killed.append(write.kind)
            os.kill(workers[-1].pid, signal.SIGKILL)
            workers[-1].wait()
            raise ConnectionError

    setattr(hub, moment, kill_once)
    for _ in range(4):
        workers.append(installation.start("sync"))
        workers[-1].wait(120)
        if killed[-1] == "reply":
            installation.run("shell", "-c", "Write.objects.filter(state='sent').update(sent_at='2020-01-01T00:00Z')")
    assert killed == ["push", "reply", "resolve"]
    assert_delivered_once(installation, pull)


@pytest.mark.parametrize("kind", REQUESTS)
@pytest.mark.parametrize("fault", [{"how": "drop", "after": True}, {"status": 502, "after": True}, {"status": 502}])
def test_a_failed_answer_before_or_after_the_write_took_effect(babysit, hub, pull, approver, kind, fault):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    hub.fail(REQUESTS[kind], **fault)
    sync_until_it_works(babysit)
    assert_delivered_once(babysit, pull)


@pytest.mark.both_databases
def test_every_task_delivered_twice(babysit, pull, approver, monkeypatch):
    handle = handlers.handle

    def twice(task):
        handle(task)
        handle(task)  # with the pull request as it was before the first

    babysit.settle(pull, ADD, HALF, DOUBLE)
    approver.approve(pull)
    monkeypatch.setattr(handlers, "handle", twice)
    babysit.sync()
    assert_delivered_once(babysit, pull, fixes=2)
    assert [message for _, message in pull.commits()[1:]] == [ADD.message, HALF.message]


@pytest.mark.both_databases
def test_two_people_approving_at_once_cause_one_delivery(babysit, pull, approver):
    babysit.settle(pull, ADD)
    pages, told = [person.scope(pull) for person in (approver, Person("approver", "sample-second"))], []

    def press(page):
        told.append(page.press("Approve").text)
        connection.close()

    threads = [threading.Thread(target=press, args=[page]) for page in pages]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert sorted("had approved some of this already" in text for text in told) == [False, True]
    assert Approval.objects.count() == 2
    babysit.sync()
    assert_delivered_once(babysit, pull)


def test_an_answered_thread_is_never_answered_again(babysit, pull, approver):
    babysit.settle(pull, ADD, DOUBLE)
    approver.approve(pull)
    babysit.sync()
    pull.push({"README.md": "Moved on.\n"})
    babysit.sync()
    assert approver.scope(pull).ticks == []
    assert_delivered_once(babysit, pull, fixes=2)


def test_a_push_whose_fate_cannot_be_learned_waits_for_a_person(babysit, hub, pull, repo, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)

    def rewrite_the_branch(write):
        hub.after_write = None
        pull.push({"calc.py": pull.file("calc.py").replace("a + b", "a - b")}, "Rewritten", onto=repo.head)
        raise ConnectionError

    hub.after_write = rewrite_the_branch
    sync_until_it_works(babysit)
    assert [write.kind for write in hub.writes] == ["push"]
    assert "cannot tell whether this reached GitHub" in babysit.reasons(pull)["write_held"]
    approver.scope(pull).press("Try again")
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]


def test_a_branch_that_moves_just_before_the_push_is_not_overwritten(babysit, pull, approver, monkeypatch):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    real = push.push

    def late(*arguments, **options):
        monkeypatch.setattr(push, "push", real)
        pull.push({"README.md": "Just in time.\n"}, "Slip in")
        real(*arguments, **options)

    monkeypatch.setattr(push, "push", late)
    babysit.sync()
    assert [message for _, message in pull.commits()[1:]] == ["Slip in", ADD.message]
    assert_delivered_once(babysit, pull, fixes=2)


def test_every_write_names_its_person(babysit, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    assert {str(write.approval.grant.person) for write in Write.objects.all()} == {"sample-approver"}
    assert "approved by sample-approver" in thread.comments[1].body
    assert pull.repository.git("log", "-n1", "--format=%an, %cn", pull.head).strip() == (
        "sample-maintainer, sample-approver with Babysit"
    )


def test_a_reply_that_github_shows_late_is_not_posted_again(babysit, hub, pull, approver, clock):
    late, other = babysit.settle(pull, ADD, DOUBLE)
    approver.approve(pull)

    def hide(write):
        if write.kind == "reply" and write.target == late.id:
            late.comments[-1].lagging = True

    hub.after_write = hide
    hub.fail("/replies", status=502, after=True)
    with pytest.raises(Problem, match="502"):
        babysit.sync()
    clock(10)
    assert (len(late.comments), late.resolved, other.resolved) == (2, False, True)
    assert "does not show it yet" in babysit.reasons(pull)["retrying"]
    late.comments[-1].lagging = False
    clock(10)
    clock(301)
    assert_delivered_once(babysit, pull)


def test_a_reply_that_never_arrived_is_posted_once_that_is_certain(babysit, hub, pull, approver, clock):
    (thread,) = babysit.settle(pull, DOUBLE)
    approver.approve(pull)
    hub.fail("/replies", status=502)
    with pytest.raises(Problem, match="502"):
        babysit.sync()
    clock(59)
    assert hub.writes == []
    clock(2)
    assert (len(thread.comments), thread.resolved) == (2, True)


@pytest.mark.parametrize("association", ["MEMBER", "NONE"])
def test_a_thread_is_not_resolved_over_what_was_said_during_the_delivery(babysit, hub, pull, approver, association):
    first, second = babysit.settle(pull, ADD, DOUBLE)
    approver.approve(pull)

    def object_in_the_other(write):
        if write.kind == "resolve":
            hub.after_write = None
            second.reply(PERSON, "No, this does lose the sign for large numbers.", association)

    hub.after_write = object_in_the_other
    babysit.sync()
    babysit.sync()
    assert (first.resolved, second.resolved, babysit.state(pull)) == (True, False, "blocked")


def test_a_thread_whose_reply_was_deleted_stays_open(babysit, hub, pull, approver, clock):
    (thread,) = babysit.settle(pull, DOUBLE)
    approver.approve(pull)
    hub.after_write = lambda write: thread.comments[-1].delete()
    babysit.sync()
    clock(61)
    assert not thread.resolved
    assert "not in the thread" in babysit.reasons(pull)["write_held"]


STOPS = {
    "pause": lambda: Pull.objects.update(paused=True),
    "pause all": lambda: Site.change(paused=True),
    "unwatch": lambda: Pull.objects.update(watching=False),
    "revoke": lambda: Grant.objects.update(revoked_at=timezone.now()),
    "withdraw": lambda: grants.withdraw(Approval.objects.all()),
    "hold": lambda: Approval.objects.update(held="Another worker cannot tell whether this reached GitHub."),
}


@pytest.mark.parametrize("stop", STOPS)
def test_what_ends_the_consent_during_a_write_stops_the_next(babysit, hub, approver, stop):
    pull = long_review(babysit, hub, 2)
    approver.approve(pull)

    def end_it(write):
        hub.after_write = None
        STOPS[stop]()
        connection.close()

    hub.after_write = end_it
    babysit.sync()
    the_first_alone = ["reply", "resolve"] if stop == "withdraw" else ["reply"]
    assert [write.kind for write in hub.writes] == the_first_alone
    assert Approval.objects.exclude(done_at=None).count() == 1


@pytest.mark.both_databases
def test_each_write_is_recorded_before_the_next_is_made(babysit, hub, approver):
    pull = long_review(babysit, hub, 2)
    approver.approve(pull)
    seen = []

    def look(write):
        seen.append([Write.objects.filter(state=state).count() for state in ("done", "sent")])
        connection.close()

    hub.after_write = look
    babysit.sync()
    assert seen == [[0, 1], [1, 1], [2, 1], [3, 1]]
    assert Write.objects.filter(state="done").count() == 4
