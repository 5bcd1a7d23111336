"""Which tasks are due, and which process has each. A lease lapses soon after its process dies."""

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
from babysit.agents import choice
from babysit.agents.models import Job
from babysit.cycle.models import Task
from babysit.pulls.models import Site
from babysit.state.needs import TaskKind

LEASE = timedelta(seconds=40)
RENEW_SECONDS = 10
log = logging.getLogger(__name__)


def due() -> QuerySet[Task]:
    return runnable().exclude(calm_at__gt=timezone.now())


def runnable() -> QuerySet[Task]:
    """With those that only wait for a burst of pushes to end."""
    ready = Task.objects.not_running().filter(due_at__lte=timezone.now(), stuck=False).order_by("due_at", "pk")
    site = Site.load()
    if choice.chosen(site):
        return ready
    with_an_agent = Job.objects.filter(end="", role__in=choice.by_role(site)).values("pk")
    return ready.filter(~Q(kind=TaskKind.JOB) | Q(subject__in=with_an_agent))


def take(pk: int) -> Task | None:
    """Of two workers, only the one whose update changes the row gets the task."""
    until = timezone.now() + LEASE
    free = runnable().filter(pk=pk)
    taken = free.update(holder=_me(), leased_until=until, attempts=F("attempts") + 1)
    if not taken:
        return None
    return Task.objects.select_related("pull__repository").filter(pk=pk).first()


def mine(task: Task) -> QuerySet[Task]:
    """The row, unless another worker has taken it over."""
    return Task.objects.filter(pk=task.pk, holder=task.holder, attempts=task.attempts)


def running_here() -> QuerySet[Task]:
    return Task.objects.filter(holder__startswith=_machine(), leased_until__gt=timezone.now())


def running_in(pids: Collection[int]) -> QuerySet[Task]:
    return running_here().filter(holder__in=[f"{_machine()}{pid}" for pid in pids])


@contextlib.contextmanager
def renewing(task: Task) -> Iterator[None]:
    """Renew the lease while the work goes on."""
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
    leased = Task.objects.filter(holder__startswith=_machine(), leased_until__isnull=False)
    leased.update(leased_until=timezone.now() + LEASE)


def give_back() -> None:
    """For a process that stops on purpose. Its task has not failed, so the attempt does not count."""
    held = Task.objects.filter(holder=_me(), leased_until__isnull=False)
    held.update(leased_until=None, attempts=F("attempts") - 1)


def release_dead() -> None:
    """A dead process on this machine need not be waited out."""
    for holder in set(running_here().values_list("holder", flat=True)):
        pid = int(holder.rpartition(":")[2])
        if not lease.is_alive(pid):
            running_here().filter(holder=holder).update(leased_until=None)


def _machine() -> str:
    return f"{lease.place()}:{os.getuid()}:"


def _me() -> str:
    return f"{_machine()}{os.getpid()}"
