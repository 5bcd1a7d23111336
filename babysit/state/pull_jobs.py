"""The jobs that are about the pull request as a whole: grouping, judging, Babysit's own review and set-up."""

from collections.abc import Sequence

from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToGroup, ToJudge, ToReview, ToSetUp
from babysit.readiness.judging import HeadReview
from babysit.state.facts import PullFacts, is_cleared
from babysit.state.needs import JobNeed
from babysit.state.progress import FindingState, Stage


def grouping(facts: PullFacts, findings: Sequence[FindingState]) -> JobNeed | None:
    fresh = [claim for state in findings if state.stage is Stage.INVESTIGATE for claim in state.facts.claims]
    if not fresh:
        return None
    could_join_another = sum(len(state.facts.claims) for state in findings) > 1
    could_be_several = any(claim.whole for claim in fresh)
    if not could_join_another and not could_be_several:
        return None
    # Claims that a group job made itself must not call for another.
    ended = [job.ended_at for job in facts.jobs.values() if job.role == RoleName.GROUP and job.ended_at]
    if ended and all(claim.created_at <= max(ended) for claim in fresh):
        return None
    return JobNeed(ToGroup(up_to=max(claim.pk for claim in fresh)), facts.pull.head)


def judging(facts: PullFacts, review: HeadReview) -> JobNeed | None:
    """The job that would say whether this reviewer has finished, while that is in question."""
    head = facts.pull.head
    if not review.needs_judging or review.waiver(head) in facts.waived:
        return None
    need = JobNeed(ToJudge(reviewer=review.reviewer.key, evidence=review.reviewer.evidence), head)
    job = facts.jobs.get(need.key)
    if job and job.end == Job.End.GAVE_UP:
        return None
    return need


def reviewing(facts: PullFacts) -> list[JobNeed]:
    """The parts of Babysit's own review that are not done. One that is done is not done again for a new head."""
    review = facts.own_review
    if not review:
        return []
    done = [job.question for job in facts.jobs.values() if job.role == RoleName.REVIEW and job.end]
    parts = [ToReview(review=review.pk, paths=paths) for paths in review.parts]
    return [JobNeed(part, facts.pull.head) for part in parts if part not in done]


def setting_up(facts: PullFacts) -> list[JobNeed]:
    calling = [tryout for tryout in facts.tryouts if tryout.calls_for_recipe and not is_cleared(tryout.obstacle)]
    return [JobNeed(ToSetUp(tryout=tryout.pk), tryout.trunk) for tryout in calling]
