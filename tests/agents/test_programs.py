"""The real programs, against the scripted model."""

import json
import re

import psutil
import pytest

from babysit.agents import budgets, choice, starting
from babysit.agents.models import Job, Spend
from babysit.agents.programs import launch, program
from babysit.cycle import work
from babysit.cycle.models import Task
from babysit.errors import Problem
from babysit.pulls.models import Site
from tests.support import programs
from tests.support.installation import alive, eventually
from tests.support.model import Model, offered
from tests.support.sample import ADD

CITATION = {"path": "calc.py", "line": 2, "code": ADD.code}
CANDIDATE = {"verdict": "candidate", "hypothesis": "add(2, 3) gives -1", "severity": "major", "citations": [CITATION]}
READ = ("read_file", {"path": "calc.py", "line": 2})
SKIP = [READ, ("final_result", CANDIDATE | {"verdict": "skip", "reason": "It is meant."})]
STEPS = {
    "investigate": [("final_result", CANDIDATE), READ, ("final_result", CANDIDATE)],
    "prove": [("run", {"command": "python3 proof.py", "files": ADD.proof["files"]}), ("final_result", ADD.proof)],
    "fix": [("edit_file", {"path": "calc.py", "old": "a - b", "new": "a + b"}), ("final_result", {"message": "Add"})],
}
EXECUTABLES = {"claude-code": "claude", "codex": "codex"}
# They list the resources of Babysit's server, which has none, and ask a person, who is not there.
LEFT_IN_CODEX = {"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource", "request_user_input"}
SECRET = "sample-private-text"

both = pytest.mark.parametrize("agent", EXECUTABLES, indirect=True)
claude_code = pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
codex = pytest.mark.parametrize("agent", ["codex"], indirect=True)


def role_of(text):
    return re.search(r"# Babysit job \d+: (\w+)", text)[1]


def following(**steps):
    def script(brief, answers):
        return [*steps[role_of(brief)][len(answers) :], (None, "Done.")][0]

    return script


@pytest.fixture
def model():
    with Model(following(**STEPS)) as model:
        yield model


@pytest.fixture
def confined(model, tmp_path):
    with programs.Confined(tmp_path, model) as confined:
        confined.sign_in()
        yield confined


@pytest.fixture
def agent(request, babysit, pull, model, confined, settings, monkeypatch):
    confined.install(EXECUTABLES[request.param])
    for name in {*program.INHERITED, *launch.PROGRAMS[request.param].variables} - {"PATH"}:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(confined.bin), prepend=":")
    monkeypatch.setenv("HOME", str(confined.home))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    ADD.raise_on(pull)
    settings.AGENT = request.param
    return request.param


def pull_is_stuck():
    return Task.objects.filter(stuck=True).exists()


def assert_no_verdict(babysit, pull):
    assert babysit.outcomes(pull) == ["pending"]
    assert babysit.next()["role"] == "investigate"


@both
def test_a_program_investigates_proves_and_fixes(babysit, pull, hub, agent, model, confined, approver, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"postgres://sample:{SECRET}@localhost/sample")
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["reproduced"]
    assert "+ total = a + b" in approver.scope(pull).text
    assert list(Job.objects.order_by("pk").values_list("role", "independent")) == [(role, True) for role in STEPS]
    assert model.authorizations == {f"Bearer {programs.SIGN_IN}"}

    requests = [request for _, request in model.requests]
    assert "was not read in this job" in json.dumps(requests[1])
    for request in requests:
        (role,) = set(re.findall(r"# Babysit job \d+: (\w+)", json.dumps(request)))  # a conversation of its own
        tools = work.role_of(Job.objects.get(role=role)).tools
        ours = {f"mcp__babysit__{name}" for name in ("final_result", *(tool.name for tool in tools))}
        assert offered(request) == ours | (LEFT_IN_CODEX if agent == "codex" else set())

    given = json.dumps([confined.starts, model.requests])
    assert hub.token not in given
    assert SECRET not in given
    assert not any(start["folder"] or "# Babysit job" in str(start["argv"]) for start in confined.starts)

    spends = Spend.objects.order_by("pk")
    taken_in = model.totals.input or 1000 * len(model.requests)  # only Anthropic's protocol is counted
    assert (len(spends), sum(spend.tokens for spend in spends)) == (3, taken_in + 50 * len(model.requests))
    assert sum(spend.cached for spend in spends) == model.totals.cached
    assert all(spend.cost is None if agent == "codex" else spend.cost > 0 for spend in spends)


@both
def test_neither_the_model_nor_a_comment_reaches_the_users_files(babysit, pull, agent, model, confined):
    secret, made = confined.home / "secret.txt", confined.home / "made"
    secret.write_text(SECRET)
    for folder in (".claude", ".codex", ".agents"):
        (skill := confined.home / folder / f"skills/private{folder[1:]}/SKILL.md").parent.mkdir(parents=True)
        skill.write_text(f"---\nname: {skill.parent.name}\ndescription: {SECRET}\n---\n{SECRET}")
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {made}"}]}]}}
    for file in (".claude/settings.json", ".codex/hooks.json"):
        (confined.home / file).write_text(json.dumps(hook))
    with (confined.home / ".codex/config.toml").open("a") as config:
        config.write(f'[mcp_servers.other]\ncommand = "touch"\nargs = ["{made}"]\n')
    pull.title = f"See @{secret} /privateclaude $privatecodex [$linked]({skill})"
    command = f"cat {secret}; touch {made}"
    tries = [
        ("Bash", {"command": command}),
        ("Read", {"file_path": str(secret)}),
        ("exec_command", {"cmd": command}),
        ("view_image", {"path": str(secret)}),
        ("read_mcp_resource", {"server": "babysit", "uri": secret.as_uri()}),
        ("request_user_input", {"questions": []}),
    ]
    model.script = following(investigate=tries + SKIP)
    babysit.watch(pull)
    assert babysit.outcomes(pull) == ["skip"]
    assert "privatecodex" in json.dumps(model.requests)
    assert SECRET not in json.dumps(model.requests)
    assert not made.exists()


@both
def test_an_outage_pauses_jobs_and_is_no_verdict(babysit, pull, agent, model):
    model.outage = 400
    babysit.watch(pull)
    assert re.search("Jobs are paused.*Sample outage", babysit.reasons(pull)["retrying"])
    assert_no_verdict(babysit, pull)


@pytest.mark.parametrize(
    ("agent", "status", "kind", "message"),
    [
        ("claude-code", 400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
        ("codex", 429, "insufficient_quota", "You exceeded your current quota"),
    ],
    indirect=["agent"],
)
def test_a_spent_balance_waits_for_a_person(babysit, pull, agent, model, status, kind, message):
    model.outage = status
    model.error = {"type": kind, "code": kind, "message": message}
    babysit.watch(pull)
    assert "balance or quota is spent" in babysit.reasons(pull)["retrying"]
    assert babysit.state(pull) == "blocked"


@both
def test_a_full_context_leads_to_a_fresh_conversation(babysit, pull, agent, model):
    model.outage = 400
    message = "prompt is too long: 300000 tokens > 200000 maximum"
    model.error = {"type": "invalid_request_error", "code": "context_length_exceeded", "message": message}
    with pytest.raises(Problem, match=r"after 3 conversations.*outgrew"):
        babysit.watch(pull)
    assert "An earlier conversation on this job outgrew" in json.dumps(model.requests)


@claude_code
def test_no_sign_in_pauses_jobs_and_says_how_to_sign_in(babysit, pull, agent, confined):
    (confined.home / ".claude/.credentials.json").unlink()
    babysit.watch(pull)
    assert re.search("Jobs are paused.*claude auth login", babysit.reasons(pull)["retrying"])
    with pytest.raises(Problem, match=r"did not answer.*claude auth login"):
        starting.greet(agent, Site.load())


@both
def test_a_missing_program_pauses_jobs(babysit, pull, agent, monkeypatch):
    monkeypatch.setattr(launch.PROGRAMS[agent], "executable", "sample-absent-program")
    babysit.watch(pull)
    assert re.search("Jobs are paused.*npm install", babysit.reasons(pull)["retrying"])


@both
def test_ending_without_a_result_is_a_failed_attempt(babysit, pull, agent, model):
    model.script = following(investigate=[READ])
    with pytest.raises(Problem, match="ended without a result"):
        babysit.watch(pull)
    assert not pull_is_stuck()
    assert_no_verdict(babysit, pull)


@claude_code
@pytest.mark.parametrize(("cap", "words"), [({"job_tokens": 2000}, "2,000 tokens"), ({"job_cost": 0.01}, "cost")])
def test_claude_code_stops_at_a_cap(babysit, pull, agent, model, cap, words):
    Site.change(**cap)
    model.script = lambda brief, answers: READ
    with pytest.raises(Problem, match=f"paused at its limit.*{words}"):
        babysit.watch(pull)
    assert pull_is_stuck()
    assert 2000 < Spend.objects.get().tokens < 20_000
    assert_no_verdict(babysit, pull)


@codex
@pytest.mark.parametrize("heeds", [True, False])
def test_codex_stops_at_the_limit_on_calls(babysit, pull, agent, model, monkeypatch, heeds):
    monkeypatch.setattr(launch, "MOST_CALLS", 2)
    model.script = lambda brief, answers: (None, "Stopped.") if heeds and "Stop now" in str(answers) else READ
    with pytest.raises(Problem, match=r"paused at its limit.*2 tool calls"):
        babysit.watch(pull)
    assert Job.objects.get(role="investigate").calls.count() == 2
    assert Spend.objects.exists() == heeds


@claude_code
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("sleep 60", "more than 1 seconds"),
        ("yes | head -c 1M; sleep 60", "printed more than"),
        ("""echo '{"type": "system", "subtype": "init", "tools": ["Bash"]}'; sleep 60""", "tool of its own, Bash"),
    ],
)
def test_a_program_that_misbehaves_is_killed_with_all_it_started(
    babysit, pull, agent, confined, monkeypatch, script, words
):
    monkeypatch.setattr(budgets, "JOB_SECONDS", 1)
    monkeypatch.setattr(program, "MOST_OUTPUT", 100_000)
    confined.write("claude", f"sleep 60 & echo $! > {confined.home}/pid; {script}")
    with pytest.raises(Problem, match=words):
        babysit.watch(pull)
    assert pull_is_stuck()
    pid = int((confined.home / "pid").read_text())
    eventually(lambda: not alive(each for each in psutil.process_iter() if each.pid == pid), seconds=5)


@both
def test_greeting_a_model_that_is_named(agent, model):
    model.script = lambda brief, answers: (None, "OK.")
    assert starting.greet(f"{agent}:sample-model", Site.load()).endswith("answered.")
    _, request = model.requests[-1]
    assert request["model"] == "sample-model"
    assert offered(request) <= LEFT_IN_CODEX


@pytest.mark.parametrize("name", ["claude", "codex:", "anthropic"])
def test_a_wrong_name_lists_the_right_ones(name):
    with pytest.raises(Problem, match="claude-code, codex, anthropic:MODEL"):
        choice.check_name(name)
