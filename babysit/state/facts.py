"""All that is recorded of one pull request, at one moment. Reading these values makes no query."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.checks.models import Diagnosis, JobLog
from babysit.environments.models import Obstacle, Tryout
from babysit.findings.models import Claim, Comment, Decision, Finding, Hint, Investigation, Review
from babysit.merges.models import Guidance, Merge, Resolution
from babysit.proofs.models import Fix, FixCheck, Proof, Trace, Verdict
from babysit.pulls.models import Head, Pull
from babysit.readiness.models import Judgment
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval, Release

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class FindingFacts:
    """Each list is oldest first, and spans all rounds and heads."""

    finding: Finding
    pull: Pull
    claims: Sequence[Claim] = ()  # the live ones
    withdrawn: Sequence[Claim] = ()  # retired, or set aside
    investigations: Sequence[Investigation] = ()
    decisions: Sequence[Decision] = ()
    hints: Sequence[Hint] = ()
    proofs: Sequence[Proof] = ()
    verdicts: Sequence[Verdict] = ()
    traces: Sequence[Trace] = ()
    dropped_below: Collection[int] = ()  # lower layers' findings that took a bug up, and that nobody is fixing
    fixes: Sequence[Fix] = ()
    checks: Sequence[FixCheck] = ()
    pushes: Sequence[Approval] = ()

    @property
    def investigation(self) -> Investigation | None:
        return latest(each for each in self.investigations if each.round == self.finding.round)

    @property
    def decision(self) -> Decision | None:
        last = latest(each for each in self.decisions if each.round == self.finding.round)
        if last and last.kind == Decision.Kind.UNDO:
            return None
        return last

    @property
    def proof(self) -> Proof | None:
        """The latest that covers every live claim, unless a person has asked for another or its obstacle has gone."""
        offered = [each for each in self.proofs if not each.rejected and not each.amends_id and self.owns(each.covered)]
        proof = latest(each for each in offered if all(claim.is_among(each.covered) for claim in self.claims))
        if not proof or is_cleared(proof.obstacle):
            return None
        if any(hint.at > proof.created_at for hint in self.hints if hint.role != RoleName.FIX):
            return None
        return proof

    @cached_property
    def mending(self) -> list[Approval]:
        """The pushes that are the latest for some claim, oldest first."""
        found: list[Approval] = []
        mended: set[int] = set()
        for push in reversed(self.pushes):
            covered = self.fix_of(push).covered
            if self.owns(covered) and not covered <= mended:
                found.insert(0, push)
                mended |= covered
        return found

    @property
    def private_words(self) -> list[str]:
        """What agents are told, and was not written for GitHub."""
        return [text for text in (self.pull.constraints, *(hint.text for hint in self.hints)) if text]

    def owns(self, covered: frozenset[int]) -> bool:
        """Evidence that also covers another finding's claims counts for neither."""
        return bool(covered) and covered <= {claim.pk for claim in (*self.claims, *self.withdrawn)}

    def fix_of(self, push: Approval) -> Fix:
        return next(fix for fix in self.fixes if fix.pk == push.fix_id)

    def decision_about(self, covered: frozenset[int]) -> Decision | None:
        """Not one that was about other claims, made while these were fixed."""
        decision = self.decision
        return decision if decision and decision.is_about(covered) else None

    def hint(self, role: RoleName) -> Hint | None:
        return latest(hint for hint in self.hints if hint.role == role)

    def verdict(self, proof: Proof) -> Verdict | None:
        """On this head."""
        its_own = [each for each in self.verdicts if each.proof_id == proof.pk and each.head == self.pull.head]
        return latest(verdict for verdict in its_own if not is_cleared(verdict.obstacle))

    def trace(self, proof: Proof) -> Trace | None:
        return latest(trace for trace in self.traces if trace.proof_id == proof.pk)

    def check(self, fix: Fix) -> FixCheck | None:
        return current_check(self.checks, fix, self.pull.head)


@dataclass(frozen=True, order=True)
class Trouble:
    """Why a task failed."""

    error: str
    stuck: bool  # it is not tried again until a person acts
    needs_a_person: bool = False  # though it is tried again now and then


@dataclass(frozen=True, kw_only=True)
class PullFacts:
    """Until a pull request has been read it has no `head`, and only the fields of the first group are filled."""

    pull: Pull  # with its repository, snapshot and latest head
    now: datetime
    all_paused: bool = False
    has_agent: bool = False  # for every role
    roles_with_agent: Collection[str] = ()
    declared_bots: Sequence[str] = ()
    signer: str = ""  # who the team's signing key belongs to, if there is one
    signing_fault: str = ""
    troubles: Sequence[Trouble] = ()

    findings: Sequence[FindingFacts] = ()
    jobs: Mapping[str, Job] = field(default_factory=dict)  # by key; none that was withdrawn
    ledger: Ledger = field(default_factory=Ledger)
    peoples_threads: Collection[str] = ()  # those that no known bot opened, or where a comment is held
    held_in_doubt: Sequence[Comment] = ()  # held, though GitHub has not said that the author is an outsider
    judgments: Sequence[Judgment] = ()
    waived: Collection[str] = ()
    own_review: Review | None = None
    tryouts: Sequence[Tryout] = ()  # those that have yet to run, or call for a recipe
    recipe_proposed: bool = False  # known only where a finding met an obstacle

    # For the checks that failed on this head.
    job_logs: Sequence[JobLog] = ()
    diagnoses: Sequence[Diagnosis] = ()
    fixes: Sequence[Fix] = ()
    checks: Sequence[FixCheck] = ()

    # While the branch conflicts with its base.
    resolutions: Sequence[Resolution] = ()
    merges: Sequence[Merge] = ()  # for this head and base
    guidance: Sequence[Guidance] = ()

    # For the brake, once Babysit has pushed.
    release: Release | None = None
    head_before_pushes: Head | None = None

    @property
    def paused(self) -> bool:
        return self.pull.paused or self.all_paused

    def is_attended(self, job: Job | None, role: str) -> bool:
        """Whether a job, which may not be open yet, will get done without anyone's help."""
        is_claimed = job is not None and job.is_claimed_at(self.now)
        return self.has_agent or role in self.roles_with_agent or is_claimed


def current_check(checks: Iterable[FixCheck], fix: Fix, head: str) -> FixCheck | None:
    its_own = [check for check in checks if check.fix_id == fix.pk and check.head == head]
    return latest(check for check in its_own if not is_cleared(check.obstacle))


def is_cleared(obstacle: Obstacle | None) -> bool:
    """What met an obstacle stops counting once that is cleared, and so is done again."""
    return obstacle is not None and obstacle.is_cleared


def latest(rows: Iterable[T]) -> T | None:
    return next(reversed(list(rows)), None)
