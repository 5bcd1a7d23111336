"""What each kind of task does. Each is safe to run twice."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from babysit.checks import logs
from babysit.cycle import delivery, polling, work
from babysit.cycle.models import Task
from babysit.environments import tryouts
from babysit.errors import Later
from babysit.proofs import drafts, trials
from babysit.proofs.models import Fix, Proof
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.readiness import notices
from babysit.scope import verification
from babysit.state.overview import Overview
from babysit.worker import leases


def handle(task: Task) -> None:
    HANDLERS[task.kind](task.pull, task.subject)


def _read(pull: Pull, _: int) -> None:
    polling.read_within_quota(pull)


def _job(pull: Pull, pk: int) -> None:
    work.start_agent(pull.jobs.get(pk=pk))


def _prove(pull: Pull, pk: int) -> None:
    proof = Proof.objects.select_related("finding").get(pk=pk)
    if proof.verdicts.filter(head=pull.head, obstacle__cleared_at=None).exists():
        return
    delivered = pull.approvals.filter(fix__proof=proof).exclude(commit="").exists()
    judged = trials.judge(proof, pull.head, delivered=delivered)
    with changing(pull):
        earlier = proof.verdicts.order_by("pk").last()
        expected = judged.verdict.passes if delivered else earlier and earlier.outcome == judged.verdict.outcome
        judged.save(announce=not expected)


def _check_fix(pull: Pull, pk: int) -> None:
    fix = Fix.objects.get(pk=pk)
    if not fix.checks.filter(head=pull.head, obstacle__cleared_at=None).exists():
        checked = drafts.check(fix, pull.head)
        with changing(pull):
            checked.save(fix)


def _verify(pull: Pull, _: int) -> None:
    # One of the queue's workers stays free for reads and replies.
    if leases.running_here().filter(kind="verify").count() >= settings.QUEUES["quick"]:
        raise Later("Verification waits its turn.", timezone.now() + timedelta(seconds=5))
    overview = Overview(pull)
    if overview.table.needs_verifying:
        verdicts = (item.standing.verdict for item in overview.items)
        verification.verify(pull, overview.table.commits, [v.proof for v in verdicts if v and v.passes])


def _tryout(pull: Pull, pk: int) -> None:
    tryouts.carry_out(pull, pk)


HANDLERS: dict[str, Callable[[Pull, int], None]] = {
    "read": _read,
    "read_log": logs.fetch,
    "notify": notices.send,
    "job": _job,
    "prove": _prove,
    "check_fix": _check_fix,
    "verify": _verify,
    "tryout": _tryout,
    "deliver": lambda pull, _: delivery.deliver(pull),
}
