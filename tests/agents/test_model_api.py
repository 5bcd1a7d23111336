import json

import pytest

from babysit.agents import model_api
from babysit.agents.models import Job, Spend
from babysit.demo.model import role_in
from babysit.errors import Problem
from babysit.pulls.models import Site
from tests.support.model import Model
from tests.support.prompt_cache import PromptCache
from tests.support.sample import ADD, BOT, CALC

CITATION = {"path": "calc.py", "line": 2, "code": ADD.code}
CANDIDATE = {"verdict": "candidate", "hypothesis": "add(2, 3) gives -1", "severity": "major", "citations": [CITATION]}
UNSURE = {"verdict": "unsure", "reason": "A sample reason."}
STEPS = {
    "investigate": [("read_file", {"path": "calc.py", "line": 2}), ("final_result", CANDIDATE)],
    "prove": [("run", {"command": "python3 proof.py", "files": ADD.proof["files"]}), ("final_result", ADD.proof)],
    "fix": [("edit_file", {"path": "calc.py", "old": "a - b", "new": "a + b"}), ("final_result", {"message": "Add"})],
}


def following(steps):
    def script(brief, answers):
        role = steps[role_in(brief)]
        return role[min(len(answers), len(role) - 1)]

    return script


@pytest.fixture
def model(babysit, pull, settings, monkeypatch):
    ADD.raise_on(pull)
    settings.AGENT = "openai-chat:gpt-4o"
    with Model(following(STEPS)) as model:
        for provider in ("OPENAI", "ANTHROPIC", "OLLAMA"):
            monkeypatch.setenv(f"{provider}_BASE_URL", model.url)
            monkeypatch.setenv(f"{provider}_API_KEY", "sample-key")
        yield model


@pytest.mark.parametrize(
    ("agent", "endpoint"),
    [
        ("anthropic:claude-sonnet-4-6", "/v1/messages"),
        ("openai:gpt-6.1-sol", "/responses"),
        ("openai-chat:gpt-4o", "/chat/completions"),
        ("ollama:qwen3", "/chat/completions"),
    ],
)
def test_a_model_investigates_proves_and_fixes(babysit, pull, hub, model, settings, approver, agent, endpoint):
    settings.AGENT = agent
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["reproduced"]
    assert "+ total = a + b" in approver.scope(pull).text
    assert {path.partition("?")[0] for path, _ in model.requests} == {endpoint}
    assert list(Job.objects.order_by("pk").values_list("role", "independent")) == [(role, True) for role in STEPS]
    assert hub.token not in json.dumps(model.requests)


def test_several_calls_in_one_response_are_all_made_in_their_order(babysit, pull, model, monkeypatch):
    respond = model.respond

    def with_more_edits(path, request):
        status, kind, body = respond(path, request)
        answer = json.loads(body)
        calls = answer["choices"][0]["message"]["tool_calls"]
        if calls[0]["function"]["name"] == "edit_file":
            for old, new in [("a + b", "b + a"), ("n // 2", "n / 2")]:
                arguments = json.dumps({"path": "calc.py", "old": old, "new": new})
                calls.append(calls[0] | {"id": old, "function": {"name": "edit_file", "arguments": arguments}})
        return status, kind, json.dumps(answer)

    monkeypatch.setattr(model, "respond", with_more_edits)
    babysit.watch(pull)
    assert Job.objects.get(role="fix").edits == {"calc.py": CALC.replace("a - b", "b + a").replace("n // 2", "n / 2")}


def test_each_job_is_a_fresh_conversation_and_the_prover_gets_the_hypothesis(babysit, pull, model):
    babysit.watch(pull)
    openings = [request["messages"] for _, request in model.requests if len(request["messages"]) == 1]
    assert len(openings) == 3
    assert "add(2, 3) gives -1" in openings[1][0]["content"]


def test_a_job_reads_from_the_cache_what_it_shares_with_an_earlier_one(babysit, pull, model, settings):
    settings.AGENT = "anthropic:claude-sonnet-4-6"
    pull.body = "A sample description. " * 3_000
    pull.thread(BOT, "calc.py", 6, "**Halving rounds down.**")
    model.script = lambda brief, answers: ("final_result", {} if role_in(brief) == "group" else UNSURE)
    babysit.watch(pull)
    first, second = (request for _, request in model.requests if "investigate role" in json.dumps(request))
    *shared, own = second["messages"][0]["content"]
    assert "system" not in second
    assert [block["cache_control"]["ttl"] for block in shared] == ["1h", "1h", "5m"]
    assert "A sample description." in shared[-1]["text"]
    assert "Halving rounds down" in own["text"]
    cache = PromptCache()
    cache.usage(first)
    assert cache.usage(second)["cache_creation_input_tokens"] <= len(own["text"]) // 4 + 1
    job = Job.objects.filter(role="investigate").last()
    assert (job.brief + job.rest_of_brief).count("sample") >= 2_999  # one may be cut in two


@pytest.mark.both_databases
def test_tokens_and_cost_are_shown(babysit, pull, model, settings, approver):
    settings.AGENT = "anthropic:claude-sonnet-4-6"
    babysit.watch(pull)
    output = 50 * len(model.requests)
    assert f"{model.totals.input + output:,} tokens, about $0.0" in approver.pull(pull).text
    assert f"{Spend.objects.first().tokens:,} tokens, $0.0" in approver.finding(babysit.finding(pull, "add")).text


def test_a_refusal_goes_back_to_the_model(babysit, pull, model):
    model.script = following(STEPS | {"investigate": [("final_result", CANDIDATE), *STEPS["investigate"]]})
    babysit.watch(pull)
    assert "was not read in this job" in json.dumps(model.requests[1])
    assert babysit.outcomes(pull) == ["reproduced"]


def test_a_model_that_keeps_failing_a_gate_leaves_the_claim_unsure(babysit, pull, model):
    model.script = following({"investigate": [("final_result", CANDIDATE)]})
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["unsure"]


def test_an_outage_pauses_jobs_and_is_no_verdict(babysit, pull, model):
    model.outage = 401
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["pending"]
    assert "Jobs are paused" in babysit.reasons(pull)["retrying"]
    model.outage = 0
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]


def test_a_missing_key_says_where_to_put_one(babysit, pull, model, settings, monkeypatch):
    settings.AGENT = "anthropic:claude-sonnet-4-6"
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    babysit.watch(pull)
    assert "Set ANTHROPIC_API_KEY" in babysit.reasons(pull)["retrying"]


def test_the_daily_cap_pauses_jobs_until_it_is_raised(babysit, pull, model, admin):
    Site.change(day_tokens=10)
    babysit.watch(pull)
    assert (Spend.objects.count(), babysit.outcomes(pull)) == (1, ["pending"])
    assert "today's cap" in babysit.reasons(pull)["retrying"]
    admin.open("/-/setup/").press("Save", nth=1, day_tokens=10**6)
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]


@pytest.mark.parametrize("limit", ["tokens", "steps"])
def test_a_job_that_reaches_its_limit_waits_with_no_verdict(babysit, pull, model, monkeypatch, limit):
    model.script = lambda brief, answers: ("list_files", {})
    Site.change(job_tokens=3_000) if limit == "tokens" else monkeypatch.setattr(model_api, "MOST_STEPS", 3)
    with pytest.raises(Problem, match="paused at its limit"):
        babysit.watch(pull)
    assert len(model.requests) <= 3
    assert (babysit.outcomes(pull), babysit.state(pull)) == (["pending"], "blocked")
    assert babysit.next()["role"] == "investigate"


@pytest.mark.both_databases
def test_a_job_that_someone_holds_is_left_to_them(babysit, pull, model, settings):
    settings.AGENT = ""
    babysit.watch(pull)
    babysit.next()
    settings.AGENT = "openai-chat:gpt-4o"
    babysit.sync()
    assert model.requests == []
