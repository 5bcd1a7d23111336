"""Where a conflict with the base stands, and what it needs next."""

from dataclasses import dataclass, replace

from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToResolve
from babysit.merges.models import Guidance, Merge, Resolution
from babysit.scope.actions import MergeBase
from babysit.state.facts import PullFacts, latest
from babysit.state.needs import JobNeed, TaskKind, TaskNeed
from babysit.state.progress import Progress, Stage


@dataclass(frozen=True, kw_only=True)
class Conflict(Progress):
    guidance: Guidance | None = None
    merge: Merge | None = None  # once there is one to offer
    to_check: Resolution | None = None  # on this head and base


def of(facts: PullFacts) -> Conflict | None:
    pull = facts.pull
    paths = pull.latest_head.conflicts
    if not paths or pull.state != "open":
        return None
    pushed = facts.ledger.last_merge
    pushed_at = pushed.done_at if pushed else None
    if pushed_at and (not pull.read_at or pull.read_at < pushed_at):  # the head in hand is from before the push
        return Conflict(stage=Stage.RECHECK, need=TaskNeed(TaskKind.READ))

    since_the_push = [each for each in facts.guidance if not pushed_at or each.at > pushed_at]
    guidance = latest(each for each in since_the_push if not set(each.paths).isdisjoint(paths))
    question = ToResolve(
        base=pull.snapshot.base,
        paths=paths,
        guidance=guidance.pk if guidance else None,
        after=pushed.terms_of(MergeBase).resolution if pushed else None,
    )
    resolution = latest(each for each in facts.resolutions if _is_under(each.job, question))
    now = _checked(facts, resolution, question) if resolution else _resolving(facts, question, after_job=0)
    return replace(now, guidance=guidance)


def _checked(facts: PullFacts, resolution: Resolution, question: ToResolve) -> Conflict:
    to_verify_again = {delivery.merge_id for delivery in facts.ledger.deliveries if delivery.discarded}
    merge = latest(each for each in facts.merges if each.resolution_id == resolution.pk)
    if not merge or merge.pk in to_verify_again:
        return Conflict(stage=Stage.RECHECK, need=TaskNeed(TaskKind.CHECK_MERGE, resolution.pk), to_check=resolution)
    if merge.is_sound:
        return Conflict(stage=Stage.DRAFTED, merge=merge)
    if merge.result == Merge.Result.BY_HAND:
        return Conflict(stage=Stage.DECIDE, why=merge.why)
    again = replace(question, replaces=resolution.pk, because=merge.why)
    return _resolving(facts, again, after_job=resolution.job_id)


def _resolving(facts: PullFacts, question: ToResolve, after_job: int) -> Conflict:
    """What was given up is not asked again each time that the base moves."""
    head = facts.pull.head
    given_up = [job for job in facts.jobs.values() if job.role == RoleName.RESOLVE and job.end == Job.End.GAVE_UP]
    need = JobNeed(question, head)
    for job in given_up:
        is_the_same = job.head == head and job.asked(ToResolve).paths == question.paths and _is_under(job, question)
        if (is_the_same and job.pk > after_job) or job.key == need.key:
            return Conflict(stage=Stage.DECIDE, job=job, why=job.note)
    return Conflict(stage=Stage.FIX, need=need, job=facts.jobs.get(need.key))


def _is_under(job: Job, question: ToResolve) -> bool:
    """Whether it had the same word from a person, and came after the same push."""
    asked = job.asked(ToResolve)
    return (asked.guidance, asked.after) == (question.guidance, question.after)
