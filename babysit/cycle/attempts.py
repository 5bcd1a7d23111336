"""An attempt at a job by an agent that Babysit starts."""

from datetime import datetime

from django.utils import timezone

from babysit.agents import budgets, choice, conversations, jobs, long_briefs, pauses, starting
from babysit.agents.conversations import Conversation, CutShort, Setback
from babysit.agents.models import Job
from babysit.agents.roles import Role
from babysit.cycle import briefs, pausing, retaking
from babysit.errors import Later, Stuck
from babysit.pulls.models import Site


def make(job: Job, role: Role) -> None:
    site = Site.load()
    pausing.resume(site)
    try:
        _converse_until_done(job, role, site)
    except pauses.Paused as paused:
        pausing.put_off(paused, site)
        raise
    except budgets.OverBudget as over_budget:
        pausing.stop(job.pull, over_budget)
        raise


def _converse_until_done(job: Job, role: Role, site: Site) -> None:
    began = timezone.now()
    setback = None
    for _ in range(conversations.MOST):
        try:
            _converse(job, role, site, began, setback)
            return
        except CutShort as cut_short:
            setback = cut_short.setback
            job.refresh_from_db()
    kept = " Its edits are kept." if job.edits else ""
    raise Stuck(
        f"Job {job.pk} is paused after {conversations.MOST} conversations, with no verdict. The last {setback}.{kept} "
        "Try again, choose another model, or work the job yourself."
    )


def _converse(job: Job, role: Role, site: Site, began: datetime, setback: Setback | None) -> None:
    agent = choice.for_role(site, job.role)
    if not agent:
        return
    retaking.withdraw_if_behind(job, independent=True)
    if job.end:
        return
    _check_may_start(job, agent, site)
    edits = jobs.left_by_an_agent(job)
    prompt, rest = briefs.prompt(job, role, edits, setback)
    if not jobs.claim(job, agent, prompt.text, rest, edits=edits, independent=True):
        if not job.end and job.claimed_until:
            raise Later("", job.claimed_until)  # someone else has it
        return
    try:
        role = long_briefs.with_tool(role) if rest else role
        left = budgets.allowance(job, site, began)
        starting.work(Conversation(agent=agent, job=job, role=role, prompt=prompt, site=site, allowance=left))
    finally:
        jobs.release(job)


def _check_may_start(job: Job, agent: str, site: Site) -> None:
    pause = pauses.holding(agent)
    if pause:
        raise pauses.Paused(pause)
    budgets.check_day(site)
    budgets.check_pull(job.pull, site)
