"""Making each approved write exactly once."""

from django.db import transaction
from django.utils import timezone

from babysit.errors import Problem
from babysit.git.push import BranchMoved, PushRefused
from babysit.github import errors
from babysit.outcomes import Outcome
from babysit.pulls.changes import locked
from babysit.pulls.models import Site
from babysit.scope import writes
from babysit.scope.models import Approval, Delivery, Write
from babysit.text import digest

MOST_ATTEMPTS = 5
State = Write.State


def send(kind: str, approval: Approval, delivery: Delivery | None = None) -> None:
    """Raises if the write may be tried again later. A refusal holds the approval for a person."""
    key = f"{kind}:{delivery.pk if delivery else approval.pk}"
    facts = {"pull": approval.pull, "kind": kind, "approval": approval, "delivery": delivery}
    # The same for the same content, so that a reply is recognised even by a restored backup that predates it.
    token = digest(Site.load().key, approval.pull.node_id, approval.digest)
    write = Write.objects.get_or_create(key=key, defaults=facts | {"token": token})[0]
    write.pull = approval.pull  # as it was read for this delivery
    writer = writes.KINDS[kind]
    write.before = writer.prepare(write)
    if not _mark_sent(write):
        return
    try:
        url = writer.send(write)
    except (errors.DraftReviewOpen, errors.StillRunning, errors.RateLimited, errors.Unauthorized, BranchMoved):
        _unsend(write, attempts=write.attempts - 1)
        raise
    except (errors.Refused, errors.NotFound, PushRefused) as refusal:
        _hold(write, str(refusal))
    else:
        _finish(write, url)


def settle(write: Write) -> bool:
    """Learn from a fresh snapshot what became of a write that was sent. True unless it never arrived."""
    try:
        url = writes.KINDS[write.kind].find(write)
    except writes.FateUnknown as doubt:
        _hold(write, f"Babysit cannot tell whether this reached GitHub: {doubt} Look there before you try again.")
        return True
    if url is not None:
        _finish(write, url)
    elif write.attempts >= MOST_ATTEMPTS:
        _hold(write, f"GitHub did not take this in {MOST_ATTEMPTS} attempts. Try again when it is working.")
    else:
        _unsend(write)
    return url is not None


def retry(approval: Approval) -> None:
    if not approval.held:
        raise Problem("That is not held any more.")
    Approval.objects.filter(pull=approval.pull, held=approval.held).update(held="")


def _members(write: Write) -> dict[int, str]:
    """The approvals that a write carries out, each with its commit if it has one."""
    return {c["approval"]: c["sha"] for c in write.delivery.commits} if write.delivery else {write.approval_id: ""}


def _mark_sent(write: Write) -> bool:
    """The last look at the grant. Of two workers, only one gets past here."""
    with locked(write.pull) as pull:
        approvals = Approval.objects.filter(pk__in=_members(write)).select_related("grant__person")
        if pull.paused or Site.load().paused or any(a.withdrawn or not a.grant.is_in_force for a in approvals):
            return False
        waiting = Write.objects.filter(pk=write.pk, state=State.PENDING, attempts=write.attempts)
        write.attempts += 1
        return bool(
            waiting.update(state=State.SENT, attempts=write.attempts, sent_at=timezone.now(), before=write.before)
        )


def _unsend(write: Write, /, **fields: int) -> None:
    sent = Write.objects.filter(pk=write.pk, state=State.SENT, attempts=write.attempts)
    sent.update(state=State.PENDING, sent_at=None, **fields)


@transaction.atomic
def _hold(write: Write, reason: str) -> None:
    _unsend(write, attempts=0)
    Approval.objects.filter(pk__in=_members(write)).update(held=reason)
    write.pull.record(f"Held: {write.approval.title}. {reason}")


@transaction.atomic
def _finish(write: Write, url: str) -> None:
    with locked(write.pull):
        if not Write.objects.filter(pk=write.pk).exclude(state=State.DONE).update(state=State.DONE, url=url):
            return
    now, members = timezone.now(), _members(write)
    Delivery.objects.filter(pk=write.delivery_id or 0).update(pushed_at=now)
    write.pull.want_read()
    for approval in Approval.objects.filter(pk__in=members).order_by("pk"):
        approval.done_at, approval.commit = approval.done_at or now, members[approval.pk]
        approval.save(update_fields=["done_at", "commit"])
        text = writes.KINDS[write.kind].told.format(title=approval.title, commit=approval.commit[:7], url=url)
        finding, outcome = next(iter(approval.findings), None), Outcome.FIXED if approval.commit else None
        write.pull.record(text, by=approval.grant.person, finding=finding, outcome=outcome)
