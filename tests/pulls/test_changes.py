"""A change and the advance that follows it are one transaction."""

import pytest
from django.apps import apps

from babysit.cycle import advance, polling
from babysit.cycle.models import Task
from babysit.proofs.models import Verdict
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Pull, Repository, Site
from babysit.worker import handlers, runner
from tests.support.sample import ADD, HALF

# A job's lease, its transcript and its runs are kept whatever becomes of its result.
NO_FACTS = {"Call", "Run", "Session", "Site", "Visit"}


class Crash(Exception):
    pass


def crash(pk):
    raise Crash


def stored():
    rows = {model.__name__: model.objects.count() for model in apps.get_models() if model.__name__ not in NO_FACTS}
    return rows, list(Pull.objects.values()), list(Repository.objects.values())


@pytest.fixture
def pulls(db):
    repository = Repository.objects.create(name="acme/widgets")
    return [repository.pulls.create(number=number) for number in (1, 2)]


def test_a_change_queues_what_follows_from_it(pulls):
    with changing(pulls[0]):
        assert not Task.objects.exists()
    assert list(Task.objects.values_list("pull", "kind")) == [(pulls[0].pk, "read")]


def test_a_change_to_many_advances_each(pulls):
    with changing_all(Pull.watched()):
        pass
    assert Task.objects.count() == 2


def test_a_change_gets_the_pull_request_as_it_is_now(pulls):
    Pull.objects.update(paused=True)
    with changing(pulls[0]) as current:
        assert current.paused


CHANGES = {
    "a job's result": lambda babysit, pull, admin: babysit.submit(babysit.job, {}),
    "a person's proof": lambda babysit, pull, admin: babysit.prove(babysit.finding(pull, "add"), ADD.proof),
    "watching": lambda babysit, pull, admin: babysit.run("watch", pull.repository.open_pull("More", {"b": "b"}).url),
    "a decision": lambda babysit, pull, admin: admin.finding(babysit.finding(pull, "add")).press("Defer"),
    "pausing": lambda babysit, pull, admin: admin.pull(pull).press("Pause"),
    "a repository's setting": lambda babysit, pull, admin: admin.open("/acme/widgets/").press("Save", verify="true"),
}


@pytest.mark.both_databases
def test_no_change_is_kept_without_its_advance(babysit, pull, admin, monkeypatch):
    ADD.raise_on(pull)
    HALF.raise_on(pull)
    babysit.watch(pull)
    babysit.job = babysit.next("group")
    monkeypatch.setattr(advance, "follow_up", crash)
    before = stored()
    for name, change in CHANGES.items():
        with pytest.raises(Crash):
            change(babysit, pull, admin)
        assert stored() == before, name


def test_pausing_all_holds_although_an_advance_fails_and_the_next_poll_makes_up_for_it(
    babysit, pull, admin, monkeypatch
):
    ADD.raise_on(pull)
    babysit.watch(pull)
    polling.poll(polling.watched())  # the first only learns the fingerprint
    babysit.sync()
    with monkeypatch.context() as patched:
        patched.setattr(advance, "follow_up", crash)
        with pytest.raises(Crash):
            admin.open("/").press("Pause all")
    assert (Site.load().paused, Task.objects.filter(kind="job").exists()) == (True, True)
    polling.poll(polling.watched())
    runner.drain()
    assert not Task.objects.exists()


def test_a_task_that_reached_a_verdict_stays_until_its_advance_is_made(babysit, pull, monkeypatch):
    babysit.settle(pull, ADD)
    pull.push({"README.md": "Later.\n"})
    handlers.handle(Task(pull=Pull.objects.get(), kind="read"))
    task = Task.objects.get(kind="prove")
    with monkeypatch.context() as patched:
        patched.setattr(advance, "follow_up", crash)
        with pytest.raises(Crash):
            runner.attempt(task.pk)
    assert Task.objects.filter(kind="prove").get() == task

    verdicts = Verdict.objects.count()
    Task.objects.update(leased_until=None)
    runner.attempt(task.pk)
    assert (Verdict.objects.count(), Task.objects.get().kind) == (verdicts, "check_fix")
