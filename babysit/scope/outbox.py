"""Making each approved write exactly once.

A delivery can make hundreds, and an advance after each would cost the square of that. The end of its task has one.
"""

from datetime import datetime

from django.utils import timezone

from babysit.git.push import BranchMoved, PushRefused
from babysit.github import errors
from babysit.outcomes import Outcome
from babysit.pulls.changes import bookkeeping
from babysit.pulls.models import Site
from babysit.scope import writes
from babysit.scope.models import Approval, Delivery, Write, WriteKind
from babysit.text import digest

MOST_ATTEMPTS = 5
State = Write.State
# These say that nothing was written, through no fault of the write.
NOT_NOW = (
    errors.DraftReviewOpen,
    errors.StillRunning,
    errors.RateLimited,
    errors.Unauthorized,
    BranchMoved,
    writes.ThreadChanged,
)
REFUSALS = (errors.Refused, errors.NotFound, PushRefused)


def send(kind: WriteKind, approval: Approval, delivery: Delivery | None = None) -> None:
    """Raises if the write may be tried again later. A refusal holds the approval for a person."""
    write = _row(kind, approval, delivery)
    writer = writes.writer(kind)
    write.before = writer.prepare(write)
    if not _mark_sent(write):
        return
    try:
        url = writer.send(write)
    except NOT_NOW:
        _unsend(write, attempts=write.attempts - 1)
        raise
    except REFUSALS as refusal:
        _hold(write, str(refusal))
    else:
        _finish(write, url)


def settle(write: Write) -> bool:
    """Learn from a fresh snapshot what became of a write that was sent. False if it is not there."""
    try:
        url = writes.writer(WriteKind(write.kind)).find(write)
    except writes.FateUnknown as doubt:
        _hold(write, f"Babysit cannot tell whether this reached GitHub: {doubt} Look there before you try again.")
        return True
    if url is not None:
        _finish(write, url)
        return True
    assert write.pull.read_at
    if write.pull.read_at < in_doubt_until(write):  # one look that finds nothing does not show that it never arrived
        return False
    if write.attempts >= MOST_ATTEMPTS:
        _hold(write, f"GitHub did not take this in {MOST_ATTEMPTS} attempts. Try again when it is working.")
    else:
        _unsend(write, attempts=write.attempts)
    return False


def in_doubt_until(write: Write) -> datetime:
    assert write.sent_at
    if writes.writer(WriteKind(write.kind)).may_repeat:
        return write.sent_at
    return write.sent_at + writes.LAG


def _row(kind: WriteKind, approval: Approval, delivery: Delivery | None) -> Write:
    subject = delivery or approval
    # The same for the same content, so that a reply is recognised even by a restored backup that predates it.
    token = digest(Site.load().key, approval.pull.node_id, approval.digest)
    write, _ = Write.objects.get_or_create(
        key=f"{kind}:{subject.pk}",
        defaults={"pull": approval.pull, "kind": kind, "approval": approval, "delivery": delivery, "token": token},
    )
    write.pull = approval.pull  # as it was read for this delivery
    return write


def _mark_sent(write: Write) -> bool:
    """The last look at the grant. Of two workers, only one gets past here."""
    with bookkeeping(write.pull) as pull:
        approvals = Approval.objects.filter(pk__in=write.members).select_related("grant__person")
        is_granted = all(approval.grant.is_in_force and not approval.withdrawn for approval in approvals)
        if pull.paused or Site.load().paused or not is_granted:
            return False
        untouched = Write.objects.filter(pk=write.pk, state=State.PENDING, attempts=write.attempts)
        write.attempts += 1
        return (
            untouched.update(state=State.SENT, attempts=write.attempts, sent_at=timezone.now(), before=write.before) > 0
        )


def _unsend(write: Write, *, attempts: int) -> None:
    sent = Write.objects.filter(pk=write.pk, state=State.SENT, attempts=write.attempts)
    sent.update(state=State.PENDING, sent_at=None, attempts=attempts)


def _hold(write: Write, reason: str) -> None:
    with bookkeeping(write.pull):
        _unsend(write, attempts=0)
        Approval.objects.filter(pk__in=write.members).update(held=reason)
        write.pull.record(f"Held: {write.approval.title}. {reason}")


def _finish(write: Write, url: str) -> None:
    with bookkeeping(write.pull):
        is_news = Write.objects.filter(pk=write.pk).exclude(state=State.DONE).update(state=State.DONE, url=url)
        if not is_news:
            return
        now = timezone.now()
        if write.delivery_id:
            Delivery.objects.filter(pk=write.delivery_id).update(pushed_at=now)
        write.pull.want_read()
        members = write.members
        for approval in Approval.objects.filter(pk__in=members).order_by("pk"):
            approval.done_at = approval.done_at or now  # a resolve is its reply's second write
            approval.commit = members[approval.pk]
            approval.save(update_fields=["done_at", "commit"])
            _tell(write, approval, url)


def _tell(write: Write, approval: Approval, url: str) -> None:
    text = writes.writer(WriteKind(write.kind)).told.format(title=approval.title, commit=approval.commit[:7], url=url)
    outcome = Outcome.FIXED if approval.commit else None
    write.pull.record(text, by=approval.grant.person, finding=approval.first_finding, outcome=outcome)
