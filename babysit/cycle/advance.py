"""Looking at a pull request's facts and queueing what is missing, so that a lost or repeated task is harmless."""

from collections.abc import Sequence

from django.utils import timezone

from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.cycle import summaries, tasks
from babysit.learning import scorecards
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import grants
from babysit.state.loading import overview_of
from babysit.state.needs import JobNeed, TaskKind, TaskNeed
from babysit.state.overview import Overview


def advance(pull: Pull) -> None:
    """For when no fact has changed, but time has passed."""
    with changing(pull):
        pass


def follow_up(pk: int) -> None:
    """`changing` calls this at its end, in its transaction and under its lock."""
    pull = Pull.current(pk)
    overview = overview_of(pull)
    if pull.watching and _use_standing_grant(overview):
        overview = overview_of(pull)
    wanted = wanted_tasks(overview, _keep_jobs(overview))
    tasks.keep(pull, wanted | _unsent_notices(pull))
    if overview.facts.troubles:  # a task that was just dropped takes its trouble with it
        overview = overview_of(pull)
    scorecards.recount(pull)
    is_news = summaries.rewrite(overview)
    if is_news:
        tasks.keep(pull, wanted | _unsent_notices(pull))


def wanted_tasks(overview: Overview, open_jobs: Sequence[Job]) -> set[TaskNeed]:
    pull = overview.pull
    wanted: set[TaskNeed] = set()
    if not pull.watching:
        return wanted
    if pull.needs_read:  # even while paused, so that what is shown stays true
        wanted.add(TaskNeed(TaskKind.READ))
    if overview.facts.paused:
        return wanted
    wanted.update(need for need in overview.needs if isinstance(need, TaskNeed))
    wanted.update(TaskNeed(TaskKind.JOB, job.pk) for job in _startable(open_jobs))
    wanted.update(TaskNeed(TaskKind.TRYOUT, tryout.pk) for tryout in overview.facts.tryouts if not tryout.ended_at)
    if overview.schedule.needs_verifying:
        wanted.add(TaskNeed(TaskKind.VERIFY))
    if overview.schedule.needs_delivering:
        wanted.add(TaskNeed(TaskKind.DELIVER))
    return wanted


def _startable(open_jobs: Sequence[Job]) -> Sequence[Job]:
    """Grouping may replace an investigation, so Babysit starts none meanwhile. Someone else may take one."""
    if any(job.role == RoleName.GROUP for job in open_jobs):
        return [job for job in open_jobs if job.role != RoleName.INVESTIGATE]
    return open_jobs


def _unsent_notices(pull: Pull) -> set[TaskNeed]:
    return {TaskNeed(TaskKind.NOTIFY, pk) for pk in pull.notices.filter(unsent=True).values_list("pk", flat=True)}


def _use_standing_grant(overview: Overview) -> bool:
    """Returns whether any approval changed."""
    grant = overview.ledger.standing_grant
    if not grant:
        return False
    could_merge = overview.pull.snapshot.auto_merge  # on a push, or when a thread is resolved
    is_braked = bool(overview.brake) and overview.table.proposes_commits
    return grants.cover(
        overview.table,
        grant,
        suspended=could_merge or is_braked,
        spent=overview.ledger.passes_left == 0,
        working=any(state.job and state.job.is_claimed for state in overview.findings),
    )


def _keep_jobs(overview: Overview) -> list[Job]:
    """Open the jobs that are missing and withdraw those that are not needed. Returns the open ones."""
    pull = overview.pull
    present = overview.facts.jobs
    needs = overview.needs if pull.watching else []
    wanted = {need.key: need for need in needs if isinstance(need, JobNeed)}
    open_jobs = [job for job in present.values() if not job.end]
    unneeded = [job.pk for job in open_jobs if job.key not in wanted]
    pull.jobs.filter(pk__in=unneeded).update(end=Job.End.WITHDRAWN, ended_at=timezone.now())
    kept = [job for job in open_jobs if job.key in wanted]
    opened = Job.objects.bulk_create(_job(pull, need) for key, need in wanted.items() if key not in present)
    return [*kept, *opened]


def _job(pull: Pull, need: JobNeed) -> Job:
    question = need.question
    return Job(
        pull=pull, role=question.role, key=need.key, head=need.head, finding=need.finding, about=question.stored()
    )
