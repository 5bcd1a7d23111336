"""Readiness: a pure function of the latest snapshot, the open feedback and the clock."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from babysit.github import attempts
from babysit.github.values import Check, RequiredCheck, Snapshot
from babysit.readiness import runs
from babysit.readiness.values import Code, Move, Readiness, Reason, State
from babysit.text import count, one_line

PATIENCE = timedelta(minutes=20)  # after this, a result that has not come is missing
NO_CI_CAUSE = "A path filter, a conflict, or a push made with an Actions token starts no CI."
SKIP_CAUSE = "A workflow that skips drafts starts again only on a push, or on `ready_for_review` if it lists that."


@dataclass(frozen=True, kw_only=True)
class Situation:
    snapshot: Snapshot
    now: datetime
    head_seen_at: datetime
    changed_at: datetime
    confirmed_at: datetime
    settle: timedelta
    interval: timedelta  # between polls
    read_error: str = ""
    is_shut_out: bool = False
    has_no_ci: bool = False
    conflicts: Sequence[str] = ()
    conflicts_are_in_hand: bool = False  # Babysit is resolving them, or has a merge to offer
    review_checks: Collection[Check] = ()  # by review bots: no CI, whatever their colour
    feedback: Sequence[Reason] = ()  # open findings, threads and reviewers
    waived: Collection[str] = ()


def stale_after(interval: timedelta) -> timedelta:
    return max(5 * interval, timedelta(minutes=5))


def assess(situation: Situation) -> Readiness:
    snapshot = situation.snapshot
    if snapshot.state != "open":
        return Readiness(State(snapshot.state))
    unmet = [
        *_data(situation),
        *_leaks(snapshot),
        *situation.feedback,
        *_branch(situation),
        *_parent(snapshot),
        *_checks(situation),
        *_reviews(snapshot),
    ]
    reasons = [reason for reason in unmet if not _is_waived(reason, situation)]
    if snapshot.merge_state == "BLOCKED" and not reasons:
        reasons.append(_blocked_by_rules(snapshot))
    reasons += _quiet(situation)
    if situation.read_error:
        return Readiness(State.UNKNOWN, tuple(reasons))
    if not reasons:
        return Readiness(State.READY)
    if any(reason.move.needs_a_person for reason in reasons):
        return Readiness(State.BLOCKED, tuple(reasons))
    return Readiness(State.WAITING, tuple(reasons))


def _is_waived(reason: Reason, situation: Situation) -> bool:
    return bool(reason.waiver) and reason.waiver in situation.waived


def _blocked_by_rules(snapshot: Snapshot) -> Reason:
    has_open_thread = any(not thread.resolved for thread in snapshot.threads)
    if snapshot.rules.threads_must_be_resolved and has_open_thread:
        text = f"The rules of {snapshot.trunk_branch} block the merge until every thread is resolved."
    else:
        text = f"GitHub blocks the merge and gives no reason. See the rules of {snapshot.trunk_branch}."
    return Reason(Code.BLOCKED_BY_RULES, text, Move.MAINTAINER, url=snapshot.url)


def _data(situation: Situation) -> Iterator[Reason]:
    seen = f"{situation.confirmed_at:%d %b %H:%M} UTC"
    if situation.read_error:
        move = Move.MAINTAINER if situation.is_shut_out else Move.AUTOMATION
        yield Reason(Code.UNREADABLE, f"{situation.read_error} What is shown is from {seen}.", move)
    elif situation.now - situation.confirmed_at > stale_after(situation.interval):
        yield Reason(Code.STALE, f"GitHub was last read at {seen}. Is `babysit serve` running?", Move.BABYSIT)


def _leaks(snapshot: Snapshot) -> Iterator[Reason]:
    for alert in snapshot.secret_alerts:
        text = f"{alert.scanner} reports a leaked secret. Revoke it and close the alert, or waive a false alarm."
        yield Reason(Code.SECURITY_ALERT, text, Move.YOU, f"secret:{alert.key}", alert.url)


def _branch(situation: Situation) -> Iterator[Reason]:
    snapshot = situation.snapshot
    if snapshot.draft:
        yield Reason(Code.DRAFT, "It is a draft.", Move.AUTHOR)
    if snapshot.in_merge_queue:
        yield Reason(Code.IN_MERGE_QUEUE, f"It is in the merge queue of {snapshot.base_branch}.", Move.AUTOMATION)
    if snapshot.mergeable == "CONFLICTING" or snapshot.merge_state == "DIRTY":
        files = f", in {', '.join(situation.conflicts)}" if situation.conflicts else ""
        move = Move.BABYSIT if situation.conflicts_are_in_hand else Move.AUTHOR
        yield Reason(Code.CONFLICTS, f"It conflicts with {snapshot.base_branch}{files}.", move)
    elif snapshot.mergeable != "MERGEABLE" or snapshot.merge_state == "UNKNOWN":
        text = "GitHub has not yet worked out whether it can be merged."
        yield Reason(Code.MERGEABILITY_UNKNOWN, text, Move.AUTOMATION)
    if snapshot.merge_state == "BEHIND":
        yield Reason(Code.BEHIND, f"It is behind {snapshot.base_branch}, and must be up to date.", Move.AUTHOR)


def _parent(snapshot: Snapshot) -> Iterator[Reason]:
    """It can be waived, since a lasting branch that has a pull request of its own looks like a layer."""
    parent = snapshot.stack.parent
    if not parent:
        return
    waiver = f"parent:{parent.number}"
    named = f"#{parent.number}, “{one_line(parent.title, 80)}”"
    if parent.state == "open":
        yield Reason(
            Code.PARENT_OPEN, f"It builds on {named}, which is still open.", Move.MAINTAINER, waiver, parent.url
        )
    else:
        text = f"Its base is the branch of {named}, which is {parent.state}. Change it to {parent.base_branch}."
        yield Reason(Code.PARENT_ENDED, text, Move.AUTHOR, waiver, snapshot.url)


def _checks(situation: Situation) -> Iterator[Reason]:
    snapshot = situation.snapshot
    checks = attempts.newest_checks(snapshot)
    if not snapshot.checks_readable:
        text = "The token may not read check runs, so some may be unseen. Use a classic token with `repo`."
        yield Reason(Code.CHECKS_UNREADABLE, text, Move.YOU, f"checks_unreadable:{snapshot.head}")
    for check in checks:
        required = any(_reports(check, wanted) for wanted in snapshot.rules.checks)
        counts_as_ci = required or check not in situation.review_checks
        if not check.conclusion:
            waiver = f"running:{check.name}:{snapshot.head}"
            yield Reason(Code.CHECK_RUNNING, f"{check.name} is running.", Move.AUTOMATION, waiver, check.url)
        elif check.conclusion not in attempts.PASSED and counts_as_ci:
            ended = "failed" if check.conclusion == "failure" else f"ended as {check.conclusion.replace('_', ' ')}"
            text = f"{check.name} {ended}. {one_line(check.summary, 200)}".strip()
            yield Reason(Code.CHECK_FAILED, text, Move.AUTHOR, url=check.url)
    yield from _required(situation, checks)
    of_runs = _workflows(snapshot, checks)
    yield from of_runs.values()
    bots = runs.of_bots(snapshot)
    ci_runs = [run for run in snapshot.workflow_runs if run.number not in bots and runs.tests_the_head(run.event)]
    is_ci_spoken_for = any(run.number in of_runs for run in ci_runs)
    if not is_ci_spoken_for and not situation.has_no_ci:
        yield from _no_ci(situation, [check for check in checks if check not in situation.review_checks])


def _required(situation: Situation, checks: Sequence[Check]) -> Iterator[Reason]:
    snapshot = situation.snapshot
    # A check of a replaced run is not missing while the new run may yet repeat it.
    under_way = {(run.workflow_id, run.event) for run in attempts.newest_runs(snapshot) if not run.conclusion}
    to_come = [check for check in snapshot.checks if (check.workflow_id, check.event) in under_way]
    for wanted in snapshot.rules.checks:
        if not any(_reports(check, wanted) for check in [*checks, *to_come]):
            text = f"The required check {wanted.name} has not reported."
            yield _absent(situation, Code.REQUIRED_CHECK_MISSING, text, NO_CI_CAUSE)


def _no_ci(situation: Situation, ci_checks: Sequence[Check]) -> Iterator[Reason]:
    snapshot = situation.snapshot
    skipped = runs.skipped_as_draft(snapshot, ci_checks)
    if skipped:
        text = f"Every job of {', '.join(skipped)} was skipped while this was a draft, and none has run since."
        yield _absent(situation, Code.NO_CHECKS, text, SKIP_CAUSE)
    elif runs.has_any_run(snapshot, ci_checks, situation.review_checks):
        return
    elif any(runs.tests_the_head(check.event) for check in ci_checks):
        yield _absent(situation, Code.NO_CHECKS, "Every CI check on this head was skipped.", SKIP_CAUSE)
    else:
        cause = f"{NO_CI_CAUSE} If this repository has no CI, say so in its settings."
        yield _absent(situation, Code.NO_CHECKS, "No CI check has reported on this head.", cause)


def _workflows(snapshot: Snapshot, checks: Sequence[Check]) -> dict[int, Reason]:
    """By number, the runs that the checks do not speak for. How a bot's run ended is told of the reviewer."""
    bots = runs.of_bots(snapshot)
    found = {}
    for run in attempts.newest_runs(snapshot):
        own = [check for check in checks if check.run == run.number]
        waiver = f"workflow:{run.number}"
        if run.conclusion and run.number in bots:
            continue
        if run.conclusion == "action_required":
            text = f"The workflow {run.name} waits for a maintainer's approval."
            found[run.number] = Reason(Code.WORKFLOW_HELD, text, Move.MAINTAINER, waiver, run.url)
        elif not run.conclusion and all(check.conclusion for check in own):
            text = f"The workflow {run.name} has not finished."
            found[run.number] = Reason(Code.WORKFLOW_RUNNING, text, Move.AUTOMATION, waiver, run.url)
        elif run.conclusion not in ("", *attempts.PASSED) and all(check.conclusion in attempts.PASSED for check in own):
            text = f"The workflow {run.name} ended as {run.conclusion.replace('_', ' ')}, though no job of it failed."
            found[run.number] = Reason(Code.CHECK_FAILED, text, Move.AUTHOR, waiver, run.url)
    return found


def _reports(check: Check, wanted: RequiredCheck) -> bool:
    app_fits = wanted.app_id is None or check.app_id is None or wanted.app_id == check.app_id
    return check.name == wanted.name and app_fits


def _absent(situation: Situation, code: Code, text: str, cause: str) -> Reason:
    waiver = f"{text}:{situation.snapshot.head}"
    left_draft_at = situation.snapshot.left_draft_at or situation.head_seen_at
    overdue = max(situation.head_seen_at, left_draft_at) + PATIENCE
    if situation.now < overdue:
        return Reason(code, f"{text} {cause}", Move.AUTOMATION, waiver, until=overdue)
    return Reason(code, f"{text} After 20 minutes, it is missing. {cause}", Move.YOU, waiver)


def _reviews(snapshot: Snapshot) -> Iterator[Reason]:
    # GitHub gives no decision where no rule asks for reviews, so each reviewer's last word is read too.
    last_word = {}
    for review in sorted(snapshot.reviews, key=lambda review: review.created_at):
        if review.state not in ("", "COMMENTED"):
            last_word[review.author.login] = review.state
    against = [login for login, state in last_word.items() if state == "CHANGES_REQUESTED"]
    if snapshot.review_decision == "CHANGES_REQUESTED" or (against and not snapshot.review_decision):
        who = ", ".join(against) or "A reviewer"
        yield Reason(Code.CHANGES_REQUESTED, f"{who} requested changes, and has not approved since.", Move.REVIEWER)
    elif snapshot.review_decision == "REVIEW_REQUIRED":
        yield Reason(Code.APPROVAL_MISSING, "A required approval is missing.", Move.REVIEWER)


def _quiet(situation: Situation) -> Iterator[Reason]:
    # Only watched time counts: while the machine slept, anything may have happened.
    watched_until = min(situation.now, situation.confirmed_at + situation.interval)
    left = situation.changed_at + situation.settle - watched_until
    if left <= timedelta(0):
        return
    seconds = int(left.total_seconds()) + 1
    wait = count(seconds, "second") if seconds < 90 else count(round(seconds / 60), "minute")
    text = f"More feedback may yet come. It needs another {wait} with no activity."
    yield Reason(Code.NOT_QUIET, text, Move.TIME, until=situation.now + left)
