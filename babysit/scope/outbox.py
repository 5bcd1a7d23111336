"""Making each approved write exactly once.

A delivery can make hundreds, and an advance after each would cost the square of that. The end of its task has one.
"""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import Exists
from django.utils import timezone

from babysit.errors import Later
from babysit.git.push import BranchMoved, PushRefused
from babysit.github import errors
from babysit.outcomes import Outcome
from babysit.pulls import access
from babysit.pulls.changes import bookkeeping
from babysit.pulls.models import Pull, Site
from babysit.scope import landing, writes
from babysit.scope.manner import Signing
from babysit.scope.models import Approval, Delivery, Write, WriteKind
from babysit.text import digest

if TYPE_CHECKING:
    from babysit.github.client import Client

MOST_ATTEMPTS = 5
State = Write.State
# These say that nothing was written, through no fault of the write.
NOT_NOW = (
    errors.DraftReviewOpen,
    errors.StillRunning,
    errors.RateLimited,
    errors.Unauthorized,
    Later,
    BranchMoved,
    writes.ThreadChanged,
)
REFUSALS = (errors.Refused, errors.NotFound, PushRefused)


class Outbox:
    """Makes writes one after another. The transaction that marks one as sent also records the one before it."""

    def __init__(self, client: "Client") -> None:
        self.client = client
        self.made = 0
        self._unrecorded: tuple[Write, str] | None = None  # with its URL

    def send(self, write: Write) -> None:
        """Raises if the write may be tried again later. A refusal holds the approval for a person."""
        writer = writes.writer(WriteKind(write.kind))
        write.before = writer.prepare(write)
        with bookkeeping(write.pull) as pull:
            self._record()
            is_ours = _may_go(pull, write) and _mark_sent(write)
        self._unrecorded = None
        if not is_ours:
            return
        try:
            with self._client_for(write) as client:
                url = writer.send(write, client)
        except NOT_NOW:
            _unsend(write, attempts=write.attempts - 1)
            raise
        except REFUSALS as refusal:
            access.forget_token(write.pull.repository.name)  # the remedy may be to grant the App more
            _hold(write, str(refusal))
        else:
            self._unrecorded = (write, url)
            self.made += 1

    def close(self, pull: Pull) -> None:
        if self.made:
            with bookkeeping(pull):
                self._record()
                pull.want_read()

    def _client_for(self, write: Write) -> contextlib.AbstractContextManager["Client"]:
        if not write.approval.by_approver or write.kind == WriteKind.RESOLVE:
            return contextlib.nullcontext(self.client)
        from babysit.pulls import links  # late, for start-up time

        return links.client(write.approval.grant.person, write.approval.sender)

    def _record(self) -> None:
        if self._unrecorded:
            _finish(*self._unrecorded)


@contextlib.contextmanager
def opened(pull: Pull) -> Iterator[Outbox]:
    with access.github(pull.repository.name) as client:
        box = Outbox(client)
        try:
            yield box
        finally:
            box.close(pull)


def rows(pull: Pull, due: Sequence[tuple[WriteKind, Approval]], delivery: Delivery | None = None) -> list[Write]:
    """The row for each, which is made if it is missing. `pull` and the approvals are as this delivery read them."""
    secret = Site.load().key
    keys = [f"{kind}:{(delivery or approval).pk}" for kind, approval in due]
    missing = []
    for key, (kind, approval) in zip(keys, due, strict=True):
        # The same for the same content, so that a reply is recognised even by a restored backup that predates it.
        token = digest(secret, pull.node_id, approval.digest)
        missing.append(Write(pull=pull, key=key, kind=kind, approval=approval, delivery=delivery, token=token))
    Write.objects.bulk_create(missing, ignore_conflicts=True)
    stored = Write.objects.in_bulk(keys, field_name="key")
    for key, (_, approval) in zip(keys, due, strict=True):
        stored[key].pull = pull
        stored[key].approval = approval
    return [stored[key] for key in keys]


def settle(write: Write) -> bool:
    """Learn from a fresh snapshot what became of a write that was sent. False if it is not there."""
    try:
        url = writes.writer(WriteKind(write.kind)).find(write)
    except landing.FateUnknown as doubt:
        _hold(write, f"Babysit cannot tell whether this reached GitHub: {doubt} Look there before you try again.")
        return True
    if url is not None:
        with bookkeeping(write.pull):
            _finish(write, url)
            write.pull.want_read()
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
    is_made_by_github = write.approval.signing == Signing.GITHUB  # so a late one could pass for someone else's
    if writes.writer(WriteKind(write.kind)).may_repeat and not is_made_by_github:
        return write.sent_at
    return write.sent_at + writes.LAG


def _may_go(pull: Pull, write: Write) -> bool:
    """The last look at the grant. Call with the pull request locked."""
    approvals = Approval.objects.filter(pk__in=write.members).select_related("grant__person")
    now = approvals.annotate(all_paused=Exists(Site.objects.filter(paused=True)))
    is_granted = all(each.grant.is_in_force and not each.withdrawn and not each.all_paused for each in now)
    is_held = any(each.held for each in now)  # by another worker, which leaves the row as if it were never sent
    return is_granted and not is_held and pull.watching and not pull.paused


def _mark_sent(write: Write) -> bool:
    """Of two workers, only one gets past here."""
    untouched = Write.objects.filter(pk=write.pk, state=State.PENDING, attempts=write.attempts)
    write.attempts += 1
    return untouched.update(state=State.SENT, attempts=write.attempts, sent_at=timezone.now(), before=write.before) > 0


def _unsend(write: Write, *, attempts: int) -> None:
    sent = Write.objects.filter(pk=write.pk, state=State.SENT, attempts=write.attempts)
    sent.update(state=State.PENDING, sent_at=None, attempts=attempts)


def _hold(write: Write, reason: str) -> None:
    with bookkeeping(write.pull):
        _unsend(write, attempts=0)
        Approval.objects.filter(pk__in=write.members).update(held=reason)
        write.pull.record(f"Held: {write.approval.title}. {reason}")


def _finish(write: Write, url: str) -> None:
    """Call with the pull request locked."""
    is_news = Write.objects.filter(pk=write.pk).exclude(state=State.DONE).update(state=State.DONE, url=url)
    if not is_news:
        return
    now = timezone.now()
    members = write.members
    approvals = [write.approval]
    if write.delivery_id:
        Delivery.objects.filter(pk=write.delivery_id).update(pushed_at=now)
        approvals = list(Approval.objects.filter(pk__in=members).select_related("grant__person").order_by("pk"))
    for approval in approvals:
        if write.kind != WriteKind.RESOLVE:  # which is its reply's second write
            approval.done_at = now
            approval.commit = members[approval.pk]
            approval.save(update_fields=["done_at", "commit"])
        _tell(write, approval, url)


def _tell(write: Write, approval: Approval, url: str) -> None:
    text = writes.writer(WriteKind(write.kind)).told.format(title=approval.title, commit=approval.commit[:7], url=url)
    outcome = Outcome.FIXED if approval.commit and approval.fix_id else None
    write.pull.record(text, by=approval.grant.person, finding=approval.first_finding, outcome=outcome)
