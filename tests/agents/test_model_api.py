import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from django.utils import timezone

from babysit.agents import model_api, pauses
from babysit.agents.budgets import Spent
from babysit.agents.models import Job, Pause, Spend
from babysit.cycle import advance
from babysit.cycle.models import Task
from babysit.demo.model import role_in
from babysit.errors import Problem
from babysit.pulls import watching
from babysit.pulls.models import Event, Site
from babysit.readiness.models import Notice
from babysit.worker import idle, leases, runner
from tests.support.model import CutOff, Model
from tests.support.prompt_cache import PromptCache
from tests.support.sample import ADD, BOT, CALC

CITATION = {"path": "calc.py", "line": 2, "code": ADD.code}
CANDIDATE = {"verdict": "candidate", "hypothesis": "add(2, 3) gives -1", "severity": "major", "citations": [CITATION]}
UNSURE = {"verdict": "unsure", "reason": "A sample reason."}
CLAUDE = "anthropic:claude-sonnet-4-6"
TOO_LONG = {"type": "invalid_request_error", "message": "prompt is too long: 300000 tokens > 200000 maximum"}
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


def unsure(brief, answers):
    return "final_result", {} if role_in(brief) == "group" else UNSURE


def work_as_a_worker():
    """Unlike `sync`, it takes only what is due."""
    while task := leases.due().first():
        runner.attempt(task.pk)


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
    settings.AGENT = CLAUDE
    pull.body = "A sample description. " * 3_000
    pull.thread(BOT, "calc.py", 6, "**Halving rounds down.**")
    model.script = unsure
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
    settings.AGENT = CLAUDE
    babysit.watch(pull)
    totals = model.totals
    page = approver.pull(pull).text
    assert f"{totals.input + 50 * len(model.requests):,} tokens, about $0.0" in page
    assert f"The prompt cache served {totals.cached:,} of them" in page
    # At $3 a million, a read saves nine tenths. A write costs a quarter more, or twice as much for an hour.
    saved = 0.9 * totals.cached - 0.25 * totals.written - 0.75 * totals.written_for_an_hour
    assert float(Spent.of().saved) == pytest.approx(saved * 3 / 10**6, abs=1e-5)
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
    model.outage = 500
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["pending"]
    assert "Jobs are paused" in babysit.reasons(pull)["retrying"]
    model.outage = 0
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]


def test_an_error_that_is_cut_short_shows_no_part_of_the_key(babysit, pull, model, monkeypatch):
    key = "sample-key-" * 40
    monkeypatch.setenv("OPENAI_API_KEY", key)
    model.outage = 400
    model.error = {"type": "invalid_request_error", "message": f"Not for {key}"}
    babysit.watch(pull)
    said = babysit.reasons(pull)["retrying"]
    assert "Not for" in said
    assert "sample-key" not in said


def test_a_missing_key_says_where_to_put_one(babysit, pull, model, settings, monkeypatch):
    settings.AGENT = CLAUDE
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


@pytest.fixture
def waiting(babysit, pull, hub, model, settings):
    """Two pull requests, each with a job that nobody has started."""
    other = hub.repository("acme/other", {"README": "Sample"}).open_pull("Add a calculator", {"calc.py": CALC})
    ADD.raise_on(other)
    settings.AGENT = ""
    babysit.run("watch", other.url)
    babysit.watch(pull)
    settings.AGENT = CLAUDE
    model.script = unsure
    return pull, other


@pytest.mark.parametrize("kind", ["seconds", "date", "too long"])
def test_every_job_waits_as_long_as_the_provider_asks(babysit, waiting, model, kind):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=900), usegmt=True)
    model.outage = 429
    model.retry_after = {"seconds": "900", "date": date, "too long": "9" * 30}[kind]
    work_as_a_worker()
    babysit.sync()
    assert len(model.requests) == 1
    seconds = pauses.LONGEST_WAIT if kind == "too long" else 900
    waits = [(task.due_at - timezone.now()).total_seconds() for task in Task.objects.filter(attempts=0)]
    assert waits == [pytest.approx(seconds, abs=120)] * 2
    assert all("has asked Babysit to wait" in babysit.reasons(pull)["retrying"] for pull in waiting)

    model.outage = 0
    Pause.objects.update(until=timezone.now())
    babysit.sync()
    assert [babysit.outcomes(pull) for pull in waiting] == [["unsure"]] * 2


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("status", "error", "remedy"),
    [
        (401, "invalid x-api-key", "Set ANTHROPIC_API_KEY to another"),
        (400, "Your credit balance is too low to access the Anthropic API.", "Add credit"),
    ],
)
def test_a_refusal_stops_all_jobs_with_one_message(babysit, waiting, model, admin, monkeypatch, status, error, remedy):
    model.outage = status
    model.error = {"type": "invalid_request_error", "message": error}
    for _ in range(runner.MOST_ATTEMPTS + 1):
        Task.objects.update(due_at=timezone.now())
        work_as_a_worker()
    assert len(model.requests) == 1
    assert list(Task.objects.values_list("attempts", "stuck")) == [(0, False)] * 2
    (said,) = {babysit.reasons(pull)["retrying"] for pull in waiting}
    assert remedy in said
    assert [babysit.state(pull) for pull in waiting] == ["blocked"] * 2
    for pull in waiting:
        advance.advance(watching.find(pull.url))
    assert Notice.objects.filter(text=said).count() == 1

    model.outage = 0
    if status == 401:
        monkeypatch.setenv("ANTHROPIC_API_KEY", "another-sample-key")
        Task.objects.update(due_at=timezone.now())
    else:
        admin.pull(waiting[0]).press("Try again")
    work_as_a_worker()
    assert [babysit.outcomes(pull) for pull in waiting] == [["unsure"]] * 2


def test_a_request_that_fails_for_one_job_holds_up_no_other(babysit, waiting, model):
    model.outage = 400
    runner.attempt(leases.due().first().pk)
    model.outage = 0
    work_as_a_worker()
    assert sorted(babysit.outcomes(pull) for pull in waiting) == [["pending"], ["unsure"]]


def test_a_pull_requests_budget_stops_only_its_own_jobs(babysit, waiting, model, admin):
    pull, other = waiting
    Job.objects.get(pull=watching.find(pull.url)).spends.create(tokens=40_000_000)
    with pytest.raises(Problem, match="spent its budget of 30,000,000 tokens"):
        babysit.sync()
    assert (babysit.outcomes(pull), babysit.outcomes(other)) == (["pending"], ["unsure"])
    assert "Raise the cap per pull request" in babysit.reasons(pull)["stuck"]
    assert Event.objects.filter(text__contains="its budget").count() == 1
    admin.open("/-/setup/").press("Save", nth=1, pull_tokens=10**8)
    babysit.sync()
    assert babysit.outcomes(pull) == ["unsure"]


def test_only_a_role_with_an_agent_is_started(babysit, pull, model, settings, admin):
    settings.AGENT = ""
    settings.ROLE_AGENTS = {"investigate": "openai-chat:sample-small"}
    babysit.watch(pull)
    assert {request["model"] for _, request in model.requests} == {"sample-small"}
    assert "No agent is set for that" in babysit.reasons(pull)["no_agent"]
    assert not idle.has_tasks()
    assert "openai-chat:sample-small works the investigate jobs" in admin.open("/-/setup/").text
    assert "No agent is set for group, prove" in admin.open("/").text
    settings.ROLE_AGENTS = {"prove": CLAUDE}
    assert idle.has_tasks()
    assert "no_agent" not in babysit.reasons(pull)


def test_a_job_keeps_its_edits_through_a_cut_off_reply_a_full_context_and_an_outage(babysit, pull, model, settings):
    settings.AGENT = CLAUDE
    edit, result = STEPS["fix"]
    briefs = []

    def script(brief, answers):
        if role_in(brief) != "fix":
            return following(STEPS)(brief, answers)
        if not answers:
            briefs.append(brief)
        if len(briefs) == 1:
            return ("write_file", CutOff(path="calc.py", text="def ad")) if answers else edit
        if len(briefs) == 2:
            model.outage, model.error = 400, TOO_LONG
        elif len(briefs) == 3:
            model.outage, model.error = 403, {}
        return result if len(briefs) == 4 else ("list_files", {})

    def fail_once(path, request, respond=model.respond):
        was_out = model.outage
        answer = respond(path, request)
        model.outage = 0 if was_out else model.outage
        return answer

    model.script, model.respond = script, fail_once
    babysit.watch(pull)
    assert "Jobs are paused" in babysit.reasons(pull)["retrying"]
    babysit.sync()
    job = Job.objects.get(role="fix")
    assert (job.end, job.edits) == ("accepted", {"calc.py": CALC.replace("a - b", "a + b")})
    assert ["+    total = a + b" in brief for brief in briefs] == [False, True, True, True]
    assert "reply cut off" in briefs[1]
    assert "outgrew" in briefs[2]


def test_replies_that_are_always_cut_off_end_with_no_verdict(babysit, pull, model, settings):
    settings.AGENT = CLAUDE
    model.script = lambda brief, answers: ("final_result", CutOff(UNSURE))
    with pytest.raises(Problem, match="paused after 3 conversations"):
        babysit.watch(pull)
    assert (len(model.requests), Spend.objects.count(), babysit.outcomes(pull)) == (3, 3, ["pending"])


def test_the_whole_edits_of_a_cut_off_reply_are_made(babysit, pull, model):
    respond = model.respond

    def cut_off_in_a_second_call(path, request):
        status, kind, body = respond(path, request)
        answer = json.loads(body)
        (choice,) = answer["choices"]
        calls = choice["message"]["tool_calls"]
        if calls[0]["function"]["name"] == "edit_file":
            calls.append(calls[0] | {"id": "cut", "function": {"name": "write_file", "arguments": '{"path": "ca'}})
            choice["finish_reason"] = "length"
            model.script = following({"fix": STEPS["fix"][1:]})
        return status, kind, json.dumps(answer)

    model.respond = cut_off_in_a_second_call
    babysit.watch(pull)
    assert Job.objects.get(role="fix", end="accepted").edits == {"calc.py": CALC.replace("a - b", "a + b")}


def test_a_short_wait_is_sat_out_in_the_same_conversation(babysit, pull, model):
    model.script = unsure
    model.outage, model.retry_after = 429, "1"
    times = []

    def fail_once(path, request, respond=model.respond):
        times.append(timezone.now())
        model.outage = 429 if len(times) == 1 else 0
        return respond(path, request)

    model.respond = fail_once
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["unsure"]
    assert times[1] - times[0] >= timedelta(seconds=0.9)
