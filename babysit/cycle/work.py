"""Working jobs: the roles, joined with their briefs."""

import json
from dataclasses import replace
from importlib import import_module
from typing import Any

from babysit import limits
from babysit.agents import jobs, long_briefs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.agents.roles import Role
from babysit.errors import Problem
from babysit.findings.claim_tools import ReadClaim
from babysit.pulls.models import Pull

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
    RoleName.RESOLVE: "babysit.merges.resolve",
}


def role_named(name: str) -> Role:
    if name not in list(RoleName):
        raise Problem(f"There is no role {name!r}. The roles are: {', '.join(RoleName)}.")
    role: Role = import_module(ROLES[RoleName(name)]).ROLE
    return role


def role_of(job: Job) -> Role:
    """With the tools that give what its brief has no room for."""
    role = _role_without_brief(job)
    return long_briefs.with_tool(role) if job.rest_of_brief else role


def _role_without_brief(job: Job) -> Role:
    role = role_named(job.role)
    return replace(role, tools=(*role.tools, ReadClaim)) if job.finding else role


def next_job(worker: str, pull: Pull | None = None, role: str = "", finding: int | None = None) -> dict[str, Any]:
    from babysit.cycle import choosing  # late, for start-up time

    wish = choosing.Wish.of(pull, role_named(role).name if role else "", finding)
    while True:  # someone else may claim the first one meanwhile
        job = choosing.best(wish)
        if not job:
            return {"job": None}
        if claim(job, worker):
            return _describe(job, role_of(job), job.brief)


def _describe(job: Job, role: Role, brief: str) -> dict[str, Any]:
    return {
        "job": job.pk,
        "role": job.role,
        "finding": job.finding,
        "brief": brief,
        "tools": [tool.describe() for tool in role.tools],
        "result_schema": role.result.model_json_schema(),
    }


def claim(job: Job, worker: str) -> bool:
    """For someone outside Babysit."""
    from babysit.cycle import briefs, retaking  # late, for start-up time: a tool call needs no brief

    retaking.withdraw_if_behind(job)
    if job.end:
        return False
    role = _role_without_brief(job)
    frame = json.dumps(_describe(job, long_briefs.with_tool(role), ""), indent=2, ensure_ascii=False)
    edits = jobs.left_by_an_agent(job)
    brief, rest = long_briefs.divide(briefs.brief(job, role, edits), limits.JOB - len(frame))
    return jobs.claim(job, worker, brief, rest, edits=edits)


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
    return jobs.call(job, role_of(job), tool, arguments)


def submit(job: Job, result: object) -> dict[str, Any]:
    return jobs.submit(job, role_named(job.role), result)


def start_agent(job: Job) -> None:
    """Have the agent that is chosen for its role work the job."""
    from babysit.cycle import attempts  # late, for start-up time

    attempts.make(job, _role_without_brief(job))
