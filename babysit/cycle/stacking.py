"""What one layer of a stack sets off in another."""

from datetime import timedelta

from django.utils import timezone

from babysit.environments.obstacles import Blocked
from babysit.environments.workbench import workbench
from babysit.errors import Later
from babysit.findings.models import Finding
from babysit.github.values import Snapshot
from babysit.proofs import handing_down
from babysit.proofs.models import Proof, Trace
from babysit.proofs.tracing import Tracer
from babysit.pulls.changes import bookkeeping, changing
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind, TaskNeed
from babysit.state.progress import FindingState, Stage

SHORTLY = timedelta(seconds=10)


def trace(pull: Pull, pk: int) -> None:
    if TaskNeed(TaskKind.TRACE, pk) not in overview_of(pull).needs:
        return
    proof = Proof.objects.select_related("finding").get(pk=pk)
    earlier = proof.traces.order_by("pk").last()
    try:
        with workbench(pull, pull.head, proof.target, proof.finding_id) as bench:
            tracer = Tracer(bench, proof, pull.snapshot)
            found = tracer.trace(earlier)
            found.taken_up_as = _taken_up_as(tracer, found)
    except Blocked as blocked:
        raise Later(str(blocked), timezone.now() + timedelta(minutes=5)) from blocked
    with bookkeeping(pull):
        found.save()
        found.runs.set(bench.runs)
        news = _told(found)
        if news and not (earlier and _told(earlier) == news):
            pull.record(news, finding=proof.finding_id)


def tell_the_others(before: Snapshot | None, now: Pull) -> None:
    """Have the stack's other layers read, since their fingerprints do not show a change to this one."""
    after = now.snapshot
    if before and _as_a_layer(before) == _as_a_layer(after):
        return
    numbers = {layer.number for snapshot in (before, after) if snapshot for layer in snapshot.layers} - {now.number}
    if not numbers:
        return
    for other in Pull.watched(now.repository).filter(number__in=numbers):
        with changing(other):
            other.want_read()


def _as_a_layer(snapshot: Snapshot) -> tuple[str, ...]:
    return snapshot.head, snapshot.state, snapshot.base_branch


def _taken_up_as(tracer: Tracer, found: Trace) -> Finding | None:
    """Only a watched layer can take a bug up."""
    if found.taken_up_as and found.passes_on:
        return found.taken_up_as
    layer = tracer.snapshot.stack.lower(found.layer)
    lower = Pull.watched(tracer.proof.finding.pull.repository).filter(number=layer.number).first() if layer else None
    if not lower:
        return None
    if not lower.head:
        raise Later(f"#{lower.number} has yet to be read.", timezone.now() + SHORTLY)
    drafts = [state.fix for state in _open_bugs(lower) if state.fix and state.stage is Stage.DRAFTED]
    draft = None if found.passes_on else handing_down.mending_draft(tracer, lower, drafts)
    if draft:
        return draft.finding
    claim = handing_down.claim_for(tracer, found)
    with changing(lower) as lower:
        return handing_down.take_up(lower, tracer.proof, claim, [state.finding for state in _open_bugs(lower)])


def _open_bugs(pull: Pull) -> list[FindingState]:
    """Also those whose proof has yet to run, but none whose fix is pushed."""
    unsettled = [state for state in overview_of(pull).findings if state.stage is not Stage.SETTLED]
    return [state for state in unsettled if state.proof and not state.push]


def _told(found: Trace) -> str:
    if not found.layer:
        return ""
    if found.passes_on:
        return f"The proof passes in #{found.layer}, lower in the stack, at {found.passes_on[:7]}."
    fails = f"The proof fails in #{found.layer} too, at {found.failed_on[:7]}."
    return f"{fails} Its fix belongs there." if found.taken_up_as else f"{fails} Babysit cannot fix it there."
