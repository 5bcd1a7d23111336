"""Which agent works a role, and which key it is given."""

import pytest

from babysit.agents import choice
from babysit.console.views.setup import AgentForm
from babysit.errors import Problem
from babysit.pulls.models import Site, sealed

CLAUDE = "anthropic:sample"
GPT = "openai:sample"
RELEASED_FORM = {"job_tokens": 1, "day_tokens": 1, "job_cost": 1, "day_cost": 1}


@pytest.fixture(autouse=True)
def no_variables(settings, monkeypatch):
    settings.AGENT = ""
    for provider in ("ANTHROPIC", "OPENAI", "OLLAMA"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)


def saved(site, **fields):
    form = AgentForm(site, RELEASED_FORM | fields)
    assert form.is_valid(), form.errors
    for name, value in sealed(form.changes()).items():
        setattr(site, name, value)
    return site


def given_the_key(site):
    return [agent for agent in (CLAUDE, GPT, "openai-chat:sample", "ollama:sample") if choice.key_for(agent, site)]


def test_a_roles_own_agent_comes_first(settings):
    settings.ROLE_AGENTS = {"fix": GPT}
    assert choice.by_role(Site()) == {"fix": GPT}
    assert [choice.for_role(Site(agent=CLAUDE), role) for role in ("fix", "prove")] == [GPT, CLAUDE]


@pytest.mark.parametrize(
    ("agents", "words"),
    [
        ({"proove": GPT}, "BABYSIT_AGENT_PROOVE names no role.*INVESTIGATE, PROVE"),
        ({"fix": "claude"}, "'claude' names no agent. Set BABYSIT_AGENT_FIX to"),
    ],
)
def test_a_misspelt_role_or_agent_is_named(settings, agents, words):
    settings.ROLE_AGENTS = agents
    with pytest.raises(Problem, match=words):
        choice.check_variables()


def test_a_saved_key_stays_with_its_provider(settings):
    settings.ROLE_AGENTS = {"fix": GPT}
    site = saved(Site(), agent=CLAUDE, agent_key="sample-key")
    assert given_the_key(site) == [CLAUDE]
    settings.AGENT = GPT
    assert given_the_key(saved(site, agent=GPT)) == [CLAUDE]


def test_a_key_that_is_saved_before_any_agent_goes_to_the_first():
    site = saved(Site(), agent_key="sample-key")
    assert given_the_key(site) == []
    assert given_the_key(saved(site, agent=GPT)) == [GPT, "openai-chat:sample"]
    assert CLAUDE not in given_the_key(saved(site, agent=CLAUDE))


def test_a_key_can_be_saved_for_a_role_unless_that_is_ambiguous(settings):
    settings.ROLE_AGENTS = {"fix": CLAUDE}
    assert given_the_key(saved(Site(), agent="codex", agent_key="sample-key")) == [CLAUDE]
    settings.ROLE_AGENTS = {"fix": CLAUDE, "prove": GPT}
    form = AgentForm(Site(), RELEASED_FORM | {"agent_key": "sample-key"})
    assert "could be for anthropic or openai" in form.errors["agent_key"][0]


def test_a_form_without_a_pull_requests_caps_keeps_them():
    site = saved(Site(pull_tokens=7, pull_cost=8))
    assert (site.pull_tokens, site.pull_cost) == (7, 8)
