"""Running tasks: through django-q2, or in the foreground."""

import logging
from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta

from django.conf import settings
from django.db import OperationalError
from django.db.models import Q, QuerySet
from django.utils import timezone

from babysit import logs
from babysit.cycle import clicks, pausing, tasks
from babysit.cycle.models import Task
from babysit.errors import FULL_DISK, Later, Problem, Stuck, is_full_disk
from babysit.git.command import GitError
from babysit.github.errors import GitHubError, RateLimited
from babysit.pulls.models import Pull, Site
from babysit.state.needs import TaskKind
from babysit.text import storable
from babysit.worker import handlers, leases, rounds, sharing

MOST_ATTEMPTS = 5
LONGEST_PAUSE = 300  # seconds
SPARE_CALLS = 3  # more than a cluster fetches ahead, or it would find none left and rest
MOST_TURNS = 50  # of one task in one foreground run
# These are never queued behind a proof or an agent.
QUICK = (TaskKind.READ, TaskKind.READ_LOG, TaskKind.CHECK_CITATIONS, TaskKind.DELIVER, TaskKind.VERIFY, TaskKind.NOTIFY)
KINDS = {"quick": QUICK, "long": tuple(kind for kind in TaskKind if kind not in QUICK)}
OUTAGES = (Later, GitHubError, GitError, OperationalError)
log = logging.getLogger(__name__)


def run(queue: str) -> None:
    """What django-q2 calls."""
    task = sharing.take_next(queue, KINDS[queue], leases.due())
    if task:
        _carry_out(task)
        dispatch()


def attempt(pk: int) -> Exception | None:
    """Do a task out of turn, if it is still due. Returns what went wrong."""
    task = leases.take(pk)
    return _carry_out(task) if task else None


def _carry_out(task: Task) -> Exception | None:
    failure: Exception | None = None
    try:
        if task.attempts > MOST_ATTEMPTS:
            raise Stuck(f"The {task.kind} task was cut short {MOST_ATTEMPTS} times. See the log, then try again.")
        with leases.renewing(task), clicks.prompting(task.prompted):
            handlers.handle(task)
    except Exception as error:
        failure = error
        if is_full_disk(error):
            failure = Later(FULL_DISK, timezone.now() + timedelta(minutes=1))
        elif not isinstance(error, Problem):
            log.exception("A task failed", extra={"task": task.key, "pull": task.pull_id})
    is_prompted = leases.mine(task).filter(prompted=True).exists()  # the click may have come meanwhile
    with clicks.prompting(is_prompted), rounds.ending(task, failed=failure is not None):
        _close(task, failure)
    return failure


def drain(pulls: Collection[Pull] = ()) -> list[str]:
    """Do all that is due, here and now, without waiting for more pushes. Returns the errors."""
    chosen = Q(pull__in=pulls) if pulls else Q()
    leases.release_dead()
    pausing.try_again()
    tasks.hurry(Task.objects.filter(chosen))
    turns: Counter[str] = Counter()
    spent: set[str] = set()  # keys that get no further turn
    errors: list[str] = []
    while True:
        due = leases.runnable().filter(chosen).exclude(key__in=spent)
        task = sharing.take_next("sync", tuple(TaskKind), due)
        if not task:
            return errors
        failure = _carry_out(task)
        turns[task.key] += 1
        if failure or turns[task.key] == MOST_TURNS:
            spent.add(task.key)
        if failure and not isinstance(failure, Later):
            errors.append(f"{task.pull}: {_describe(task, failure)}")


def share_key() -> None:
    """django-q2 signs tasks with the key in the data folder, which other machines lack."""
    from django_q.conf import Conf  # late, for the start-up time of `sync`

    Conf.SECRET_KEY = settings.SHARED_KEY or Site.load().key


def due_on(queue: str) -> QuerySet[Task]:
    return leases.due().filter(kind__in=KINDS[queue])


def dispatch() -> None:
    """Keep a few calls for a worker waiting in django-q2. They name no task, so a lost or spare one is harmless."""
    # Late, for the start-up time of `sync`.
    from django_q.models import OrmQ
    from django_q.tasks import async_task

    if not leases.due().exists():
        return
    for queue, workers in settings.QUEUES.items():
        wanted = due_on(queue)[: workers + SPARE_CALLS].count()
        waiting = OrmQ.objects.filter(key=queue, lock__lte=timezone.now()).count()
        for _ in range(wanted - waiting):
            async_task(f"{__name__}.run", queue, cluster=queue)


def _close(task: Task, failure: Exception | None) -> None:
    row = leases.mine(task)
    if not failure:
        row.delete()
        return
    # An outage, or whatever stops a read, is waited out for as long as it lasts.
    attempts = task.attempts - 1 if isinstance(failure, Later) else task.attempts
    if isinstance(failure, OUTAGES) or task.kind == TaskKind.READ:
        attempts = min(attempts, MOST_ATTEMPTS - 1)
    stuck = isinstance(failure, Stuck) or attempts >= MOST_ATTEMPTS
    error = _describe(task, failure)
    row.update(leased_until=None, due_at=_next_try(task, failure), attempts=attempts, error=error, stuck=stuck)
    if stuck:
        task.pull.record(error)


def _next_try(task: Task, failure: Exception) -> datetime:
    if isinstance(failure, Later | RateLimited):
        return failure.until
    return timezone.now() + timedelta(seconds=min(3**task.attempts, LONGEST_PAUSE))


def _describe(task: Task, failure: Exception) -> str:
    if isinstance(failure, Problem):
        return logs.scrub(storable(str(failure)))
    return f"The {task.kind} task failed unexpectedly ({type(failure).__name__}). The log has the details."
