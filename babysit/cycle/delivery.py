"""Carrying out what was approved: verify, push, reply, resolve."""

import time
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from babysit.cycle import rechecks, refresh
from babysit.errors import Later
from babysit.git.command import GitError
from babysit.git.push import BranchMoved
from babysit.github.errors import DraftReviewOpen, StillRunning, Unavailable
from babysit.pulls.models import Pull
from babysit.scope import outbox, verification
from babysit.scope.actions import ActionKind, Reply
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval, Write, WriteKind
from babysit.scope.writes import ThreadChanged
from babysit.state.loading import overview_of
from babysit.state.overview import Overview

PATIENCE = timedelta(seconds=60)
SHORTLY = timedelta(seconds=5)
FRESH_SECONDS = 30  # after which a long delivery reads GitHub again before it goes on
NO_ANSWER = "GitHub gave no answer to a write, and does not show it yet. Babysit looks again before it sends it again."


def verify(pull: Pull) -> None:
    overview = overview_of(pull)
    if not overview.schedule.needs_verifying:
        return
    first = overview.schedule.commits[0]
    if first.kind == ActionKind.MERGE_BASE:
        assert overview.conflict and overview.conflict.merge
        verification.adopt(overview.conflict.merge, first)
        return
    if rechecks.complete(pull, [approval.fix for approval in overview.schedule.commits if approval.fix]):
        return  # `advance` asks again, for the fixes that still hold
    verdicts = [ruling.verdict for state in overview.findings for ruling in state.rulings]
    passing = [verdict.proof for verdict in verdicts if verdict and verdict.passes]
    verification.verify(pull, overview.schedule.commits, passing)


def deliver(pull: Pull) -> None:
    """One step, on a fresh read. `advance` asks for the next."""
    _settle(pull)
    overview = overview_of(Pull.current(pull.pk))
    if overview.facts.paused or not overview.pull.watching:
        return
    if overview.schedule.is_push_in_doubt:
        raise Later(NO_ANSWER, min(map(outbox.in_doubt_until, overview.schedule.in_doubt)))
    try:
        _send(overview)
    except BranchMoved:
        # No failure, once the read shows the new head: the commits are then verified on that.
        if not _settle(pull) or Pull.current(pull.pk).head == overview.pull.head:
            raise
    except (Unavailable, GitError):
        # It may have taken effect all the same.
        if not _settle(pull):
            raise


def _settle(pull: Pull) -> bool:
    """Read GitHub afresh, and look there for each write that is in doubt. False if one is not there."""
    refresh.refresh(pull)
    arrived = [outbox.settle(write) for write in Ledger.load(Pull.current(pull.pk)).in_doubt]
    return all(arrived)


def _send(overview: Overview) -> None:
    pull = overview.pull
    schedule = overview.schedule
    stale_at = time.monotonic() + FRESH_SECONDS
    batch = schedule.batch
    if batch and batch.may_push:
        first = next(iter(batch.members))
        push = (WriteKind.PUSH, next(each for each in schedule.commits if each.pk == first))
        _make(pull, outbox.rows(pull, [push], batch), stale_at)
        return
    due = [(WriteKind(approval.kind), approval) for approval in schedule.to_post]
    due += [(WriteKind.RESOLVE, approval) for approval in schedule.to_resolve]
    made, waits = _make(pull, outbox.rows(pull, due), stale_at)
    waits += [Later(NO_ANSWER, outbox.in_doubt_until(write)) for write in schedule.in_doubt]
    if waits and not made:  # otherwise the next step comes at once
        raise min(waits, key=lambda wait: wait.until)
    if made and time.monotonic() < stale_at:
        _resolve_answered(pull, schedule.to_post, stale_at)


def _resolve_answered(pull: Pull, posted: Sequence[Approval], stale_at: float) -> None:
    """These need no full read first, since each resolve looks at its own thread."""
    resolving = {each.pk for each in posted if isinstance(each.terms, Reply) and each.terms.resolve}
    if not resolving:
        return
    overview = overview_of(Pull.current(pull.pk))
    due = [(WriteKind.RESOLVE, each) for each in overview.schedule.to_resolve if each.pk in resolving]
    _make(overview.pull, outbox.rows(overview.pull, due), stale_at)


def _make(pull: Pull, due: Sequence[Write], stale_at: float) -> tuple[int, list[Later]]:
    """Returns how many were made, and what others wait for."""
    waits = []
    with outbox.opened(pull) as box:
        for write in due:
            try:
                box.send(write)
            except (DraftReviewOpen, StillRunning) as reason:
                waits.append(Later(str(reason), timezone.now() + PATIENCE))
            except Later as wait:
                waits.append(wait)
            except ThreadChanged as reason:
                waits.append(Later(str(reason), timezone.now() + SHORTLY))
            if box.made and time.monotonic() > stale_at:
                break
    return box.made, waits
