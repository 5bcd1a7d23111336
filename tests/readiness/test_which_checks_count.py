"""From what GitHub shows of CI to the reasons, with no database between."""

from dataclasses import replace
from datetime import timedelta

import pytest

from babysit.github import read
from babysit.github.address import Address, Server
from babysit.github.client import Client
from babysit.github.values import Check, WorkflowRun
from babysit.pulls import codec
from tests.support.story import START, Story


@pytest.fixture
def pull(hub, repo):
    hub.now = lambda: START
    return repo.open_pull("Add a file", {"new.py": ""})


@pytest.fixture
def story(hub, pull):
    def story():
        with Client(Server.parse(hub.url), hub.token) as client:
            snapshot = read.snapshot(client, Address("acme", "widgets", pull.number))
        told = Story().moved(snapshot.head)
        told.pull.snapshot = replace(snapshot, merge_state="CLEAN")
        return told

    return story


def codes(story):
    return sorted(set(story.reasons()) - {"not_quiet", "diagnosing"})


def run(*jobs, name="CI", path="", event="pull_request", stated=None):
    """Each job is "name: conclusion"."""

    def step(pull):
        results = pull.results_on()
        started = results.start(name, path, event)
        for job in jobs:
            job_name, _, conclusion = job.rpartition(": ")
            results.job(started, job_name, None if conclusion == "running" else conclusion)
        if stated:
            started.follows_jobs, started.stated = False, stated

    return step


def rerun(*conclusions):
    def step(pull):
        results = pull.results_on()
        results.rerun_failed_jobs(results.runs[-1])
        for job, conclusion in zip(results.checks[-len(conclusions) :], conclusions, strict=True):
            results.end(job, conclusion)

    return step


def copilot(conclusion):
    return lambda pull: pull.results_on().start_copilot(conclusion)


def left_draft(pull):
    pull.draft = True
    pull.hub.now = lambda: START + timedelta(seconds=1)
    pull.draft = False


def required(name):
    return lambda pull: pull.repository.required_checks.append(name)


def status(pull):
    pull.status("licence")


GREEN = run("test: success")
SKIPPED = run("test: skipped", "lint: skipped")
LABELLED = run("label: success", name="Label", event="pull_request_target")
SPELLED = run("spell: success", name="Spell")
ON_REVIEW = {"name": "Answer", "event": "pull_request_review"}
CODEQL = {"name": "CodeQL", "event": "dynamic", "path": "dynamic/github-code-scanning/codeql"}
CASES = {
    "one name in two files": (
        [run("test: failure", path="a.yml"), run("test: success", path="b.yml")],
        ["check_failed"],
    ),
    "a held run of another file": ([run(path="a.yml", stated="action_required"), GREEN], ["workflow_held"]),
    "one name for two events": ([run("test: failure", event="push"), GREEN], ["check_failed"]),
    "one name in one run": ([run("test: failure", "test: success")], ["check_failed"]),
    "a namesake still runs": ([run("test: running", "test: success")], ["check_running"]),
    "a namesake is re-run": ([run("test: failure", "test: success"), rerun("success")], []),
    "one of two fails again": ([run("test: failure", "test: failure"), rerun("failure", "success")], ["check_failed"]),
    "a re-run keeps the other jobs": ([required("lint"), run("lint: success", "test: failure"), rerun("success")], []),
    "an unexpanded matrix job": ([run("test (${{ matrix.os }}): cancelled"), run("test (linux): success")], []),
    "the new run is queued": ([required("test"), run("test: cancelled"), run()], ["workflow_running"]),
    "the new run lacks a required job": ([required("test"), GREEN, run("lint: success")], ["required_check_missing"]),
    "skipped as a draft": ([SKIPPED, left_draft], ["no_checks"]),
    "skipped, with no draft known": ([SKIPPED], ["no_checks"]),
    "skipped as a draft, and run since": ([SKIPPED, left_draft, GREEN], []),
    "skipped as a draft, beside a labeller": ([SKIPPED, LABELLED, status, left_draft], ["no_checks"]),
    "required, and skipped as a draft": ([required("test"), SKIPPED, SPELLED, left_draft], ["no_checks"]),
    "required, and skipped after the draft": ([required("test"), left_draft, SKIPPED, SPELLED], []),
    "a workflow that always skips": ([GREEN, run("merge: skipped", name="Robots"), left_draft], []),
    "some jobs are skipped": ([required("test"), run("changes: success", "test: skipped"), left_draft], []),
    "passed, then skipped for a label": ([GREEN, SKIPPED], []),
    "cancelled, then skipped": ([run("setup: success", "test: cancelled"), SKIPPED], ["no_checks"]),
    "only Copilot ran": ([copilot("success")], ["no_checks"]),
    "Copilot's quota is spent": ([GREEN, copilot("failure")], ["reviewer_stopped"]),
    "Copilot has quota again": ([GREEN, copilot("failure"), copilot("success")], []),
    "Copilot is reviewing": ([GREEN, copilot(None)], ["check_running", "reviewer_outstanding"]),
    "CodeQL is no reviewer": ([GREEN, run("Analyze: failure", **CODEQL)], ["check_failed"]),
    "a review's run is held": ([GREEN, run(**ON_REVIEW, stated="action_required")], []),
    "only a review's run is held": ([run(**ON_REVIEW, stated="action_required")], ["no_checks"]),
    "only a review's run passed": ([run("answer: success", **ON_REVIEW)], ["no_checks"]),
    "a held run hides no failure": (
        [GREEN, run("e2e: failure", **ON_REVIEW), run(**ON_REVIEW, stated="action_required")],
        ["check_failed"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_ci_amounts_to(pull, story, case):
    steps, expected = CASES[case]
    for step in steps:
        step(pull)
    told = story()
    assert codes(told) == expected
    assert bool(told.overview().failures) == ("check_failed" in expected)


@pytest.mark.parametrize("case", ["one name in two files", "one name in one run", "Copilot's quota is spent"])
def test_a_token_that_may_not_read_check_runs_sees_the_same(hub, pull, story, case):
    steps, expected = CASES[case]
    for step in steps:
        step(pull)
    hub.fine_grained = True
    assert codes(story()) == sorted([*expected, "checks_unreadable"])


def test_a_runs_jobs_are_asked_for_only_in_doubt_and_a_refusal_keeps_the_failure(hub, pull, story):
    run("test: success", "test: success", "lint: failure")(pull)
    story()
    assert not any("/jobs" in line for line in hub.requests)
    rerun("success")(pull)
    hub.fail("/jobs", 403)
    assert codes(story()) == ["check_failed"]
    assert codes(story()) == []


def job(number, conclusion, name="test", **fields):
    return Check(name=name, conclusion=conclusion, number=number, **{"run": 7, "workflow": "CI"} | fields)


@pytest.mark.parametrize(
    ("jobs", "ended_as", "expected"),
    [
        ([job(1, "failure"), job(2, "success")], "success", []),
        ([job(1, "failure"), job(2, "success")], "failure", ["check_failed"]),
        ([job(1, "failure", "lint", run=6), job(2, "success")], "success", ["check_failed"]),
        ([job(1, "skipped")], "skipped", ["no_checks"]),
        ([job(1, "success", "copilot-pull-request-reviewer", event="dynamic")], "success", ["no_checks"]),
    ],
)
def test_a_snapshot_that_an_earlier_release_stored_goes_by_names(jobs, ended_as, expected):
    story = Story(checks=tuple(jobs), workflow_runs=(WorkflowRun(number=7, name="CI", conclusion=ended_as),))
    stored = codec.dump(story.pull.snapshot)
    for part in (stored, *stored["checks"], *stored["workflow_runs"]):
        for name in ("workflow_id", "replaced", "path", "review_requests", "left_draft_at", "permissions"):
            part.pop(name, None)
    story.pull.snapshot = codec.load(stored)
    assert codes(story) == expected
