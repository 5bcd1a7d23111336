"""Which step each kind of task is. Each is safe to run twice."""

from datetime import timedelta
from typing import assert_never

from django.conf import settings
from django.utils import timezone

from babysit.checks import logs
from babysit.cycle import delivery, polling, rechecks, rereading, resolving, stacking, work
from babysit.cycle.models import Task
from babysit.environments import tryouts
from babysit.errors import Later
from babysit.readiness import notices
from babysit.state.needs import TaskKind
from babysit.worker import leases


def handle(task: Task) -> None:
    pull = task.pull
    kind = TaskKind(task.kind)
    match kind:
        case TaskKind.READ:
            polling.read_within_quota(pull)
        case TaskKind.READ_LOG:
            logs.fetch(pull, task.subject)
        case TaskKind.JOB:
            work.start_agent(pull.jobs.get(pk=task.subject))
        case TaskKind.PROVE:
            rechecks.prove(pull, task.subject)
        case TaskKind.TRACE:
            stacking.trace(pull, task.subject)
        case TaskKind.CHECK_FIX:
            rechecks.check_fix(pull, task.subject)
        case TaskKind.CHECK_MERGE:
            resolving.check(pull, task.subject)
        case TaskKind.CHECK_CITATIONS:
            rereading.check_citations(pull)
        case TaskKind.TRYOUT:
            tryouts.carry_out(pull, task.subject)
        case TaskKind.VERIFY:
            _leave_a_worker_free()
            delivery.verify(pull)
        case TaskKind.DELIVER:
            delivery.deliver(pull)
        case TaskKind.NOTIFY:
            notices.send(pull, task.subject)
        case _:
            assert_never(kind)


def _leave_a_worker_free() -> None:
    """Verification can take minutes, and shares its queue with reads and replies."""
    if leases.running_here().filter(kind=TaskKind.VERIFY).count() >= settings.QUEUES["quick"]:
        raise Later("Verification waits its turn.", timezone.now() + timedelta(seconds=5))
