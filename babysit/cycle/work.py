"""Working jobs: the roles, joined with their briefs."""

from importlib import import_module
from typing import Any

from django.db.models import Case, When
from django.utils import timezone

from babysit.agents import choice, jobs, pauses, starting
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.agents.roles import Role
from babysit.errors import Later, Problem
from babysit.pulls.models import Pull, Site

# Imported on demand: an agent starts a process for each tool call, and needs only one role.
ROLES = {
    RoleName.GROUP: "babysit.findings.group",
    RoleName.INVESTIGATE: "babysit.findings.investigate",
    RoleName.PROVE: "babysit.proofs.prove",
    RoleName.FIX: "babysit.proofs.fix",
    RoleName.DIAGNOSE: "babysit.checks.diagnose",
    RoleName.JUDGE: "babysit.readiness.judge",
    RoleName.REVIEW: "babysit.findings.review",
    RoleName.SETUP: "babysit.agents.setup",
}
MOST_LISTED = 20


def role_named(name: str) -> Role:
    if name not in list(RoleName):
        raise Problem(f"There is no role {name!r}. The roles are: {', '.join(RoleName)}.")
    role: Role = import_module(ROLES[RoleName(name)]).ROLE
    return role


def next_job(worker: str, pull: Pull | None = None, role: str = "") -> dict[str, Any]:
    waiting = jobs.unclaimed().select_related("pull__repository")
    if pull:
        waiting = waiting.filter(pull=pull)
    if role:
        waiting = waiting.filter(role=role_named(role).name)
    # Grouping comes first, since it can replace the other jobs.
    waiting = waiting.order_by(Case(When(role=RoleName.GROUP, then=0), default=1), "pk")
    while True:  # someone else may claim the first one meanwhile
        job = waiting.first()
        if not job:
            return {"job": None}
        if claim(job, worker):
            return describe(job)


def claimed(pull: Pull | None) -> str:
    """The open jobs that someone has, in words."""
    every = pull.jobs.all() if pull else Job.objects.all()
    listed = every.filter(end="", claimed_until__gt=timezone.now()).order_by("pk")[:MOST_LISTED]
    return ", ".join(f"job {pk} ({role})" for pk, role in listed.values_list("pk", "role"))


def describe(job: Job) -> dict[str, Any]:
    role = role_named(job.role)
    return {
        "job": job.pk,
        "role": job.role,
        "finding": job.finding,
        "brief": job.brief,
        "tools": [tool.describe() for tool in role.tools],
        "result_schema": role.result.model_json_schema(),
    }


def claim(job: Job, worker: str, *, independent: bool = False) -> bool:
    from babysit.cycle import briefs  # late, for start-up time: a tool call needs no brief

    return jobs.claim(job, worker, briefs.brief(job, role_named(job.role)), independent=independent)


def taken(pk: int, worker: str) -> Job:
    """The job, for someone outside Babysit. One that nobody has is claimed on the spot."""
    job = Job.objects.select_related("pull__repository").filter(pk=pk).first()
    if not job:
        raise Problem(f"There is no job {pk}. Get one with `babysit agent next`.")
    if job.is_claimed and job.independent:
        raise Problem(f"Job {pk} is being worked by {job.worker}. Take the next one.")
    if not job.end and not job.is_claimed and job.worker != worker:
        claim(job, worker)
    return job


def call(job: Job, tool: str, arguments: object) -> dict[str, Any]:
    return jobs.call(job, role_named(job.role), tool, arguments)


def submit(job: Job, result: object) -> dict[str, Any]:
    return jobs.submit(job, role_named(job.role), result)


def start_agent(job: Job) -> None:
    """Have the chosen agent work the job, as a fresh conversation."""
    site = Site.load()
    agent = choice.chosen(site)
    if job.end or not agent:
        return
    pauses.check_caps(site)
    if not claim(job, agent, independent=True):
        if not job.end and job.claimed_until:
            raise Later("", job.claimed_until)  # someone else has it
        return
    try:
        starting.work(agent, job, role_named(job.role), site)
    finally:
        jobs.release(job)
