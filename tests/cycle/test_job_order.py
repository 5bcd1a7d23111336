"""Which job is given next, which are opened at all, and how large one may be."""

import json

import pytest

from babysit import limits
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.cycle import work
from babysit.errors import Problem
from babysit.pulls.models import Pull
from babysit.worker import runner
from tests.support.sample import ADD, BOT, DOUBLE, HALF, PERSON


@pytest.fixture
def three(babysit, pull):
    """Their findings, in the order in which they should be worked."""
    pull.thread(BOT, "calc.py", 2, f"P3: {ADD.comment}")
    pull.thread(PERSON, "calc.py", 12, HALF.comment)
    pull.thread(BOT, "calc.py", 21, f"P0: {DOUBLE.comment}")
    babysit.watch(pull)
    return [babysit.finding(pull, case.comment) for case in (DOUBLE, HALF, ADD)]


def test_nothing_is_opened_before_the_grouping_and_then_the_serious_go_first(babysit, three):
    job = babysit.next()
    assert (job["role"], babysit.next(), Job.objects.count()) == ("group", {"job": None}, 1)
    babysit.submit(job, {})
    assert [babysit.next()["finding"] for _ in three] == three


def test_whoever_names_a_role_or_a_finding_need_not_wait(babysit, pull, approver, three):
    assert babysit.json("agent", "next", "--finding", three[2])["finding"] == three[2]
    assert (babysit.next("investigate")["finding"], Job.objects.count()) == (three[0], 3)
    assert "Take this job" in approver.pull(pull).press("Work the job").text
    assert [babysit.next()["job"] for _ in range(2)] == [Job.objects.get(role="group").pk, None]
    with pytest.raises(Problem, match="no finding 999999"):
        babysit.json("agent", "next", "--finding", 999_999)


@pytest.mark.both_databases
@pytest.mark.parametrize("queued", [False, True], ids=["sync", "the queue"])
def test_babysits_own_agent_works_in_that_order_too(babysit, three, monkeypatch, queued):
    babysit.submit(babysit.next(), {})
    worked = []

    def start(job):
        worked.append(job.finding)
        Job.objects.filter(pk=job.pk).update(end="gave_up")

    monkeypatch.setattr("babysit.agents.choice.chosen", lambda site: "a sample agent")
    monkeypatch.setattr(work, "start_agent", start)
    monkeypatch.setattr(runner, "dispatch", lambda: None)
    for _ in three if queued else ():
        runner.run("long")
    runner.drain()
    assert worked == three


@pytest.mark.both_databases
def test_only_a_job_that_nobody_has_seen_moves_to_a_new_head(babysit, pull, three):
    babysit.submit(babysit.next(), {})
    taken = babysit.next()
    began_on = pull.head
    pull.push({"README.md": "Later.\n"})
    babysit.sync()
    heads = dict(Job.objects.filter(role="investigate", end="").values_list("pk", "head"))
    assert (heads.pop(taken["job"]), list(heads.values())) == (began_on, [pull.head] * 2)
    assert not Job.objects.filter(end="withdrawn").exists()


def test_a_job_stays_under_the_limit_and_a_tool_has_the_rest(babysit, pull):
    pull.body = '"Quoted"\n' * 6_000 + "The last words."
    ADD.raise_on(pull)
    babysit.watch(pull)
    printed = babysit.run("agent", "next")
    job = json.loads(printed)
    assert (len(printed) < limits.JOB, ADD.comment in job["brief"]) == (True, True)
    assert job["tools"][-1]["name"] == "read_brief"
    answers = [babysit.call(job, "read_brief")]
    while "truncated" in answers[-1]:
        answers.append(babysit.call(job, "read_brief", offset=sum(len(each["text"]) for each in answers)))
    whole = job["brief"] + "".join(each["text"] for each in answers)
    assert (whole.count("Quoted"), "The last words." in whole) == (6_000, True)


@pytest.mark.parametrize("name", RoleName)
def test_every_roles_tools_and_instructions_leave_room_for_a_brief(name):
    role = work.role_of(Job(pull=Pull(), role=name, finding=1, rest_of_brief="More."))
    fixed = [role.instructions, [tool.describe() for tool in role.tools], role.result.model_json_schema()]
    assert len(json.dumps({"job": fixed}, indent=2)) < limits.JOB * 2 // 3
