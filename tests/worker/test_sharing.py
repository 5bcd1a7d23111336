"""Whose turn it is: between pull requests, and between clicks and background work."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.cycle import choosing, clicks, tasks
from babysit.cycle.models import Task
from babysit.pulls.models import Pull, Repository, Site
from babysit.state.needs import TaskKind, TaskNeed
from babysit.worker import handlers, leases, runner, sharing
from tests.support.installation import eventually
from tests.support.model import Model
from tests.support.sample import ADD, BRANCH, DOUBLE, HALF


@pytest.fixture
def pulls(db):
    Site.change(agent="codex")
    repository = Repository.objects.create(name="sample/busy")
    made = [Pull.objects.create(repository=repository, number=number) for number in (1, 2, 3)]
    for pull in made:
        pull.heads.create(began_at=timezone.now())
    return made


def needs(count, kind=TaskKind.PROVE, start=1):
    return [TaskNeed(kind, subject) for subject in range(start, start + count)]


def open_jobs(pull, *ranks):
    made = [Job.objects.create(pull=pull, role="investigate", key=str(n), rank=rank) for n, rank in enumerate(ranks)]
    tasks.keep(pull, [TaskNeed(TaskKind.JOB, job.pk) for job in made])
    return [job.pk for job in made]


def take(queue="long"):
    return sharing.take_next(queue, runner.KINDS[queue], leases.due())


def work(count, queue="long"):
    """One worker, which ends each task before it takes the next."""
    for _ in range(count):
        task = take(queue)
        Task.objects.filter(pk=task.pk).delete()
        yield task


@pytest.mark.both_databases
@pytest.mark.parametrize(("queue", "kind"), [("long", TaskKind.PROVE), ("quick", TaskKind.READ_LOG)])
def test_pull_requests_take_turns(pulls, queue, kind):
    for pull, count in zip(pulls, (150, 1, 2), strict=True):
        tasks.keep(pull, needs(count, kind))
    assert [task.pull.number for task in work(7, queue)] == [1, 2, 3, 1, 3, 1, 1]


def test_a_free_worker_goes_to_the_pull_request_that_has_the_fewest(pulls):
    tasks.keep(pulls[0], needs(150))
    assert [take().pull.number for _ in range(2)] == [1, 1]
    tasks.keep(pulls[1], needs(3))
    assert [task.pull.number for task in work(4)] == [2, 2, 2, 1]


@pytest.mark.both_databases
def test_jobs_keep_their_rank_within_a_pull_request(pulls):
    big = open_jobs(pulls[0], 8, 4, 6)
    small = open_jobs(pulls[1], 10)
    assert [task.subject for task in work(4)] == [big[1], small[0], big[2], big[0]]


@pytest.mark.both_databases
@pytest.mark.parametrize("role", ["", "investigate"])
@pytest.mark.parametrize("end", ["", Job.End.ACCEPTED], ids=["side by side", "one by one"])
def test_outside_agents_get_each_pull_request_in_turn(pulls, role, end):
    big = open_jobs(pulls[0], 8, 4, 6)
    small = open_jobs(pulls[1], 10)
    given = []
    while job := choosing.best(choosing.Wish(role=role)):
        assert jobs.claim(job, "an agent", "")
        Job.objects.filter(pk=job.pk).update(end=end)
        given.append(job.pk)
    assert given == [big[1], small[0], big[2], big[0]]


def test_a_worker_that_loses_a_task_to_another_takes_the_next(pulls, monkeypatch):
    tasks.keep(pulls[0], needs(2))
    really_take = leases.take

    def take_second(pk):
        monkeypatch.undo()
        assert really_take(pk)
        return really_take(pk)

    monkeypatch.setattr(leases, "take", take_second)
    assert (take().subject, take()) == (2, None)


def test_clicks_go_first_and_leave_every_fourth_turn(pulls):
    tasks.keep(pulls[0], needs(150))
    with clicks.prompting(True):
        tasks.keep(pulls[0], needs(153))
        tasks.keep(pulls[1], needs(4))
    assert "".join("c" if task.prompted else "-" for task in work(10)) == "ccc-ccc-c-"


def test_clicks_that_kept_nobody_waiting_do_not_count_against_the_next(pulls):
    with clicks.prompting(True):
        tasks.keep(pulls[0], needs(4))
    list(work(3))
    tasks.keep(pulls[1], needs(1))
    assert take().prompted


def test_a_click_that_opens_a_flood_is_background_work_but_for_its_read(pulls):
    tasks.add(pulls[0], TaskNeed(TaskKind.READ))
    with clicks.prompting(True):
        tasks.keep(pulls[0], [TaskNeed(TaskKind.READ), *needs(150)])
    assert [task.kind for task in Task.objects.filter(prompted=True)] == [TaskKind.READ]


def test_a_task_that_is_tried_again_goes_first(pulls):
    tasks.keep(pulls[0], needs(9))
    Task.objects.filter(subject=7).update(stuck=True)
    with clicks.prompting(True):
        tasks.hurry(pulls[0].tasks.all(), stuck_too=True)
    assert take().subject == 7


def test_a_job_that_ends_in_another_process_passes_the_click_on(pulls):
    backlog = needs(9, start=10)
    tasks.keep(pulls[0], backlog)
    with clicks.prompting(True):
        tasks.keep(pulls[0], [*backlog, TaskNeed(TaskKind.JOB, 1)])
    tasks.keep(pulls[0], [*backlog, TaskNeed(TaskKind.JOB, 2)])
    assert (take().subject, take().prompted) == (2, False)


def test_the_backlog_costs_no_queries_and_django_q2_gets_only_a_few_calls(pulls, settings):
    settings.QUEUES = {"quick": 3, "long": 2}
    queries = []
    for size in (15, 150):
        OrmQ.objects.all().delete()
        tasks.keep(pulls[0], needs(size))
        with CaptureQueriesContext(connection) as made:
            take()
            runner.dispatch()
            runner.dispatch()
        queries.append(len(made))
        assert [(call.key, SignedPackage.loads(call.payload)["args"]) for call in OrmQ.objects.all()] == [
            ("long", ("long",))
        ] * 5
    assert queries[0] == queries[1]


def test_an_approval_is_delivered_ahead_of_other_pull_requests_reads(babysit, repo, pull, approver, monkeypatch):
    babysit.settle(pull, ADD)
    babysit.run("watch", *(repo.open_pull(f"Change {number}", BRANCH).url for number in range(5)))
    approver.approve(pull)
    done = []
    handle = handlers.handle

    def note(task):
        done.append((task.kind, task.pull.number == pull.number))
        handle(task)

    monkeypatch.setattr(handlers, "handle", note)
    babysit.sync()
    assert pull.threads[0].resolved
    assert done[0] == (TaskKind.VERIFY, True)
    assert (TaskKind.DELIVER, True) in done[:3]
    assert [is_its_own for _, is_its_own in done[:5]] == [True, True, True, False, True]


@pytest.mark.both_databases
def test_django_q2s_workers_do_not_leave_the_small_pull_request_for_last(installation, repo, pull):
    small = repo.open_pull("A small change", BRANCH)
    for case in (ADD, HALF, DOUBLE):
        case.raise_on(pull)
    ADD.raise_on(small)
    installation.watch(pull)
    installation.keep_whole_claims()
    installation.watch(small)
    is_small = []

    def script(brief, answers):
        if not answers:
            is_small.append("A small change" in brief)
            return "read_file", {"path": "calc.py", "line": 2}
        citations = [{"path": "calc.py", "line": 2, "code": ADD.code}]
        result = {"hypothesis": "It is wrong.", "reason": "It is meant.", "severity": "minor", "citations": citations}
        return "final_result", result | {"verdict": "skip"}

    with Model(script) as model:
        installation.env |= {"BABYSIT_AGENT": "openai-chat:scripted", "OPENAI_BASE_URL": model.url}
        installation.env["BABYSIT_WORKERS"] = "1"
        worker = installation.start("worker")
        eventually(lambda: len(is_small) == 4)
        installation.stop(worker)
    assert is_small == [False, True, False, False]
