"""How far the work on a finding or a failed check has come. From the draft of a fix on, both go the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar, assert_never

from babysit.agents.models import Job
from babysit.agents.questions import AboutFinding, ForDraft
from babysit.environments.models import Obstacle
from babysit.findings.models import Assessment, Claim, Decision, Finding, Investigation
from babysit.outcomes import Outcome
from babysit.proofs.models import Fix, FixCheck, Proof, Trace, Verdict
from babysit.scope.models import Approval
from babysit.state.facts import FindingFacts, latest
from babysit.state.needs import JobNeed, Need, TaskKind, TaskNeed

CHANGED_WITHOUT_PROOF = (Outcome.CONFIRMED, Outcome.REQUEST)
# A person may have these fixed without a proof.
NOT_SHOWN_TO_FAIL = (Outcome.UNABLE, Outcome.UNSURE, Outcome.NOT_REPRODUCED, Outcome.SKIP, Outcome.DISAGREE)


class Stage(StrEnum):
    GROUP = "group"  # its claim is whole
    INVESTIGATE = "investigate"
    PROVE = "prove"
    RECHECK = "recheck"  # the engine runs its proof or its fix on this head
    BELOW = "below"  # a lower layer of the stack has taken it up
    FIX = "fix"
    DRAFTED = "drafted"
    DECIDE = "decide"
    SETTLED = "settled"


@dataclass(frozen=True, kw_only=True)
class Progress:
    stage: Stage
    need: Need | None = None
    job: Job | None = None  # the one that meets the need, once it is open
    why: str = ""  # for a person who must decide
    fix: Fix | None = None
    check: FixCheck | None = None
    obstacle: Obstacle | None = None


@dataclass(frozen=True, kw_only=True)
class FindingState(Progress):
    """A ruling on a finding's claims."""

    facts: FindingFacts
    outcome: Outcome
    covers: frozenset[int] | None = None  # the claims that it speaks for; None for all
    proof: Proof | None = None
    verdict: Verdict | None = None
    decision: Decision | None = None
    push: Approval | None = None  # for a fixed one
    parts: tuple["FindingState", ...] = ()  # where its claims have different rulings: those, by precedence

    @property
    def finding(self) -> Finding:
        return self.facts.finding

    @property
    def rulings(self) -> tuple["FindingState", ...]:
        return self.parts or (self,)

    @property
    def may_fix_anyway(self) -> bool:
        return not self.fix and self.outcome in NOT_SHOWN_TO_FAIL

    @property
    def trace(self) -> Trace | None:
        return self.facts.trace(self.proof) if self.proof else None

    @property
    def is_taken_up(self) -> bool:
        """By a lower layer, which has fixed it or still may."""
        trace = self.trace
        if not trace or not trace.taken_up_as_id:
            return False
        return bool(trace.passes_on) or trace.taken_up_as_id not in self.facts.dropped_below

    @property
    def awaits_its_base(self) -> bool:
        """It is fixed in a lower layer, and this branch has yet to take that in."""
        return self.stage is Stage.BELOW and self.trace is not None and bool(self.trace.passes_on)

    @property
    def basis(self) -> Investigation | None:
        """For a fix that has no proof, the investigation of the round in which it was drafted."""
        fix = self.fix
        if not fix or fix.proof_id or fix.job.finding != self.finding.pk:  # the last came with a merge or a split
            return None
        drafted_in = fix.job.asked(AboutFinding).round
        return latest(each for each in self.facts.investigations if each.round == drafted_in)

    @property
    def is_confirmed(self) -> bool:
        """Whether its fix rests on what was read."""
        return self.basis is not None and self.basis.verdict == Assessment.CONFIRMED

    @property
    def what_to_try(self) -> str:
        return self.proof.what_to_try if self.proof and self.outcome is Outcome.UNABLE else ""

    def is_about(self, claim: Claim) -> bool:
        return self.covers is None or claim.is_among(self.covers)

    def ruling_on(self, claim: Claim) -> "FindingState | None":
        """None while it waits for its turn behind a bug that is about other claims."""
        return next((ruling for ruling in self.rulings if ruling.is_about(claim)), None)

    def outcome_of(self, claim: Claim) -> Outcome:
        ruling = self.ruling_on(claim)
        return ruling.outcome if ruling else Outcome.PENDING


P = TypeVar("P", bound=Progress)


def with_draft(now: P, fix: Fix, check: FixCheck | None, fault: str, drafting: JobNeed) -> P:
    """Where a draft stands on this head. `fault` is what is known against it, and `drafting` the job that made it."""
    now = replace(now, fix=fix)
    if fault:
        return _redraft(now, fix, fault, drafting)
    if not check:
        return replace(now, stage=Stage.RECHECK, need=TaskNeed(TaskKind.CHECK_FIX, fix.pk))
    state = FixCheck.State(check.state)
    match state:
        case FixCheck.State.SOUND:
            return replace(now, stage=Stage.DRAFTED, check=check)
        case FixCheck.State.UNABLE:
            return replace(now, stage=Stage.DECIDE, why=check.reason, obstacle=check.obstacle)
        case FixCheck.State.CONTAINED if not fix.proof:
            return replace(now, stage=Stage.SETTLED)
        case FixCheck.State.CONTAINED | FixCheck.State.UNSOUND:  # its proof still fails, or it no longer works
            return _redraft(now, fix, check.reason, drafting)
        case _:
            assert_never(state)


def with_job(now: P, jobs: Mapping[str, Job]) -> P:
    """What was given up is not asked again; it goes to a person."""
    job = jobs.get(now.need.key) if isinstance(now.need, JobNeed) else None
    if not job:
        return now
    if job.end == Job.End.GAVE_UP:
        return replace(now, job=job, stage=Stage.DECIDE, need=None, why=f"The {job.role} job was given up. {job.note}")
    return replace(now, job=job)


def _redraft(now: P, fix: Fix, fault: str, drafting: JobNeed) -> P:
    assert isinstance(drafting.question, ForDraft)
    question = replace(drafting.question, replaces=fix.pk, because=fault)
    return replace(now, stage=Stage.FIX, need=replace(drafting, question=question))
