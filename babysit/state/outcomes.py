"""Where a finding stands, and what it needs next. Derived from the facts each time; never stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from babysit.environments.models import Obstacle
from babysit.findings.models import Decision
from babysit.proofs.models import Fix, FixCheck, Proof, Verdict
from babysit.state.facts import Facts
from babysit.text import digest

OUTCOMES = (
    *("reproduced", "request", "unable", "unsure", "pending", "fixed"),
    *("already_fixed", "not_reproduced", "disagree", "skip", "deferred", "dismissed"),
)
Stage = Literal["investigate", "prove", "recheck", "fix", "drafted", "decide", "settled"]


@dataclass(frozen=True)
class JobNeed:
    role: str
    head: str
    finding: int | None = None
    about: Mapping[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return digest(self.role, self.head, self.finding, dict(self.about))


@dataclass(frozen=True)
class TaskNeed:
    kind: str
    subject: int = 0


@dataclass(frozen=True)
class Standing:
    outcome: str
    stage: Stage
    need: JobNeed | TaskNeed | None = None
    why: str = ""  # for a person who must decide
    proof: Proof | None = None
    verdict: Verdict | None = None
    fix: Fix | None = None
    check: FixCheck | None = None
    obstacle: Obstacle | None = None
    later: "Standing | None" = None  # for `fixed`: the ruling on what was claimed after the push

    @property
    def may_fix_anyway(self) -> bool:
        return not self.fix and self.outcome in ("unable", "unsure", "not_reproduced", "skip", "disagree")


def standing(facts: Facts) -> Standing:
    fix = facts.pushed_fix
    if not fix:
        return _unfixed(facts, facts.proof)
    delivered = _delivered(facts, fix)
    newer_proof = facts.proof and facts.proof.pk > (fix.proof_id or 0) and facts.proof.created_at > facts.pushed_at
    reopened = fix.job.about["round"] != facts.finding.round or newer_proof
    if not delivered:  # the fix was lost, or no longer works
        return _unfixed(facts, facts.proof if newer_proof or not fix.proof else fix.proof)
    if not reopened or delivered.need:
        return replace(delivered, outcome="pending") if reopened else delivered
    again = _unfixed(facts, facts.proof)
    nothing_new = again.stage == "settled" and again.outcome in ("skip", "already_fixed", "not_reproduced", "dismissed")
    return replace(delivered, later=again) if nothing_new else again


def _delivered(facts: Facts, fix: Fix) -> Standing | None:
    """`fixed`, unless this head shows that the pushed fix does not hold."""
    fixed = Standing("fixed", "settled", proof=fix.proof, fix=fix)
    if not facts.pull.read_at or facts.pull.read_at < facts.pushed_at:  # the head in hand is from before the push
        return replace(fixed, stage="recheck", need=TaskNeed("read"))
    if fix.proof:
        if not (verdict := facts.verdict(fix.proof)):
            return replace(fixed, stage="recheck", need=TaskNeed("prove", fix.proof.pk))
        return replace(fixed, verdict=verdict) if verdict.passes else None
    if facts.pushes[-1].commit in facts.pull.latest_head.commits:
        return fixed
    if not (check := facts.check(fix)):
        return replace(fixed, stage="recheck", need=TaskNeed("check_fix", fix.pk))
    return fixed if check.state == FixCheck.State.CONTAINED else None


def _unfixed(facts: Facts, proof: Proof | None) -> Standing:
    decision = facts.decision
    if decision and decision.kind != Decision.Kind.FIX:
        return Standing(decision.kind, "settled", proof=proof)
    now = _proven(facts, proof) if proof else _investigated(facts)
    if now.outcome == "reproduced":
        return _fixing(facts, now, proof)
    if now.outcome == "request" or (decision and now.may_fix_anyway):
        return _fixing(facts, now, None)
    return now


def _investigated(facts: Facts) -> Standing:
    investigation = facts.investigation
    if not investigation:
        return Standing("pending", "investigate", _job(facts, "investigate"))
    if investigation.verdict == "candidate":
        after = max((proof.pk for proof in facts.proofs if not proof.rejected), default=0)
        return Standing("pending", "prove", _job(facts, "prove", after=after))
    if investigation.verdict == "unsure":
        return Standing("unsure", "decide", why=investigation.reason or investigation.hypothesis)
    return Standing(investigation.verdict, "settled")


def _proven(facts: Facts, proof: Proof) -> Standing:
    if proof.unable:
        return Standing(
            "unable", "decide", why=proof.unable, proof=proof, verdict=facts.verdict(proof), obstacle=proof.obstacle
        )
    if not (verdict := facts.verdict(proof)):
        return Standing("pending", "recheck", TaskNeed("prove", proof.pk), proof=proof)
    if verdict.outcome == "unable":
        return Standing("unable", "decide", why=verdict.reason, proof=proof, verdict=verdict, obstacle=verdict.obstacle)
    return Standing(verdict.outcome, "settled", proof=proof, verdict=verdict)


def _fixing(facts: Facts, now: Standing, proof: Proof | None) -> Standing:
    now = replace(now, why="", obstacle=None)
    about: dict[str, Any] = {"proof": proof.pk, "files": proof.files, "path": proof.target} if proof else {}
    fix = next((fix for fix in reversed(facts.fixes) if _answers(fix, proof, facts.finding.round)), None)
    if not fix:
        return replace(now, stage="fix", need=_job(facts, "fix", **about))
    now, fault = replace(now, fix=fix), fix.sent_back
    if not fault and fix.proof and fix.proof != proof:
        if not (amended := facts.verdict(fix.proof)):
            return replace(now, stage="recheck", need=TaskNeed("prove", fix.proof.pk))
        fault = "" if amended.outcome == "reproduced" else "Its amended proof does not reproduce on this head."
    return drafted(now, fix, facts.check(fix), _job(facts, "fix", **about), fault)


def drafted(now: Standing, fix: Fix, check: FixCheck | None, job: JobNeed, fault: str) -> Standing:
    """Where a draft stands on this head. `job` is the one that would draft it again."""
    if not fault:
        if not check:
            return replace(now, stage="recheck", need=TaskNeed("check_fix", fix.pk))
        if check.state == FixCheck.State.SOUND:
            return replace(now, stage="drafted", check=check)
        if check.state == FixCheck.State.UNABLE:
            return replace(now, stage="decide", why=check.reason, obstacle=check.obstacle)
        if check.state == FixCheck.State.CONTAINED and not fix.proof:
            return replace(now, outcome="already_fixed", stage="settled", verdict=None)
        fault = check.reason
    return replace(now, stage="fix", need=replace(job, about={**job.about, "replaces": fix.pk, "because": fault}))


def _answers(fix: Fix, proof: Proof | None, round: int) -> bool:
    if not proof:
        return not fix.proof and fix.job.about["round"] == round
    return fix.proof is not None and proof.pk in (fix.proof.pk, fix.proof.amends_id)


def _job(facts: Facts, role: str, **about: Any) -> JobNeed:
    finding, hint = facts.finding, facts.hint(role)
    basics = {"round": finding.round, "path": finding.path, "hint": hint and hint.pk}
    return JobNeed(role, facts.pull.head, finding.pk, basics | about)
