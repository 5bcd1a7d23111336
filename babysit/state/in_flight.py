"""A job that is under way goes on after a push. It keeps its own head, and its result is checked on the new one."""

from dataclasses import replace

from babysit.agents.models import Job
from babysit.agents.questions import AboutFinding, ForDraft, Question, RoleName, ToFixFailure, ToResolve
from babysit.state.needs import JobNeed
from babysit.state.overview import Overview
from babysit.state.progress import Stage

# The others are about one head's checks and reviews, or follow no head.
OUTLASTING = (RoleName.INVESTIGATE, RoleName.PROVE, RoleName.FIX, RoleName.REVIEW, RoleName.RESOLVE)


def meets(job: Job, need: JobNeed) -> bool:
    """Whether it asks what the new head needs."""
    is_the_same_work = need.finding == job.finding and _work(need.question) == _work(job.question)
    return is_the_same_work and _goes_on(job)


def may_be_needed_again(job: Job, overview: Overview) -> bool:
    """For one that the new head does not need, while that can still change."""
    pull = overview.pull
    if not pull.watching or job.head == pull.head:
        return False
    question = job.question
    if isinstance(question, ToFixFailure):
        return job.is_claimed_at(overview.facts.now) and _may_fail_again(question.cause, overview)
    state = overview.finding(job.finding) if job.finding else None
    if not state or not isinstance(question, AboutFinding):
        return False
    return state.stage is Stage.RECHECK and state.finding.round == question.round and _goes_on(job)


def _may_fail_again(cause: str, overview: Overview) -> bool:
    """Until the new head's checks have ended, and their failures are understood."""
    alike = [each for each in overview.failures if each.log and each.log.cause == cause]
    if alike:
        return any(each.stage is Stage.INVESTIGATE for each in alike)
    checks = overview.pull.snapshot.checks
    have_ended = bool(checks) and all(check.conclusion for check in checks)
    has_unread_log = any(each.need and not each.log for each in overview.failures)
    return has_unread_log or not have_ended


def _goes_on(job: Job) -> bool:
    return job.role in OUTLASTING and (job.is_claimed or job.has_edits)


def _work(question: Question) -> Question:
    """Why a draft must be replaced may quote output, which differs from head to head."""
    if isinstance(question, ToResolve):
        question = replace(question, base="")
    return replace(question, because=None) if isinstance(question, ForDraft) else question
