"""The agents that Babysit can start, which of them the team has chosen, and the key that each is given."""

import os

from django.conf import settings

from babysit import logs
from babysit.agents.questions import RoleName
from babysit.errors import Problem
from babysit.pulls.models import Secret, Site
from babysit.text import digest

PROVIDERS = ("anthropic", "openai", "openai-chat", "ollama")
PROGRAMS = ("claude-code", "codex")  # each may also name a model
FORMS = ", ".join([*PROGRAMS, *(f"{provider}:MODEL" for provider in PROVIDERS)])
PROGRAMS_KEYS = {
    "claude-code": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    "codex": ("CODEX_API_KEY",),
}


def chosen(site: Site) -> str:
    """For the roles that have no agent of their own."""
    return str(settings.AGENT or site.agent)


def for_role(site: Site, role: str) -> str:
    return str(settings.ROLE_AGENTS.get(role) or chosen(site))


def by_role(site: Site) -> dict[RoleName, str]:
    """The jobs of a role that is missing here wait for a person."""
    return {role: for_role(site, role) for role in RoleName if for_role(site, role)}


def variable(role: str) -> str:
    return f"BABYSIT_AGENT_{role.upper()}"


def check_variables() -> None:
    if settings.AGENT:
        check_name(settings.AGENT)
    for role, agent in settings.ROLE_AGENTS.items():
        if role not in list(RoleName):
            raise Problem(f"{variable(role)} names no role. End its name with one of: {', '.join(RoleName).upper()}.")
        check_name(agent, variable(role))


def check_name(agent: str, setting: str = "BABYSIT_AGENT, or the Set-up page,") -> None:
    provider, _, model = agent.partition(":")
    names_a_model = provider in PROVIDERS + PROGRAMS and bool(model)
    if agent not in PROGRAMS and not names_a_model:
        raise Problem(f"{agent!r} names no agent. Set {setting} to one of: {FORMS}.")


def is_program(agent: str) -> bool:
    return agent.partition(":")[0] in PROGRAMS


def provider_of(agent: str) -> str:
    """Agents with the same provider have the same address and key."""
    return agent.partition(":")[0].removesuffix("-chat")


def key_variable(agent: str) -> str:
    return f"{provider_of(agent).upper()}_API_KEY"


def key_for(agent: str, site: Site) -> str:
    """Not for a program, which has its own sign-in."""
    if given := os.environ.get(key_variable(agent)):
        return logs.conceal(given)
    return site.secret(Secret.AGENT_KEY) if _has_the_saved_key(agent, site) else ""


def key_mark(agent: str, site: Site) -> str:
    """Tells one key or sign-in from another, also where the saved one cannot be read."""
    if is_program(agent):
        return digest(" ".join(os.environ.get(name, "") for name in PROGRAMS_KEYS[provider_of(agent)]))
    saved = site.agent_key if _has_the_saved_key(agent, site) else ""
    return digest(os.environ.get(key_variable(agent)) or saved)


def _has_the_saved_key(agent: str, site: Site) -> bool:
    return provider_of_saved_key(site) == provider_of(agent)


def provider_of_saved_key(site: Site) -> str:
    """A key that was saved before any agent was chosen goes with the agent for all roles."""
    return site.agent_key_for or provider_of(site.agent or settings.AGENT)


def provider_of_new_key(agent: str) -> str:
    """For a key that is saved together with this choice of agent. Empty if no agent is chosen at all."""
    providers = _with_an_api(agent, settings.AGENT) or _with_an_api(*settings.ROLE_AGENTS.values())
    if len(providers) > 1:
        raise Problem(
            f"This key could be for {' or '.join(providers)}. Set the provider's own variable instead, "
            f"such as {key_variable(providers[0])}."
        )
    return providers[0] if providers else provider_of(agent or settings.AGENT)


def _with_an_api(*agents: str) -> list[str]:
    return sorted({provider_of(agent) for agent in agents if agent and not is_program(agent)})
