"""The agents that Babysit can start, and the caps on what they spend."""

from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from babysit.agents.models import Job, Spend
from babysit.errors import Later, Problem, Stuck
from babysit.pulls.models import Site

if TYPE_CHECKING:
    from babysit.agents.roles import Role

PROVIDERS = ("anthropic", "openai", "openai-chat", "ollama")
PROGRAMS = ("claude-code", "codex")  # each may also name a model
FORMS = ", ".join([*PROGRAMS, *(f"{provider}:MODEL" for provider in PROVIDERS)])
JOB_SECONDS = 1800
OUTAGE_PAUSE = timedelta(minutes=2)


def chosen(site: Site) -> str:
    return str(settings.AGENT or site.agent)


def check_name(agent: str) -> None:
    provider, _, model = agent.partition(":")
    if not (agent in PROGRAMS or (provider in PROVIDERS + PROGRAMS and model)):
        raise Problem(f"{agent!r} names no agent. Set BABYSIT_AGENT, or the Set-up page, to one of: {FORMS}.")


def check_caps(site: Site) -> None:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    spent = Spend.objects.filter(at__gte=today).aggregate(tokens=Sum("tokens"), cost=Sum("cost"))
    if (spent["tokens"] or 0) >= site.day_tokens or (spent["cost"] or 0) >= site.day_cost:
        text = "Jobs are paused: today's cap on tokens or cost is spent. Raise it on the Set-up page, or wait."
        raise Later(text, today + timedelta(days=1))


def outage(agent: str, detail: object) -> Later:
    return Later(f"Jobs are paused: {agent} is not answering. {detail}", timezone.now() + OUTAGE_PAUSE)


def at_limit(job: Job, detail: str) -> Stuck:
    return Stuck(
        f"Job {job.pk} is paused at its limit, with no verdict. {detail} "
        "Raise the cap on the Set-up page, try again, or work the job yourself."
    )


def work(agent: str, job: Job, role: "Role", site: Site) -> None:
    check_name(agent)
    # Each takes seconds to import.
    if _is_program(agent):
        from babysit.agents.programs import launch

        launch.work(agent, job, role, site)
    else:
        from babysit.agents import model_api

        model_api.work(agent, job, role, site)


def greet(agent: str, site: Site) -> str:
    """Try the agent out. Raises a Problem if it cannot work."""
    if _is_program(agent):
        from babysit.agents.programs import launch

        launch.greet(agent)
    else:
        from babysit.agents import model_api

        model_api.greet(agent, site)
    return f"{agent} answered."


def _is_program(agent: str) -> bool:
    return agent.partition(":")[0] in PROGRAMS
