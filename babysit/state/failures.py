"""Failed checks on the head, by cause, and what each needs next. A failure was observed, so it needs no proof."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from babysit.agents.models import Job
from babysit.agents.questions import ToDiagnose, ToFixFailure
from babysit.checks.models import Blame, Diagnosis, JobLog
from babysit.github import attempts
from babysit.github.values import Check
from babysit.proofs.models import Fix, FixCheck
from babysit.pulls.models import Pull
from babysit.state.facts import PullFacts, current_check, latest
from babysit.state.needs import JobNeed, TaskKind, TaskNeed
from babysit.state.progress import Progress, Stage, with_draft

NO_CURE = "The head has this change already, and the check fails all the same."


@dataclass(frozen=True, kw_only=True)
class Failure(Progress):
    """The checks that fail for one cause."""

    checks: tuple[Check, ...]
    log: JobLog | None = None
    diagnosis: Diagnosis | None = None

    @property
    def title(self) -> str:
        first, *others = self.checks
        return f"{first.name} and {len(others)} more" if others else first.name

    @property
    def blame(self) -> Blame | None:
        return Blame(self.diagnosis.verdict) if self.diagnosis else None

    @property
    def key(self) -> str:
        return f"check:{self.log.cause if self.log else self.checks[0].number}"


def of(facts: PullFacts, checks: Iterable[Check]) -> Iterator[Failure]:
    logs = {log.number: log for log in facts.job_logs}
    by_cause = defaultdict(list)
    for check in checks:
        if check.conclusion not in attempts.FAILED:
            continue
        log = logs.get(check.number)
        if not check.run:
            why = check.summary or "It is from another CI system, and gave no summary."
            yield Failure(checks=(check,), stage=Stage.DECIDE, why=why)
        elif not log:
            yield Failure(checks=(check,), stage=Stage.INVESTIGATE, need=TaskNeed(TaskKind.READ_LOG, check.number))
        elif log.error:
            yield Failure(checks=(check,), stage=Stage.DECIDE, why=f"Its log cannot be read. {log.error}")
        else:
            by_cause[log.cause].append(check)
    for alike in by_cause.values():
        yield _with_log(facts, tuple(alike), logs[alike[0].number])


def _with_log(facts: PullFacts, checks: tuple[Check, ...], log: JobLog) -> Failure:
    diagnosis = latest(each for each in facts.diagnoses if each.cause == log.cause)
    now = Failure(checks=checks, log=log, diagnosis=diagnosis, stage=Stage.INVESTIGATE)
    match now.blame:
        case None:
            return replace(now, need=JobNeed(ToDiagnose(cause=log.cause), facts.pull.head))
        case Blame.UNSURE:
            return replace(now, stage=Stage.DECIDE)
        case Blame.FLAKY | Blame.STALE_BASE:  # the plan offers a re-run, or to update the branch
            return replace(now, stage=Stage.SETTLED)
        case Blame.BRANCH:
            return _asked_again(facts, _fixing(facts, now, log.cause))
        case _:
            assert_never(now.blame)


def _fixing(facts: PullFacts, now: Failure, cause: str) -> Failure:
    head = facts.pull.head
    drafting = JobNeed(ToFixFailure(cause=cause), head)
    fix = latest(fix for fix in facts.fixes if _is_drafted_for(fix, cause, facts.pull))
    if not fix:
        return replace(now, stage=Stage.FIX, need=drafting)
    check = current_check(facts.checks, fix, head)
    is_no_cure = check is not None and check.state == FixCheck.State.CONTAINED
    return with_draft(now, fix, check, fix.sent_back or (NO_CURE if is_no_cure else ""), drafting)


def _asked_again(facts: PullFacts, now: Failure) -> Failure:
    """A fix job that was given up before the latest diagnosis has not seen that, so it is asked anew."""
    need = now.need
    if not isinstance(need, JobNeed) or not isinstance(need.question, ToFixFailure) or not now.diagnosis:
        return now
    job = facts.jobs.get(need.key)
    if not job or job.end != Job.End.GAVE_UP or job.pk > (now.diagnosis.job_id or 0):
        return now
    because = f"{need.question.because or ''}\nJob {job.pk} was given up.".strip()
    return _asked_again(facts, replace(now, need=replace(need, question=replace(need.question, because=because))))


def _is_drafted_for(fix: Fix, cause: str, pull: Pull) -> bool:
    """On this head, or by a job that was still under way when it was pushed."""
    job = fix.job
    question = job.question
    if not isinstance(question, ToFixFailure) or question.cause != cause:
        return False
    outlasted_the_push = job.ended_at is not None and job.ended_at > pull.latest_head.seen_at
    return job.head == pull.head or outlasted_the_push or job.key == JobNeed(question, pull.head).key
