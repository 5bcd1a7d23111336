"""Where a finding stands, and what it needs next. Derived from the facts each time; never stored.

Most findings have one ruling, which `rulings` gives. A pushed fix, and a bug that was once reproduced, outlast the
round in which they came about, and each speaks only for the claims that it covers.
"""

from collections.abc import Sequence
from dataclasses import replace

from babysit.agents.questions import AboutFinding
from babysit.findings.models import Claim, Decision
from babysit.outcomes import Outcome
from babysit.proofs.models import Fix, FixCheck
from babysit.scope.models import Approval
from babysit.state import bugs, rulings
from babysit.state.facts import FindingFacts
from babysit.state.needs import TaskKind, TaskNeed
from babysit.state.progress import CHANGED_WITHOUT_PROOF, FindingState, Stage

# Claimed after a fix was pushed, these leave the finding fixed.
NOTHING_NEW = (Outcome.SKIP, Outcome.ALREADY_FIXED, Outcome.NOT_REPRODUCED, Outcome.DISMISSED)


def state_of(facts: FindingFacts) -> FindingState | None:
    """None once it has no claim, no pushed fix to keep an eye on, and no bug."""
    if any(claim.whole for claim in facts.claims):
        return FindingState(facts=facts, outcome=Outcome.PENDING, stage=Stage.GROUP)
    now = None
    if facts.mending:
        now = _after_pushes(facts)
    elif facts.claims:
        now = rulings.heeding(facts.decision, rulings.found(facts, facts.proof))
    if now and now.stage is not Stage.SETTLED:
        return now
    bug = bugs.still_open(facts)
    if not bug:
        return now
    return _joined(bug, bug, *now.rulings) if now else bug


def _after_pushes(facts: FindingFacts) -> FindingState:
    parts = [_fixed(facts, push) or _lost(facts, push) for push in reversed(facts.mending)]  # the newest first
    unfixed = [claim for claim in facts.claims if not any(part.is_about(claim) for part in parts)]
    is_reopened = bool(unfixed) or _has_newer_proof(facts, facts.mending[-1])
    # Whether an old fix holds is learnt before a new claim is looked at.
    for part in parts:
        if part.push and part.need and is_reopened:
            return replace(part, outcome=Outcome.PENDING)
        if part.stage is not Stage.SETTLED:
            return _joined(part, *parts)
    shown = next((part for part in parts if not part.push), parts[0])
    if not is_reopened:
        return _joined(shown, *parts)
    again = _again(facts, unfixed)
    if again.stage is Stage.SETTLED and again.outcome in NOTHING_NEW and not _is_named_after(facts, unfixed):
        return _joined(shown, *parts, again)
    if again.outcome in (Outcome.REPRODUCED, *CHANGED_WITHOUT_PROOF):  # the next fix is for all that it covers
        return _joined(again, again, *parts)
    return _joined(again, *parts, again)


def _again(facts: FindingFacts, unfixed: Sequence[Claim]) -> FindingState:
    """The ruling on what was claimed, or proven, after a push."""
    found = rulings.found(facts, facts.proof)
    if not found.proof:
        covers = {claim.pk for claim in unfixed}
        if found.outcome in CHANGED_WITHOUT_PROOF:
            covers |= _earlier_wishes(facts, unfixed)
        found = replace(found, covers=frozenset(covers))
    return rulings.heeding(facts.decision, found)


def _earlier_wishes(facts: FindingFacts, requests: Sequence[Claim]) -> set[int]:
    """A request takes the place of those that were met in its thread, and may well change the same lines."""
    sources = {claim.comment.source for claim in requests if claim.comment}
    met = {pk for fix in map(facts.fix_of, facts.mending) if not fix.proof for pk in fix.covered}
    return {claim.pk for claim in facts.claims if claim.pk in met and claim.comment and claim.comment.source in sources}


def _is_named_after(facts: FindingFacts, unfixed: Sequence[Claim]) -> bool:
    """A finding's title is one claim's, and must not stand beside "fixed" unless that claim is."""
    lead = next((claim for claim in facts.claims if claim.title == facts.finding.title), None)
    return lead in unfixed


def _fixed(facts: FindingFacts, push: Approval) -> FindingState | None:
    """None if this head shows that the pushed fix does not hold."""
    fix = facts.fix_of(push)
    fixed = FindingState(
        facts=facts, outcome=Outcome.FIXED, stage=Stage.SETTLED, covers=fix.covered, proof=fix.proof, fix=fix, push=push
    )
    assert push.done_at
    read_at = facts.pull.read_at
    if not read_at or read_at < push.done_at:  # the head in hand is from before the push
        return replace(fixed, stage=Stage.RECHECK, need=TaskNeed(TaskKind.READ))
    if fix.proof:
        verdict = facts.verdict(fix.proof)
        if not verdict:
            return replace(fixed, stage=Stage.RECHECK, need=TaskNeed(TaskKind.PROVE, fix.proof.pk))
        return replace(fixed, verdict=verdict) if verdict.passes else None
    if push.commit == facts.pull.head:
        return fixed
    # A revert leaves the commit in the history, and a rebase takes it out. So the change itself is looked for.
    check = facts.check(fix)
    if not check:
        return replace(fixed, stage=Stage.RECHECK, need=TaskNeed(TaskKind.CHECK_FIX, fix.pk))
    return fixed if check.state == FixCheck.State.CONTAINED else None


def _lost(facts: FindingFacts, push: Approval) -> FindingState:
    fix = facts.fix_of(push)
    decision = facts.decision_about(fix.covered)
    is_put_aside = fix.proof is not None and bugs.is_put_aside(facts, fix.proof)
    if _has_newer_proof(facts, push) or (is_put_aside and facts.claims and not facts.proof):
        newer = rulings.found(facts, facts.proof)
        is_dismissive = newer.stage is Stage.SETTLED and newer.outcome is not Outcome.REPRODUCED
        if not is_dismissive or is_put_aside or not fix.proof:
            return rulings.heeding(decision, newer)
    if fix.proof:
        return rulings.heeding(decision, rulings.found(facts, fix.proof))
    if _can_be_offered_again(facts, fix):
        return rulings.heeding(decision, replace(rulings.found(facts, facts.proof), covers=fix.covered))
    why = f"The change of commit {push.commit[:7]} is no longer on the branch as it was pushed."
    unsure = FindingState(facts=facts, outcome=Outcome.UNSURE, stage=Stage.DECIDE, covers=fix.covered, why=why)
    return rulings.heeding(decision if _is_after(decision, push) else None, unsure)


def _can_be_offered_again(facts: FindingFacts, fix: Fix) -> bool:
    """It was cleanly taken out, and the ruling that asked for it is still the finding's."""
    check = facts.check(fix)
    still_applies = check is not None and check.state != FixCheck.State.UNSOUND
    return still_applies and bool(facts.claims) and fix.job.asked(AboutFinding).round == facts.finding.round


def _has_newer_proof(facts: FindingFacts, push: Approval) -> bool:
    assert push.done_at
    return facts.proof is not None and facts.proof.created_at > push.done_at


def _is_after(decision: Decision | None, push: Approval) -> bool:
    assert push.done_at
    return decision is not None and decision.at > push.done_at


def _joined(shown: FindingState, *by_precedence: FindingState) -> FindingState:
    return replace(shown, parts=by_precedence) if len(by_precedence) > 1 else shown
