"""Task rows: which exist, which are due, and who holds each."""

import contextlib
import logging
import os
import threading
from collections.abc import Collection, Iterator
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from babysit import lease
from babysit.agents import workers
from babysit.cycle.models import Task
from babysit.cycle.outcomes import TaskNeed
from babysit.pulls.models import Pull, Site

LEASE = timedelta(seconds=40)
RENEW_SECONDS = 10
log = logging.getLogger(__name__)


def keep(pull: Pull, wanted: Collection[TaskNeed]) -> None:
    """Make the pull request's rows match what is wanted. One that is running is left to finish."""
    needs = {_key(pull, need): need for need in wanted}
    present = dict(pull.tasks.values_list("key", "pk"))
    _unheld().filter(pk__in=[pk for key, pk in present.items() if key not in needs]).delete()
    missing = sorted((need.subject, need.kind, key) for key, need in needs.items() if key not in present)
    Task.objects.bulk_create(Task(pull=pull, key=key, kind=kind, subject=subject) for subject, kind, key in missing)


def add(pull: Pull, need: TaskNeed) -> None:
    """Call with the pull request locked."""
    Task.objects.bulk_create(
        [Task(pull=pull, key=_key(pull, need), kind=need.kind, subject=need.subject)], ignore_conflicts=True
    )


def due() -> QuerySet[Task]:
    ready = _unheld().filter(due_at__lte=timezone.now(), stuck=False).order_by("due_at", "pk")
    return ready if workers.chosen(Site.load()) else ready.exclude(kind="job")


def hurry(tasks: QuerySet[Task], *, stuck_too: bool = False) -> None:
    """Make tasks due now that were waiting to be tried again."""
    tasks.filter(stuck=False, due_at__gt=timezone.now()).update(due_at=timezone.now())
    if stuck_too:
        tasks.filter(stuck=True).update(due_at=timezone.now(), stuck=False, attempts=0, error="")


def claim(pk: int) -> Task | None:
    taken = (
        due()
        .filter(pk=pk)
        .update(holder=_me(), leased_until=timezone.now() + LEASE, attempts=F("attempts") + 1, queued_at=None)
    )
    return Task.objects.select_related("pull__repository").filter(pk=pk).first() if taken else None


def mine(task: Task) -> QuerySet[Task]:
    """The row, unless another worker has taken it over."""
    return Task.objects.filter(pk=task.pk, holder=task.holder, attempts=task.attempts)


def held_here() -> QuerySet[Task]:
    return Task.objects.filter(holder__startswith=_machine(), leased_until__gt=timezone.now())


def held_by(pids: Collection[int]) -> QuerySet[Task]:
    return held_here().filter(holder__in=[f"{_machine()}{pid}" for pid in pids])


@contextlib.contextmanager
def holding(task: Task) -> Iterator[None]:
    """Renew the lease while the work goes on. It lapses soon after the process dies."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            try:
                mine(task).update(leased_until=timezone.now() + LEASE)
            except DatabaseError:
                log.warning("Could not renew a lease", exc_info=True, extra={"task": task.key})
            finally:
                connection.close()

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()


def renew_here() -> None:
    Task.objects.filter(holder__startswith=_machine(), leased_until__isnull=False).update(
        leased_until=timezone.now() + LEASE
    )


def release_dead() -> None:
    """A dead process on this machine need not be waited out."""
    for holder in set(held_here().values_list("holder", flat=True)):
        if not lease.is_alive(int(holder.rpartition(":")[2])):
            held_here().filter(holder=holder).update(leased_until=None)


def _key(pull: Pull, need: TaskNeed) -> str:
    return f"{need.kind}:{pull.pk}:{need.subject}"


def _unheld() -> QuerySet[Task]:
    return Task.objects.filter(Q(leased_until=None) | Q(leased_until__lte=timezone.now()))


def _machine() -> str:
    return f"{lease.place()}:{os.getuid()}:"


def _me() -> str:
    return f"{_machine()}{os.getpid()}"
