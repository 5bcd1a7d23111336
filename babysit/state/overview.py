"""Everything that follows from one pull request's facts, at one moment. It reads only the database."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from babysit.agents import choice
from babysit.agents.models import Job
from babysit.environments import proposals
from babysit.findings.models import Finding
from babysit.github.values import Check
from babysit.pulls.models import Pull, Site
from babysit.readiness import reviewers, reviews
from babysit.readiness.judging import HeadReview
from babysit.scope import brake, plan
from babysit.scope.table import Ledger, Table
from babysit.scope.values import Setting
from babysit.state import entries, facts, failures, outcomes, planning
from babysit.state.facts import Facts
from babysit.state.failures import Failure
from babysit.state.outcomes import JobNeed, Standing


@dataclass(frozen=True)
class Item:
    """A finding, with where it stands and the job that it waits for."""

    facts: Facts
    standing: Standing
    job: Job | None = None

    @property
    def finding(self) -> Finding:
        return self.facts.finding


@dataclass(frozen=True)
class Overview:
    pull: Pull

    @cached_property
    def site(self) -> Site:
        return Site.load()

    @property
    def paused(self) -> bool:
        return self.pull.paused or self.site.paused

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.of(self.pull)

    @cached_property
    def jobs(self) -> dict[str, Job]:
        return {job.key: job for job in self.pull.jobs.exclude(end=Job.End.WITHDRAWN).defer("brief", "edits")}

    @cached_property
    def items(self) -> list[Item]:
        every = facts.load(self.pull, self.ledger.pushed) if self.pull.head else []
        return [Item(each, *self.with_job(outcomes.standing(each))) for each in every]

    @cached_property
    def review_checks(self) -> list[Check]:
        """Those of review bots, which are no CI."""
        heard = [*self.site.known_bots.split(), *self.pull.repository.listed_reviewers]
        return [check for check in self.pull.snapshot.checks if reviewers.is_review_check(check, heard)]

    @cached_property
    def reviews(self) -> list[HeadReview]:
        return reviews.on_head(self.pull, self.site.known_bots.split()) if self.pull.head else []

    @cached_property
    def waived(self) -> set[str]:
        return set(self.pull.waivers.values_list("key", flat=True))

    def judging(self, review: HeadReview) -> JobNeed | None:
        """The job that would say whether this reviewer has finished, while that is in question."""
        who = review.reviewer
        need = JobNeed("judge", self.pull.head, about={"reviewer": who.key, "evidence": who.evidence})
        given_up = need.key in self.jobs and self.jobs[need.key].end == Job.End.GAVE_UP
        asked = review.needs_judging and not given_up and review.waiver(self.pull.head) not in self.waived
        return need if asked else None

    @cached_property
    def failures(self) -> list[Failure]:
        ci = [check for check in self.pull.snapshot.checks if check not in self.review_checks] if self.pull.head else []
        return [replace(each, standing=self.with_job(each.standing)[0]) for each in failures.of(self.pull, ci)]

    @property
    def counts(self) -> list[tuple[str, int]]:
        counted = Counter(item.standing.outcome for item in self.items)
        return [(outcome, counted[outcome]) for outcome in outcomes.OUTCOMES if counted[outcome]]

    def is_attended(self, job: Job | None) -> bool:
        """Whether a job will get done without anyone's help."""
        return bool(choice.chosen(self.site) or (job and job.is_claimed))

    def with_job(self, standing: Standing) -> tuple[Standing, Job | None]:
        """What was given up is not asked again; it goes to a person."""
        job = self.jobs.get(standing.need.key) if isinstance(standing.need, JobNeed) else None
        if job and job.end == Job.End.GAVE_UP:
            return replace(standing, stage="decide", need=None, why=f"The {job.role} job was given up. {job.note}"), job
        return standing, job

    @cached_property
    def brake(self) -> str:
        """Why work stops for a person, or nothing."""
        release = self.pull.releases.last()
        pushes = [d for d in self.ledger.deliveries if d.pushed_at and (not release or d.pushed_at > release.at)]
        first = self.pull.heads.filter(sha=pushes[0].head).first() if pushes and not release else None
        own = {approval.commit for approval in self.ledger.pushed}
        return brake.reason(
            passes=len(pushes),
            size_then=release.size if release else brake.size(first.changes) if first else 0,
            size_now=brake.size(self.pull.latest_head.changes),
            undoing=any(item.standing.check and own.intersection(item.standing.check.undoes) for item in self.items),
        )

    @cached_property
    def setting(self) -> Setting:
        return Setting(
            changed=frozenset(self.pull.latest_head.paths),
            protected=tuple(filter(None, map(str.strip, self.pull.protected_paths.splitlines()))),
            own_commits=frozenset(approval.commit for approval in self.ledger.pushed),
            can_push=self.pull.snapshot.can_push and self.pull.snapshot.head_repository is not None,
            braked=bool(self.brake),
            answered=self.ledger.answered,
            replies_in=self.ledger.replies_in,
        )

    @cached_property
    def table(self) -> Table:
        peoples = set(self.pull.comments.filter(place="thread", bot="").values_list("thread", flat=True))
        listed = [entry for item in self.items for entry in entries.of(item.facts, item.standing, peoples)]
        actions = planning.actions(self.pull.snapshot, listed, self.failures, self.reviews, self.setting, self.ledger)
        rechecking = {item.finding.pk for item in self.items if item.standing.stage == "recheck"}
        return Table(self.pull, self.ledger, actions, plan.resolvable(listed, self.setting), rechecking)

    @cached_property
    def needs(self) -> list[JobNeed | outcomes.TaskNeed]:
        """The jobs and runs that the findings wait for."""
        standings = [*(item.standing for item in self.items), *(failure.standing for failure in self.failures)]
        wanted = [
            *self._grouping(),
            *self.reviewing,
            *self._setting_up(),
            *(standing.need for standing in standings),
            *map(self.judging, self.reviews),
        ]
        return [need for need in wanted if need]

    @cached_property
    def reviewing(self) -> list[JobNeed]:
        """The parts of Babysit's own review that are not done. One that is done is not done again for a new head."""
        review = self.pull.own_reviews.order_by("pk").last()
        done = [job.about for job in self.jobs.values() if job.role == "review" and job.end]
        parts = [{"review": review.pk, "paths": paths} for paths in review.parts] if review else []
        return [JobNeed("review", self.pull.head, about=part) for part in parts if part not in done]

    def _setting_up(self) -> list[JobNeed]:
        return [JobNeed("setup", tryout.trunk, about={"tryout": tryout.pk}) for tryout in proposals.wanted(self.pull)]

    def _grouping(self) -> list[JobNeed]:
        fresh = [claim for item in self.items if item.standing.stage == "investigate" for claim in item.facts.claims]
        if not fresh or not (any(claim.whole for claim in fresh) or sum(len(i.facts.claims) for i in self.items) > 1):
            return []
        # Claims that a group job made itself must not call for another.
        done = [job.ended_at for job in self.jobs.values() if job.role == "group" and job.ended_at]
        if done and all(claim.created_at <= max(done) for claim in fresh):
            return []
        return [JobNeed("group", self.pull.head, about={"up_to": max(claim.pk for claim in fresh)})]
