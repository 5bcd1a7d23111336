"""Where a finding stands, and what it needs next. Derived from the facts each time; never stored."""

from dataclasses import dataclass, replace

from babysit.agents.questions import AboutFinding, RoleName, ToFixFinding, ToInvestigate, ToProve
from babysit.findings.models import Assessment, Decision, Finding
from babysit.outcomes import Outcome
from babysit.proofs.models import Fix, FixCheck, Proof, Verdict
from babysit.state.facts import FindingFacts, latest
from babysit.state.needs import JobNeed, TaskKind, TaskNeed
from babysit.state.progress import Progress, Stage, with_draft

# A person may have these fixed without a proof.
NOT_SHOWN_TO_FAIL = (Outcome.UNABLE, Outcome.UNSURE, Outcome.NOT_REPRODUCED, Outcome.SKIP, Outcome.DISAGREE)
# Claimed after a fix was pushed, these leave the finding fixed.
NOTHING_NEW = (Outcome.SKIP, Outcome.ALREADY_FIXED, Outcome.NOT_REPRODUCED, Outcome.DISMISSED)


@dataclass(frozen=True, kw_only=True)
class FindingState(Progress):
    facts: FindingFacts
    outcome: Outcome
    proof: Proof | None = None
    verdict: Verdict | None = None
    later: "FindingState | None" = None  # for a fixed one: the ruling on what was claimed after the push

    @property
    def finding(self) -> Finding:
        return self.facts.finding

    @property
    def may_fix_anyway(self) -> bool:
        return not self.fix and self.outcome in NOT_SHOWN_TO_FAIL


def state_of(facts: FindingFacts) -> FindingState:
    fix = facts.pushed_fix
    if fix:
        return _after_push(facts, fix)
    return _unfixed(facts, facts.proof)


def _unfixed(facts: FindingFacts, proof: Proof | None) -> FindingState:
    """A person's decision comes first, then a proof, then the investigation."""
    decision = facts.decision
    if decision and decision.kind != Decision.Kind.FIX:
        return FindingState(facts=facts, outcome=Outcome(decision.kind), stage=Stage.SETTLED, proof=proof)
    now = _proven(facts, proof) if proof else _investigated(facts)
    if now.outcome is Outcome.REPRODUCED:
        return _fixing(now, proof)
    asked_to_fix_anyway = decision is not None and now.may_fix_anyway
    if now.outcome is Outcome.REQUEST or asked_to_fix_anyway:
        return _fixing(now, proof=None)
    return now


def _investigated(facts: FindingFacts) -> FindingState:
    finding = facts.finding
    investigation = facts.investigation
    if not investigation:
        question = ToInvestigate(round=finding.round, path=finding.path, hint=_hint(facts, RoleName.INVESTIGATE))
        return FindingState(facts=facts, outcome=Outcome.PENDING, stage=Stage.INVESTIGATE, need=_job(facts, question))
    outcome = Assessment(investigation.verdict).outcome
    if not outcome:
        return FindingState(facts=facts, outcome=Outcome.PENDING, stage=Stage.PROVE, need=_proving(facts))
    if outcome is Outcome.UNSURE:
        return FindingState(facts=facts, outcome=outcome, stage=Stage.DECIDE, why=investigation.explanation)
    return FindingState(facts=facts, outcome=outcome, stage=Stage.SETTLED)


def _proven(facts: FindingFacts, proof: Proof) -> FindingState:
    verdict = facts.verdict(proof)
    unable = FindingState(facts=facts, outcome=Outcome.UNABLE, stage=Stage.DECIDE, proof=proof, verdict=verdict)
    if proof.unable:
        return replace(unable, why=proof.unable, obstacle=proof.obstacle)
    if not verdict:
        return FindingState(facts=facts, outcome=Outcome.PENDING, stage=Stage.RECHECK, need=_run(proof), proof=proof)
    if verdict.outcome == Outcome.UNABLE:
        return replace(unable, why=verdict.reason, obstacle=verdict.obstacle)
    return FindingState(
        facts=facts, outcome=Outcome(verdict.outcome), stage=Stage.SETTLED, proof=proof, verdict=verdict
    )


def _fixing(now: FindingState, proof: Proof | None) -> FindingState:
    """`proof` is the one that the fix must pass. A request, or a fix that a person asked for anyway, has none."""
    facts = now.facts
    now = replace(now, why="", obstacle=None)
    drafting = _drafting(facts, proof)
    fix = latest(fix for fix in facts.fixes if _is_drafted_for(fix, proof, facts.finding.round))
    if not fix:
        return replace(now, stage=Stage.FIX, need=drafting)
    fault = fix.sent_back
    if not fault and fix.proof and fix.proof != proof:  # it came with an amended proof, which must fail here too
        amended = facts.verdict(fix.proof)
        if not amended:
            return replace(now, fix=fix, stage=Stage.RECHECK, need=_run(fix.proof))
        if amended.outcome != Outcome.REPRODUCED:
            fault = "Its amended proof does not reproduce on this head."
    now = with_draft(now, fix, facts.check(fix), fault, drafting)
    if now.stage is Stage.SETTLED:  # someone has made the same change
        return replace(now, outcome=Outcome.ALREADY_FIXED, verdict=None)
    return now


def _after_push(facts: FindingFacts, fix: Fix) -> FindingState:
    delivered = _delivered(facts, fix)
    has_newer_proof = _has_newer_proof(facts, fix)
    if not delivered:  # the fix was lost, or no longer works
        is_its_proof_the_latest = fix.proof is not None and not has_newer_proof
        return _unfixed(facts, fix.proof if is_its_proof_the_latest else facts.proof)
    is_reopened = _round_of(fix) != facts.finding.round or has_newer_proof
    if not is_reopened:
        return delivered
    if delivered.need:  # whether the old fix holds is learnt before the new claim is looked at
        return replace(delivered, outcome=Outcome.PENDING)
    again = _unfixed(facts, facts.proof)
    if again.stage is Stage.SETTLED and again.outcome in NOTHING_NEW:
        return replace(delivered, later=again)
    return again


def _delivered(facts: FindingFacts, fix: Fix) -> FindingState | None:
    """Fixed, unless this head shows that the pushed fix does not hold."""
    fixed = FindingState(facts=facts, outcome=Outcome.FIXED, stage=Stage.SETTLED, proof=fix.proof, fix=fix)
    read_at = facts.pull.read_at
    if not read_at or read_at < facts.pushed_at:  # the head in hand is from before the push
        return replace(fixed, stage=Stage.RECHECK, need=TaskNeed(TaskKind.READ))
    if fix.proof:
        verdict = facts.verdict(fix.proof)
        if not verdict:
            return replace(fixed, stage=Stage.RECHECK, need=_run(fix.proof))
        return replace(fixed, verdict=verdict) if verdict.passes else None
    if facts.pushes[-1].commit in facts.pull.latest_head.commits:
        return fixed
    # A rebase gives the commit another id, so the change itself is looked for.
    check = facts.check(fix)
    if not check:
        return replace(fixed, stage=Stage.RECHECK, need=TaskNeed(TaskKind.CHECK_FIX, fix.pk))
    return fixed if check.state == FixCheck.State.CONTAINED else None


def _has_newer_proof(facts: FindingFacts, fix: Fix) -> bool:
    proof = facts.proof
    if not proof or proof.created_at <= facts.pushed_at:
        return False
    return fix.proof_id is None or proof.pk > fix.proof_id


def _is_drafted_for(fix: Fix, proof: Proof | None, round: int) -> bool:
    if not proof:
        return not fix.proof and _round_of(fix) == round
    return fix.proof is not None and proof.pk in (fix.proof.pk, fix.proof.amends_id)


def _round_of(fix: Fix) -> int:
    return fix.job.asked(ToFixFinding).round


def _proving(facts: FindingFacts) -> JobNeed:
    finding = facts.finding
    after = max((proof.pk for proof in facts.proofs if not proof.rejected), default=0)
    return _job(facts, ToProve(round=finding.round, path=finding.path, hint=_hint(facts, RoleName.PROVE), after=after))


def _drafting(facts: FindingFacts, proof: Proof | None) -> JobNeed:
    question = ToFixFinding(round=facts.finding.round, path=facts.finding.path, hint=_hint(facts, RoleName.FIX))
    if proof:
        question = replace(question, proof=proof.pk, files=proof.files, path=proof.target)
    return _job(facts, question)


def _job(facts: FindingFacts, question: AboutFinding) -> JobNeed:
    return JobNeed(question, facts.pull.head, facts.finding.pk)


def _hint(facts: FindingFacts, role: RoleName) -> int | None:
    hint = facts.hint(role)
    return hint.pk if hint else None


def _run(proof: Proof) -> TaskNeed:
    return TaskNeed(TaskKind.PROVE, proof.pk)
