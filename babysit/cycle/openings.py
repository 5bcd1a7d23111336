"""Which job rows exist. Call while changing the pull request."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from babysit.agents.models import Job
from babysit.state import in_flight
from babysit.state.needs import JobNeed
from babysit.state.overview import Overview


def keep(overview: Overview) -> list[Job]:
    """Open the jobs that are missing and withdraw those that are not needed. Returns the open ones."""
    pull = overview.pull
    present = overview.facts.jobs
    needs = [*overview.needs, *overview.held] if pull.watching else []
    wanted = {need.key: need for need in needs if isinstance(need, JobNeed)}
    missing = [need for key, need in wanted.items() if key not in present]
    kept = []
    unneeded = []
    for job in (job for job in present.values() if not job.end):
        need = wanted.get(job.key) or _successor(job, missing)
        if need and _update(job, _fields(overview, need)):
            kept.append(job)
            missing = [other for other in missing if other is not need]
        elif not need and in_flight.may_be_needed_again(job, overview):
            kept.append(job)
        else:
            unneeded.append(job.pk)
    withdraw(pull.jobs.filter(pk__in=unneeded))
    opened = Job.objects.bulk_create(_job(overview, need) for need in missing if not overview.holds(need))
    if any(job.pk is None for job in opened):  # SQLite returns the ids only from 3.35
        opened = list(pull.jobs.filter(end="", key__in=[job.key for job in opened]))
    return [*kept, *opened]


def withdraw(jobs: QuerySet[Job]) -> None:
    """`advance` opens another for each that is still needed."""
    jobs.filter(end="").update(end=Job.End.WITHDRAWN, ended_at=timezone.now())


def open_held(overview: Overview, need: JobNeed) -> None:
    """For someone who will not wait for the group job."""
    if need.key not in overview.facts.jobs:
        _job(overview, need).save()


def _successor(job: Job, missing: Sequence[JobNeed]) -> JobNeed | None:
    """Nobody has seen a job that was never claimed, so it can ask the newer question."""
    if job.claimed_at:
        return next((need for need in missing if in_flight.meets(job, need)), None)
    return next((need for need in missing if (need.question.role, need.finding) == (job.role, job.finding)), None)


def _update(job: Job, fields: dict[str, Any]) -> bool:
    """False if it was claimed meanwhile, for another question."""
    as_shown = ("head", "about") if job.claimed_at else ()  # its worker has read them, and its edits are to that head
    changed = {name: value for name, value in fields.items() if name not in as_shown and getattr(job, name) != value}
    if not changed:
        return True
    row = Job.objects.filter(pk=job.pk)
    if "key" in changed:
        row = row.filter(claimed_at=job.claimed_at)
    for name, value in changed.items():
        setattr(job, name, value)
    return bool(row.update(**changed))


def _job(overview: Overview, need: JobNeed) -> Job:
    return Job(pull=overview.pull, role=need.question.role, finding=need.finding, **_fields(overview, need))


def _fields(overview: Overview, need: JobNeed) -> dict[str, Any]:
    return {
        "key": need.key,
        "head": need.head,
        "about": need.question.stored(),
        "rank": overview.rank(need),
        "held": overview.holds(need),
    }
