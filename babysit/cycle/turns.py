"""A pull request's reasons as its author sees them, for whom `Move.YOU` means something else than for the team."""

from collections.abc import Collection
from dataclasses import replace

from babysit.checks.models import Blame
from babysit.cycle.models import Turn
from babysit.github.values import Check, Snapshot
from babysit.readiness.values import Code, Move, Readiness, Reason
from babysit.scope import offers
from babysit.scope.actions import ActionKind
from babysit.state.failures import Failure
from babysit.state.needs import JobNeed
from babysit.state.overview import Overview
from babysit.state.progress import Stage

Seat = Turn.Seat
APPROVALS = (Code.APPROVAL_NEEDED, Code.CHECK_ACTION)


def by_seat(overview: Overview, readiness: Readiness) -> dict[Seat, Readiness]:
    """Only the seats from which it does not look as it does to a colleague in the same role."""
    own = _waiting_for_the_author(overview, readiness)
    teams = {reason for reason in readiness.reasons if reason.move is Move.YOU}
    is_barred = overview.pull.repository.needs_another_approver
    barred = {reason for reason in teams if is_barred and reason.code in APPROVALS}
    seen = {}
    if own or barred:
        seen[Seat.AUTHOR] = _reassigned(readiness, yours=own, not_yours=barred)
    if own:
        seen[Seat.VIEWING_AUTHOR] = _reassigned(readiness, yours=own, not_yours=teams)
    if barred:
        seen[Seat.FORMER_AUTHOR] = _reassigned(readiness, yours=(), not_yours=barred)
    return seen


def _reassigned(readiness: Readiness, *, yours: Collection[Reason], not_yours: Collection[Reason]) -> Readiness:
    moves = dict.fromkeys(yours, Move.YOU) | dict.fromkeys(not_yours, Move.MAINTAINER)
    reasons = (replace(reason, move=moves.get(reason, reason.move)) for reason in readiness.reasons)
    return replace(readiness, reasons=tuple(reasons))


def _waiting_for_the_author(overview: Overview, readiness: Readiness) -> list[Reason]:
    in_hand = [check for failure in overview.failures if _is_mending(overview, failure) for check in failure.checks]
    found = []
    for reason in readiness.reasons:
        if reason.code is Code.CHANGES_REQUESTED:
            is_theirs = not _has_asked_again(overview.pull.snapshot)
        else:
            is_theirs = reason.move is Move.AUTHOR and not any(_tells_of(reason, check) for check in in_hand)
        if is_theirs:
            found.append(reason)
    return found


def _tells_of(reason: Reason, check: Check) -> bool:
    return reason.code is Code.CHECK_FAILED and reason.url == check.url and reason.text.startswith(f"{check.name} ")


def _is_mending(overview: Overview, failure: Failure) -> bool:
    """Babysit is working on it, or has a remedy to offer."""
    facts = overview.facts
    if failure.stage is Stage.DECIDE or facts.paused:
        return False
    if isinstance(failure.need, JobNeed):
        return facts.is_attended(failure.job, failure.need.question.role)
    if failure.need:
        return True
    if failure.blame is Blame.FLAKY:
        return overview.ledger.reruns(overview.pull.head) < offers.MOST_RERUNS
    possible = [action for action in overview.table.actions if not action.impossible]
    if failure.blame is Blame.STALE_BASE:
        return any(action.kind is ActionKind.UPDATE_BRANCH for action in possible)
    return any(action.key == failure.key for action in possible)


def _has_asked_again(snapshot: Snapshot) -> bool:
    """Each reviewer who requested changes has been asked for another review, which hands the turn back."""
    verdicts = [review for review in snapshot.reviews if review.state not in ("", "COMMENTED")]
    last_word = {review.author.login: review.state for review in sorted(verdicts, key=lambda each: each.created_at)}
    against = {login for login, state in last_word.items() if state == "CHANGES_REQUESTED"}
    asked = {reviewer.login for reviewer in snapshot.requested_reviewers}
    return bool(against) and against <= asked
