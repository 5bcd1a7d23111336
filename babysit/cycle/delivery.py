"""Carrying out what was approved: push, then reply, then resolve."""

from datetime import timedelta

from django.utils import timezone

from babysit.cycle import refresh
from babysit.errors import Later
from babysit.git.command import GitError
from babysit.git.push import BranchMoved
from babysit.github.errors import DraftReviewOpen, StillRunning, Unavailable
from babysit.pulls.models import Pull
from babysit.scope import outbox
from babysit.scope.table import Ledger, Table
from babysit.state.overview import Overview

PATIENCE = timedelta(seconds=60)


def deliver(pull: Pull) -> None:
    """One step, on a fresh read. `advance` asks for the next."""
    _settle(pull)
    overview = Overview(Pull.current(pull.pk))
    if overview.paused or not overview.pull.watching or overview.ledger.in_doubt:
        return
    try:
        _send(overview.table)
    except (Unavailable, GitError) as failure:
        # It may have taken effect all the same, or the branch may have moved on.
        if not _settle(pull) or (isinstance(failure, BranchMoved) and Pull.current(pull.pk).head == overview.pull.head):
            raise


def _settle(pull: Pull) -> bool:
    """Read GitHub afresh, and look there for each write that is in doubt. False if one never arrived."""
    refresh.refresh(pull)
    doubts = Ledger.of(Pull.current(pull.pk)).in_doubt
    return all([outbox.settle(write) for write in doubts])  # noqa: C419  (each must be settled)


def _send(table: Table) -> None:
    if table.batch and table.batch.may_push:
        first = next(a for a in table.commits if a.pk == table.batch.commits[0]["approval"])
        outbox.send("push", first, table.batch)
        return
    waiting = ""
    for approval in table.to_post:
        try:
            outbox.send(approval.kind, approval)
        except (DraftReviewOpen, StillRunning) as reason:
            waiting = str(reason)
    for approval in table.to_resolve:  # only replies that the fresh read has seen
        outbox.send("resolve", approval)
    if waiting and not table.to_resolve:
        raise Later(waiting, timezone.now() + PATIENCE)
