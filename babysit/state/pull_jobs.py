"""The jobs that are about the pull request as a whole: grouping, judging, Babysit's own review and set-up."""

from collections.abc import Sequence

from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToGroup, ToJudge, ToReview, ToSetUp
from babysit.findings import portions
from babysit.readiness.judging import HeadReview
from babysit.state.facts import PullFacts, is_cleared
from babysit.state.needs import JobNeed
from babysit.state.progress import FindingState, Stage


def grouping(facts: PullFacts, findings: Sequence[FindingState]) -> JobNeed | None:
    """One job at a time, so that each sees the findings that those before it made."""
    jobs = sorted((job for job in facts.jobs.values() if job.role == RoleName.GROUP), key=lambda job: job.pk)
    ended = [job for job in jobs if job.end]
    asked = [job.asked(ToGroup) for job in ended]
    due = [state for state in findings if _is_ungrouped(state, asked)]
    could_join_another = sum(len(state.facts.claims) for state in findings) > 1
    could_be_several = any(state.stage is Stage.GROUP for state in due)
    if not due or not (could_join_another or could_be_several):
        return None
    # A job that someone has begun is not withdrawn for a new comment or a new head.
    for job in (job for job in jobs if job.claimed_at and not job.end):
        question = job.asked(ToGroup)
        if any(question.is_about(claim.pk) for state in due for claim in state.facts.claims):
            return JobNeed(question, job.head)
    portion = portions.first(state.facts.claims for state in due)
    after = ended[-1].pk if ended else None
    question = ToGroup(up_to=max(portion.claims), claims=portion.claims, paragraphs=portion.paragraphs, after=after)
    return JobNeed(question, facts.pull.head)


def _is_ungrouped(state: FindingState, asked: Sequence[ToGroup]) -> bool:
    if state.stage is not Stage.INVESTIGATE:
        return state.stage is Stage.GROUP
    # Claims that a group job made, or that a person sorted, must not call for another.
    unsorted = [claim for claim in state.facts.claims if not claim.part_of_id and not claim.kept]
    return any(not any(question.is_about(claim.pk) for question in asked) for claim in unsorted)


def held_by_grouping(findings: Sequence[FindingState]) -> list[JobNeed]:
    """What a group job may replace: any investigation, and any job about a thread in which a reply waits."""
    answered = with_unread_replies(findings)
    held = []
    for state in findings:
        may_change = state.stage is Stage.INVESTIGATE or state.finding.pk in answered
        if may_change and isinstance(state.need, JobNeed) and state.need.finding:
            held.append(state.need)
    return held


def with_unread_replies(findings: Sequence[FindingState]) -> set[int]:
    """The ids of the findings that have a claim in an unsorted thread."""
    waiting = unsorted_threads(findings)
    return {
        state.finding.pk
        for state in findings
        if any(claim.comment and claim.comment.thread in waiting for claim in state.facts.claims)
    }


def unsorted_threads(findings: Sequence[FindingState]) -> set[str]:
    """Those with a whole claim, which may be an objection."""
    claims = [claim for state in findings if state.stage is Stage.GROUP for claim in state.facts.claims]
    return {claim.comment.thread for claim in claims if claim.comment and claim.comment.thread}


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
