"""A bug that was reproduced stays open until its proof passes or a person decides.

Nothing on GitHub closes it, and neither does a later investigation, or an agent's other proof.
"""

from dataclasses import replace

from babysit.agents.questions import RoleName
from babysit.findings.models import Decision
from babysit.outcomes import Outcome
from babysit.proofs.models import Proof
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
        if _last_failed(facts, proof) and not _is_replaced(facts, proof) and not _is_decided(facts, proof):
            return _ruling(facts, proof)
    return None


def _ruling(facts: FindingFacts, proof: Proof) -> FindingState:
    found = rulings.found(facts, proof)
    if found.need or facts.owns(proof.covered):
        decision = facts.decision_about(proof.covered)
        asks_for_a_fix = decision is not None and decision.kind == Decision.Kind.FIX
        return rulings.heeding(decision if asks_for_a_fix else None, found)
    return replace(found, outcome=Outcome.UNSURE, stage=Stage.DECIDE, why=SHARED, proof=None, verdict=None)


def _last_failed(facts: FindingFacts, proof: Proof) -> bool:
    """A run that says nothing has not passed."""
    telling = latest(each for each in facts.verdicts if each.proof_id == proof.pk and each.outcome != Outcome.UNABLE)
    return bool(proof.covers) and telling is not None and telling.outcome == Outcome.REPRODUCED


def _is_replaced(facts: FindingFacts, proof: Proof) -> bool:
    pushed = [fix.proof for fix in map(facts.fix_of, facts.pushes) if fix.proof]
    if proof.amends_id and proof not in pushed:  # it came with a draft, and counts once that is pushed
        return True
    if any(other.amends_id == proof.pk for other in pushed):
        return True
    hint = facts.hint(RoleName.PROVE)
    if hint and hint.at > proof.created_at:  # a person found fault with it
        return True
    by_people = [other for other in facts.proofs if other.pk > proof.pk and other.job_id is None]
    return any(other.covered >= proof.covered for other in by_people)


def _is_decided(facts: FindingFacts, proof: Proof) -> bool:
    """In any round: that a reviewer has spoken since does not take a person's word back."""
    decision = latest(each for each in facts.decisions if each.is_about(proof.covered))
    if not decision or decision.kind not in (Decision.Kind.DISMISS, Decision.Kind.DEFER):
        return False
    failures = [each for each in facts.verdicts if each.proof_id == proof.pk and each.outcome == Outcome.REPRODUCED]
    return decision.at > failures[0].at  # one made before the bug was seen was about a mere claim
