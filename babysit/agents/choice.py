"""The agents that Babysit can start, and which of them the team has chosen."""

from django.conf import settings

from babysit.errors import Problem
from babysit.pulls.models import Site

PROVIDERS = ("anthropic", "openai", "openai-chat", "ollama")
PROGRAMS = ("claude-code", "codex")  # each may also name a model
FORMS = ", ".join([*PROGRAMS, *(f"{provider}:MODEL" for provider in PROVIDERS)])


def chosen(site: Site) -> str:
    return str(settings.AGENT or site.agent)


def check_name(agent: str) -> None:
    provider, _, model = agent.partition(":")
    names_a_model = provider in PROVIDERS + PROGRAMS and bool(model)
    if agent not in PROGRAMS and not names_a_model:
        raise Problem(f"{agent!r} names no agent. Set BABYSIT_AGENT, or the Set-up page, to one of: {FORMS}.")


def is_program(agent: str) -> bool:
    return agent.partition(":")[0] in PROGRAMS
