"""A bug that was reproduced stays open until its proof passes or a person decides.

Nothing on GitHub closes it, and neither does a later investigation, or an agent's other proof.
"""

from dataclasses import replace
from datetime import datetime

from babysit.agents.questions import RoleName
from babysit.findings.models import Decision
from babysit.outcomes import Outcome
from babysit.proofs.models import Proof, Verdict
from babysit.state import rulings
from babysit.state.facts import FindingFacts, latest
from babysit.state.progress import FindingState, Stage

SHARED = (
    "A proof failed for this finding's claims together with those that were split off. "
    "Say on the finding's page which it is about."
)


def still_open(facts: FindingFacts) -> FindingState | None:
    """The ruling on the oldest such bug."""
    for proof in facts.proofs:
        if not _last_failed(facts, proof) or _is_amended(facts, proof) or _is_decided(facts, proof):
            continue
        successor = _successor(facts, proof)
        if successor and _telling(facts, successor):
            continue  # it is a bug of its own, if it failed
        ruling = _ruling(facts, successor or proof)
        if not _was_fixed_anyway(facts, ruling):
            return ruling
    return None


def is_put_aside(facts: FindingFacts, proof: Proof) -> bool:
    """Whether a person has replaced the proof, or asked for that."""
    return _successor(facts, proof) is not None or _asked_again_at(facts, proof) is not None


def _ruling(facts: FindingFacts, proof: Proof) -> FindingState:
    found = rulings.found(facts, proof)
    if found.need or facts.owns(proof.covered):
        decision = facts.decision_about(proof.covered)
        asks_for_a_fix = decision is not None and decision.kind == Decision.Kind.FIX
        if asks_for_a_fix and not _was_fixed_anyway(facts, found):
            return rulings.heeding(decision, found)
        return rulings.heeding(None, found)
    return replace(found, outcome=Outcome.UNSURE, stage=Stage.DECIDE, why=SHARED, proof=None, verdict=None)


def _telling(facts: FindingFacts, proof: Proof) -> list[Verdict]:
    """A run that says nothing has not passed."""
    return [each for each in facts.verdicts if each.proof_id == proof.pk and each.outcome != Outcome.UNABLE]


def _last_failed(facts: FindingFacts, proof: Proof) -> bool:
    last = latest(_telling(facts, proof))
    return bool(proof.covers) and last is not None and last.outcome == Outcome.REPRODUCED


def _is_amended(facts: FindingFacts, proof: Proof) -> bool:
    """An amendment comes with a draft, and takes the original's place once that is pushed."""
    pushed = [fix.proof for fix in map(facts.fix_of, facts.pushes) if fix.proof]
    if proof.amends_id:
        return proof not in pushed
    return any(other.amends_id == proof.pk for other in pushed)


def _successor(facts: FindingFacts, proof: Proof) -> Proof | None:
    """The proof that a person wrote in its place, or had an agent write."""
    asked_at = _asked_again_at(facts, proof)
    withdrawn = {claim.pk for claim in facts.withdrawn}
    claims = proof.covered - withdrawn or proof.covered
    later = [other for other in facts.proofs if other.pk > proof.pk and not other.rejected and not other.amends_id]
    wanted = [other for other in later if other.job_id is None or (asked_at and other.created_at > asked_at)]
    return latest(other for other in wanted if other.covered >= claims)


def _asked_again_at(facts: FindingFacts, proof: Proof) -> datetime | None:
    hints = [hint for hint in facts.hints if hint.role == RoleName.PROVE and hint.proof == proof.pk]
    return hints[0].at if hints else None


def _is_decided(facts: FindingFacts, proof: Proof) -> bool:
    """In any round: that a reviewer has spoken since does not take a person's word back."""
    decision = latest(each for each in facts.decisions if each.is_about(proof.covered))
    if not decision or decision.kind not in (Decision.Kind.DISMISS, Decision.Kind.DEFER):
        return False
    first_failure = next(each for each in _telling(facts, proof) if each.outcome == Outcome.REPRODUCED)
    is_about_all = decision.covers is None or proof.covered <= set(decision.covers)
    return is_about_all and decision.at > first_failure.at  # an earlier one was about a mere claim


def _was_fixed_anyway(facts: FindingFacts, ruling: FindingState) -> bool:
    """Its proof says nothing any more, and a person has had a fix pushed without it."""
    if ruling.outcome is not Outcome.UNABLE or not ruling.proof:
        return False
    since = [push for push in facts.mending if push.done_at and push.done_at > ruling.proof.created_at]
    return any(not fix.proof and fix.covered & ruling.proof.covered for fix in map(facts.fix_of, since))
