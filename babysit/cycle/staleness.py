"""Refusing an action on a finding, a draft, an approval or a batch that has moved on since the person saw it."""

from babysit.cycle import lately
from babysit.errors import Problem
from babysit.findings.models import Decision, Finding
from babysit.outcomes import Outcome
from babysit.proofs.models import Fix
from babysit.pulls.models import Pull
from babysit.scope.models import Approval, Delivery
from babysit.state.overview import Overview
from babysit.state.progress import FindingState, Progress

MOVED_ON = "The finding has changed since you opened the page. Read it again."
# How the history's lines start.
SENT_BACK = "Sent the fix back."
FIX_AGAIN = "Asked to fix again."
WITHDREW = "Withdrew the approval:"
REVOKED = "Revoked the standing grant."
PUSH_ANYWAY = "Chose to push without a passing verification."
VERIFY_AGAIN = "Asked for the verification to run again."
VERIFIED = "Verification:"
NEW_HEAD = "The head is"
DRAFTED = "Drafted "


def refuse(why: str) -> None:
    """Given what a function below says: why the action is refused, or nothing."""
    if why:
        raise Problem(why)


def of_round(finding: Finding, seen_round: int | None) -> str:
    if seen_round is None or seen_round == finding.round:
        return ""
    reopened = lately.recorded(finding.pull, "Reopened.", finding=finding.pk)
    return lately.joined(MOVED_ON, lately.quoted(reopened))


def of_finding(finding: Finding, state: FindingState | None) -> str:
    """For what can be done only to one that is still in question."""
    if not state:
        last = lately.quoted(lately.recorded(finding.pull, finding=finding.pk))
        return lately.joined("None of its claims stands any more.", last)
    if state.outcome is Outcome.FIXED and state.push:
        return f"It has a fix already. {lately.sent(state.push)}"
    return ""


def of_decision(state: FindingState | None, seen: int | None) -> str:
    """`seen` is the decision that stood on the person's page: 0 for none, and None if the page did not say."""
    if not state or seen is None:
        return ""
    standing = state.facts.decision
    if seen == (standing.pk if standing else 0):
        return ""
    last = lately.decided(state.facts.decisions[-1]) if state.facts.decisions else ""
    return lately.joined("The decision on it has changed since you opened the page.", last)


def of_draft(overview: Overview, fix: Fix) -> str:
    pull = overview.pull
    approvals = [approval for approval in overview.ledger.approvals if approval.fix_id == fix.pk]
    in_doubt = {pk for write in overview.ledger.in_doubt for pk in write.members}
    pushes = [approval for approval in approvals if approval.commit]
    state = overview.finding(fix.finding_id or 0)
    holder = holder_of(overview, fix)
    # One that was pushed and then reverted is a draft again.
    is_pushed = bool(pushes) and (not holder or (isinstance(holder, FindingState) and holder.push is not None))
    if is_pushed:
        return f"That fix is no longer a draft. {lately.sent(pushes[-1])}"
    for approval in approvals:
        if approval.pk in in_doubt:
            return f"That fix is being pushed right now, as approved by {approval.grant.person}."
    if fix.sent_back:
        return lately.joined("That draft was sent back already.", _sending_back(pull, fix))
    if holder:
        return ""
    if state and state.decision and state.decision.kind != Decision.Kind.FIX:
        return f"That draft is no longer on offer. {lately.decided(state.decision)}"
    is_the_latest = state is not None and state.facts.fixes[-1] == fix  # it is only being checked again
    if is_the_latest:
        return ""
    since = lately.recorded(pull, DRAFTED, NEW_HEAD, finding=fix.finding_id)
    return lately.joined("That draft is no longer on offer.", lately.quoted(since))


def holder_of(overview: Overview, fix: Fix) -> Progress | None:
    """The ruling or the failure whose fix it is."""
    rulings = [ruling for state in overview.findings for ruling in state.rulings]
    every: list[Progress] = [*rulings, *overview.failures]
    return next((each for each in every if each.fix == fix), None)


def of_withdrawn(approval: Approval) -> str:
    if not approval.withdrawn:
        return ""
    pull = approval.pull
    by_hand = lately.recorded(pull, f"{WITHDREW} {approval.title}", finding=approval.first_finding)
    if approval.declined or not approval.grant.is_standing:
        cause = lately.did(by_hand, "withdrew it")
    elif approval.grant.revoked_at:
        cause = lately.did(lately.recorded(pull, REVOKED), "revoked the standing grant")
    else:
        cause = "The standing grant stopped covering it."
    return lately.joined("That approval is withdrawn already.", cause)


def of_batch(pull: Pull, batch: Delivery | None) -> str:
    """For one that is known not to be held."""
    if not batch:
        return "Look at the page again."
    if batch.accepted_by:
        cause = lately.did(lately.recorded(pull, PUSH_ANYWAY), "chose to push it anyway")
        return lately.joined(cause, f"It was pushed {lately.ago(batch.pushed_at)}." if batch.pushed_at else "")
    if batch.discarded:
        return lately.did(lately.recorded(pull, VERIFY_AGAIN), "asked for it to be verified again")
    since = pull.events.filter(at__gte=batch.built_at).exclude(text__startswith=VERIFIED)
    return lately.quoted(since) or "Look at the page again."


def _sending_back(pull: Pull, fix: Fix) -> str:
    """Where no person did it, the fix's own record says why."""
    since = lately.recorded(pull, SENT_BACK, FIX_AGAIN, finding=fix.finding_id)
    for event in since.filter(at__gte=fix.job.created_at).order_by("pk"):
        if fix.sent_back.startswith(f"{event.actor} sent it back."):
            return lately.quoted(since.filter(pk=event.pk))
    return fix.sent_back.splitlines()[0]
