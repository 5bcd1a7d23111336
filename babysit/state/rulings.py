"""The way of a claim that is not fixed yet: investigation, proof, a person's decision, and the draft of a fix."""

from dataclasses import replace

from babysit.agents.questions import AboutFinding, RoleName, ToFixFinding, ToInvestigate, ToProve
from babysit.findings.models import Assessment, Decision, Investigation
from babysit.outcomes import Outcome
from babysit.proofs import tracing
from babysit.proofs.models import Fix, Proof
from babysit.proofs.observing import Says
from babysit.state.facts import FindingFacts, latest
from babysit.state.needs import JobNeed, TaskKind, TaskNeed
from babysit.state.progress import CHANGED_WITHOUT_PROOF, FindingState, Stage, with_draft

ANSWERED_FROM_THE_CODE = (Outcome.SKIP, Outcome.DISAGREE)  # no run or draft would notice that it has changed


def found(facts: FindingFacts, proof: Proof | None) -> FindingState:
    """What a proof shows or, without one, the investigation of this round."""
    if proof:
        return replace(_proven(facts, proof), covers=proof.covered)
    return _investigated(facts)


def heeding(decision: Decision | None, now: FindingState) -> FindingState:
    """A person's decision comes before what was found. Whatever calls for a change goes on to its fix."""
    now = replace(now, decision=decision)
    if decision and decision.kind != Decision.Kind.FIX:
        decided = FindingState(facts=now.facts, outcome=Outcome(decision.kind), stage=Stage.SETTLED, decision=decision)
        return replace(decided, covers=now.covers, proof=now.proof)
    if now.outcome is Outcome.REPRODUCED:
        return _from_below(now) or _fixing(now, now.proof)
    asked_to_fix_anyway = decision is not None and now.may_fix_anyway
    if now.outcome in CHANGED_WITHOUT_PROOF or asked_to_fix_anyway:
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
    if outcome in ANSWERED_FROM_THE_CODE and _may_be_outdated(investigation, facts):
        need = TaskNeed(TaskKind.CHECK_CITATIONS)
        return FindingState(facts=facts, outcome=Outcome.PENDING, stage=Stage.RECHECK, need=need)
    return FindingState(facts=facts, outcome=outcome, stage=Stage.SETTLED)


def _may_be_outdated(investigation: Investigation, facts: FindingFacts) -> bool:
    if facts.decision:  # it has taken the investigation's place, and a new round would drop it
        return False
    pull = facts.pull
    return pull.watching and bool(investigation.citations) and investigation.checked_on != pull.head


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


def _from_below(now: FindingState) -> FindingState | None:
    """None for a bug that is to be fixed on this branch."""
    assert now.proof and now.verdict
    facts = now.facts
    snapshot = facts.pull.snapshot
    trace = now.trace
    may_be_a_layers = bool(snapshot.stack.below) and now.verdict.on_base == Says.FAILS and not now.proof.fault
    is_begun_here = now.decision is not None or any(_is_drafted_for(fix, now, now.proof) for fix in facts.fixes)
    if is_begun_here or not (now.is_taken_up or may_be_a_layers):
        return None
    if not trace or trace.basis != tracing.basis(snapshot):
        return replace(now, stage=Stage.RECHECK, need=TaskNeed(TaskKind.TRACE, now.proof.pk))
    return replace(now, stage=Stage.BELOW) if now.is_taken_up else None


def _fixing(now: FindingState, proof: Proof | None) -> FindingState:
    """`proof` is the one that the fix must pass. Only a reproduced finding has one."""
    facts = now.facts
    now = replace(now, why="", obstacle=None)
    drafting = _drafting(now, proof)
    fix = latest(fix for fix in facts.fixes if _is_drafted_for(fix, now, proof))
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


def _is_drafted_for(fix: Fix, now: FindingState, proof: Proof | None) -> bool:
    if proof:
        return fix.proof is not None and proof.pk in (fix.proof.pk, fix.proof.amends_id)
    is_of_this_round = fix.job.asked(AboutFinding).round == now.finding.round
    is_for_these_claims = now.covers is None or fix.covered >= now.covers or not now.facts.pushes
    return not fix.proof and is_of_this_round and is_for_these_claims


def _proving(facts: FindingFacts) -> JobNeed:
    finding = facts.finding
    after = max((proof.pk for proof in facts.proofs if not proof.rejected), default=0)
    return _job(facts, ToProve(round=finding.round, path=finding.path, hint=_hint(facts, RoleName.PROVE), after=after))


def _drafting(now: FindingState, proof: Proof | None) -> JobNeed:
    facts = now.facts
    question = ToFixFinding(round=facts.finding.round, path=facts.finding.path, hint=_hint(facts, RoleName.FIX))
    if proof:
        question = replace(question, proof=proof.pk, files=proof.files, path=proof.target)
    elif facts.pushes and now.covers:  # the other claims have a fix already
        question = replace(question, covers=sorted(now.covers))
    return _job(facts, question)


def _job(facts: FindingFacts, question: AboutFinding) -> JobNeed:
    return JobNeed(question, facts.pull.head, facts.finding.pk)


def _hint(facts: FindingFacts, role: RoleName) -> int | None:
    hint = facts.hint(role)
    return hint.pk if hint else None


def _run(proof: Proof) -> TaskNeed:
    return TaskNeed(TaskKind.PROVE, proof.pk)
