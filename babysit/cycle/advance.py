"""`advance` looks at a pull request's facts and queues what is missing, so that a lost or repeated task
is harmless."""

from django.utils import timezone

from babysit.agents.models import Job
from babysit.cycle import summaries, tasks
from babysit.learning import scorecards
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import grants
from babysit.state.outcomes import JobNeed, TaskNeed
from babysit.state.overview import Overview


def advance(pull: Pull) -> None:
    with changing(pull):
        pass


def follow_up(pk: int) -> None:
    _advance(Overview(Pull.current(pk)))


def _advance(overview: Overview) -> None:
    pull = overview.pull
    active = pull.watching and bool(pull.head)
    if active and _use_standing_grant(overview):
        overview = Overview(pull)
    needs = overview.needs if active else []
    jobs = _keep_jobs(overview, [need for need in needs if isinstance(need, JobNeed)])
    wanted = {TaskNeed("read")} if pull.watching and pull.needs_read else set()
    if active and not overview.paused:
        wanted |= {need for need in needs if isinstance(need, TaskNeed)}
        # A waiting group job holds back only the investigations that Babysit starts itself.
        held = "investigate" if any(job.role == "group" for job in jobs) else ""
        wanted |= {TaskNeed("job", job.pk) for job in jobs if job.role != held}
        wanted |= {TaskNeed("verify")} if overview.table.needs_verifying else set()
        wanted |= {TaskNeed("deliver")} if overview.table.needs_delivering else set()
        wanted |= {TaskNeed("tryout", tryout.pk) for tryout in pull.tryouts.filter(ended_at=None)}
    tasks.keep(pull, wanted | _notices(pull))
    scorecards.recount(pull)
    if summaries.rewrite(overview):
        tasks.keep(pull, wanted | _notices(pull))


def _notices(pull: Pull) -> set[TaskNeed]:
    return {TaskNeed("notify", pk) for pk in pull.notices.filter(unsent=True).values_list("pk", flat=True)}


def _use_standing_grant(overview: Overview) -> bool:
    if not (grant := grants.standing(overview.pull)):
        return False
    # With auto-merge armed, resolving a thread could merge.
    suspended = overview.pull.snapshot.auto_merge or bool(overview.brake and overview.table.proposes_commits)
    working = any(item.job and item.job.is_claimed for item in overview.items)
    return grants.cover(overview.table, grant, suspended=suspended, working=working)


def _keep_jobs(overview: Overview, needs: list[JobNeed]) -> list[Job]:
    """Open the jobs that are missing and withdraw those that are not needed. Returns the open ones."""
    pull, wanted = overview.pull, {need.key: need for need in needs}
    unneeded = [job.pk for key, job in overview.jobs.items() if not job.end and key not in wanted]
    pull.jobs.filter(pk__in=unneeded).update(end=Job.End.WITHDRAWN, ended_at=timezone.now())
    missing = [
        Job(pull=pull, role=need.role, key=key, head=need.head, finding=need.finding, about=dict(need.about))
        for key, need in wanted.items()
        if key not in overview.jobs
    ]
    kept = [job for key, job in overview.jobs.items() if not job.end and key in wanted]
    return [*kept, *Job.objects.bulk_create(missing)]
