"""Everything that follows from one pull request's facts. It makes no query: `loading` has made them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from babysit.github import attempts
from babysit.github.values import Check
from babysit.outcomes import Outcome
from babysit.pulls.models import Pull
from babysit.readiness import reviewers, reviews
from babysit.readiness.judging import HeadReview
from babysit.scope import plan, schedule, table
from babysit.scope.actions import MergeBase
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval
from babysit.scope.schedule import Schedule
from babysit.scope.table import Table
from babysit.state import answers, asides, conflicts, failures, planning, pull_jobs, urgency
from babysit.state.conflicts import Conflict
from babysit.state.facts import FindingFacts, PullFacts
from babysit.state.failures import Failure
from babysit.state.findings import state_of
from babysit.state.needs import JobNeed, Need
from babysit.state.progress import FindingState, Stage, with_job


@dataclass(frozen=True, kw_only=True)
class Overview:
    facts: PullFacts
    findings: Sequence[FindingState] = ()
    failures: Sequence[Failure] = ()
    conflict: Conflict | None = None
    reviews: Sequence[HeadReview] = ()
    review_checks: Sequence[Check] = ()  # those of review bots, which are no CI
    brake: str = ""  # why work stops for a person
    table: Table = field(default_factory=Table)
    resolvable: frozenset[str] = frozenset()  # threads
    schedule: Schedule = field(default_factory=Schedule)
    reviewing: Sequence[JobNeed] = ()  # what is left of Babysit's own review
    needs: Sequence[Need] = ()  # the jobs and runs that findings, failures and reviewers wait for
    held: Sequence[JobNeed] = ()  # jobs that the group job may replace, which are opened only on request

    @property
    def pull(self) -> Pull:
        return self.facts.pull

    @property
    def ledger(self) -> Ledger:
        return self.facts.ledger

    @property
    def counts(self) -> list[tuple[Outcome, int]]:
        counted = Counter(state.outcome for state in self.findings if state.stage is not Stage.GROUP)
        return [(outcome, counted[outcome]) for outcome in Outcome if counted[outcome]]

    @property
    def awaiting_recheck(self) -> list[Approval]:
        """Out of the table for now, yet sent with no further word if the check changes nothing."""
        findings = _rechecking(self.findings)
        resolution = self.conflict.to_check if self.conflict else None

        def is_rechecked(approval: Approval) -> bool:
            if isinstance(approval.terms, MergeBase):
                return resolution is not None and resolution.pk == approval.terms.resolution
            return not findings.isdisjoint(approval.findings)

        return list(filter(is_rechecked, self.table.unlisted))

    def finding(self, pk: int) -> FindingState | None:
        """None once it has no claims left."""
        return next((state for state in self.findings if state.finding.pk == pk), None)

    def follow_up_of(self, state: FindingState) -> str:
        """The address of its issue, if it has one."""
        issues = self.ledger.issues
        claims = (*state.facts.claims, *state.facts.withdrawn)
        return next((issues[claim.pk].url for claim in claims if claim.pk in issues), "")

    def holds(self, need: JobNeed) -> bool:
        return need.key in self._held_keys

    def rank(self, need: JobNeed) -> int:
        return urgency.rank(need, self._facts_by_finding.get(need.finding))

    @cached_property
    def _held_keys(self) -> set[str]:
        return {need.key for need in self.held}

    @cached_property
    def _facts_by_finding(self) -> dict[int | None, FindingFacts]:
        return {facts.finding.pk: facts for facts in self.facts.findings}


def derive(facts: PullFacts) -> Overview:
    pull = facts.pull
    if not pull.head:
        return Overview(facts=facts)
    snapshot = pull.snapshot
    findings = [with_job(state, facts.jobs) for state in map(state_of, facts.findings) if state]
    grouping = pull_jobs.grouping(facts, findings)
    findings = [_with_grouping(state, grouping, facts) for state in findings]
    claimed = [state for state in findings if state.stage is not Stage.GROUP]
    held = pull_jobs.held_by_grouping(findings) if grouping else []

    listed = pull.repository.listed_reviewers
    declared = facts.declared_bots
    on_head = reviews.derive(
        snapshot, pull.latest_head, facts.judgments, listed=listed, declared=declared, now=facts.now
    )
    review_checks = reviewers.review_checks(snapshot, [*declared, *listed])
    ci_checks = [check for check in attempts.newest_checks(snapshot) if check not in review_checks]
    failed = [with_job(failure, facts.jobs) for failure in failures.of(facts, ci_checks)]

    conflict = conflicts.of(facts)
    merge = conflict.merge.pk if conflict and conflict.merge else None

    brake = planning.why_braked(facts, findings)
    circumstances = planning.circumstances_of(facts, braked=bool(brake))
    to_say = [answer for state in claimed for answer in answers.of(state, facts.peoples_threads)]
    actions = planning.actions(facts, circumstances, findings, to_say, failed, on_head, conflict)
    rechecking = _rechecking(findings)
    scope = table.lay_out(actions, facts.ledger.approvals, snapshot, rechecking, circumstances.manner)
    may_hold_an_objection = pull_jobs.unsorted_threads(findings) | asides.unseen(facts)
    resolvable = frozenset(plan.resolvable(to_say, circumstances) - may_hold_an_objection)

    needs = (grouping, conflict.need if conflict else None, *_needs(facts, claimed, failed, on_head))
    return Overview(
        facts=facts,
        findings=findings,
        failures=failed,
        conflict=conflict,
        reviews=on_head,
        review_checks=review_checks,
        brake=brake,
        table=scope,
        resolvable=resolvable,
        schedule=schedule.draw_up(
            scope, facts.ledger, snapshot, resolvable=resolvable, rechecking=rechecking, merge=merge
        ),
        reviewing=pull_jobs.reviewing(facts),
        needs=[need for need in needs if need and need not in held],
        held=held,
    )


def _rechecking(findings: Sequence[FindingState]) -> set[int]:
    return {state.finding.pk for state in findings if state.stage is Stage.RECHECK}


def _with_grouping(state: FindingState, grouping: JobNeed | None, facts: PullFacts) -> FindingState:
    return with_job(replace(state, need=grouping), facts.jobs) if state.stage is Stage.GROUP else state


def _needs(
    facts: PullFacts, findings: Sequence[FindingState], failed: Sequence[Failure], on_head: Sequence[HeadReview]
) -> Iterator[Need | None]:
    yield from pull_jobs.reviewing(facts)
    yield from pull_jobs.setting_up(facts)
    yield from (state.need for state in findings)
    yield from (failure.need for failure in failed)
    yield from (pull_jobs.judging(facts, review) for review in on_head)
