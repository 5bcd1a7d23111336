"""Readiness over values."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babysit.github.values import Author, Check, Comment, RequiredCheck, Rules, Snapshot, Thread, WorkflowRun
from babysit.readiness.rule import Situation, assess
from babysit.readiness.values import Code, Move, Reason

NOW = datetime(2026, 1, 1, 12, tzinfo=UTC)
GREEN = Check(name="test", conclusion="success", number=1)
NAMES = dict.fromkeys(("id", "repository_id", "repository", "url", "title", "head_branch", "base", "viewer"), "x")
SNAPSHOT = Snapshot(
    **NAMES, number=1, author=Author(login="a"), head="h", head_repository="x", base_branch="main",
    mergeable="MERGEABLE", merge_state="CLEAN", checks=(GREEN,),
)  # fmt: skip
READY = Situation(
    snapshot=SNAPSHOT, now=NOW, head_seen_at=NOW, changed_at=NOW - timedelta(hours=1), confirmed_at=NOW,
    settle=timedelta(minutes=5), interval=timedelta(seconds=30),
)  # fmt: skip


def github(**facts):
    return lambda situation: replace(situation, snapshot=replace(situation.snapshot, **facts))


def ours(**facts):
    return lambda situation: replace(situation, **facts)


UNMET = {
    "draft": (github(draft=True), "the author"),
    "conflicts": (github(mergeable="CONFLICTING"), "the author"),
    "behind": (github(merge_state="BEHIND"), "the author"),
    "mergeability_unknown": (github(mergeable="UNKNOWN"), "automation"),
    "blocked_by_rules": (github(merge_state="BLOCKED"), "a maintainer"),
    "check_failed": (github(checks=(GREEN, Check(name="lint", conclusion="cancelled"))), "the author"),
    "check_running": (github(checks=(GREEN, replace(GREEN, number=2, conclusion=""))), "automation"),
    "no_checks": (github(checks=()), "automation"),
    "checks_unreadable": (github(checks_readable=False), "you"),
    "required_check_missing": (github(rules=Rules(checks=(RequiredCheck(name="deploy"),))), "automation"),
    "workflow_held": (
        github(workflow_runs=(WorkflowRun(number=1, name="CI", conclusion="action_required"),)),
        "a maintainer",
    ),
    "workflow_running": (github(workflow_runs=(WorkflowRun(number=1, name="Review"),)), "automation"),
    "changes_requested": (github(review_decision="CHANGES_REQUESTED"), "a reviewer"),
    "approval_missing": (github(review_decision="REVIEW_REQUIRED"), "a reviewer"),
    "thread_open": (ours(feedback=[Reason(Code.THREAD_OPEN, "Open.", Move.YOU)]), "you"),
    "not_quiet": (ours(changed_at=NOW), "time"),
    "stale": (ours(confirmed_at=NOW - timedelta(minutes=10)), "Babysit"),
    "unreadable": (ours(read_error="502."), "automation"),
}


def test_a_waived_thread_that_the_rules_need_resolved_is_named_as_the_block():
    rules, threads = Rules(threads_must_be_resolved=True), (Thread(id="t", path="a.py", line=1),)
    (reason,) = assess(github(merge_state="BLOCKED", rules=rules, threads=threads)(READY)).reasons
    assert reason.text == "The rules of main block the merge until every thread is resolved."


def test_with_nothing_unmet_it_is_ready():
    assert assess(READY).state == "ready"


@pytest.mark.parametrize("code", UNMET)
def test_each_unmet_condition_is_listed_with_whose_move_it_is(code):
    change, move = UNMET[code]
    assert [(reason.code, reason.move) for reason in assess(change(READY)).reasons] == [(code, move)]


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(sorted(UNMET)), min_size=1, max_size=6), st.integers(0, 299))
def test_adding_an_unmet_condition_never_yields_ready(codes, seconds):
    situation = replace(READY, now=NOW + timedelta(seconds=seconds))
    for code in codes:
        situation = UNMET[code][0](situation)
        assert assess(situation).state != "ready"


def test_a_required_check_from_the_wrong_app_does_not_count():
    pinned = github(checks=(replace(GREEN, app_id=1),), rules=Rules(checks=(RequiredCheck(name="test", app_id=2),)))
    assert [reason.code for reason in assess(pinned(READY)).reasons] == ["required_check_missing"]


def test_a_review_bots_green_check_is_no_ci():
    assert [reason.code for reason in assess(replace(READY, review_checks=[GREEN])).reasons] == ["no_checks"]


def test_time_that_was_slept_through_is_not_quiet():
    asleep = NOW - timedelta(minutes=4)
    woken = replace(READY, changed_at=asleep - timedelta(minutes=2), confirmed_at=asleep)
    assert [reason.code for reason in assess(woken).reasons] == ["not_quiet"]


def review(state, minute, login="sample-reviewer"):
    at = NOW - timedelta(minutes=60 - minute)
    return Comment(id="r", url="", author=Author(login=login), body="", created_at=at, state=state)


def unmet(situation):
    return [reason.code for reason in assess(situation).reasons]


@pytest.mark.parametrize(
    ("reviews", "decision", "against"),
    [
        ([review("CHANGES_REQUESTED", 1), review("COMMENTED", 2)], "", True),
        ([review("APPROVED", 2), review("CHANGES_REQUESTED", 1)], "", False),
        ([review("CHANGES_REQUESTED", 1), review("APPROVED", 2, "sample-colleague")], "", True),
        ([review("CHANGES_REQUESTED", 1)], "APPROVED", False),
    ],
)
def test_each_reviewers_last_word_counts_where_github_gives_no_decision(reviews, decision, against):
    assert unmet(github(reviews=tuple(reviews), review_decision=decision)(READY)) == ["changes_requested"] * against


@pytest.mark.parametrize("required", [False, True])
def test_a_review_bots_red_check_counts_only_if_it_is_required(required):
    red = Check(name="review", conclusion="failure", number=2)
    situation = github(checks=(GREEN, red), rules=Rules(checks=(RequiredCheck(name="review"),) * required))(READY)
    assert unmet(replace(situation, review_checks=[red])) == ["check_failed"] * required


def test_only_the_newest_attempt_counts():
    attempts = (GREEN, replace(GREEN, number=3), replace(GREEN, number=2, conclusion="failure"))
    assert unmet(github(checks=attempts)(READY)) == []


@pytest.mark.parametrize(
    ("run", "job", "expected"),
    [
        ("", "", ["check_running"]),
        ("", None, ["workflow_running"]),
        ("", "success", ["workflow_running"]),
        ("success", "success", []),
        ("failure", "failure", ["check_failed"]),
        ("failure", "success", ["check_failed"]),
        ("cancelled", None, ["check_failed"]),
    ],
)
def test_a_workflow_is_a_reason_only_where_its_jobs_do_not_speak_for_it(run, job, expected):
    jobs = () if job is None else (Check(name="build", conclusion=job, number=2, run=1),)
    runs = (WorkflowRun(number=1, name="Build", conclusion=run),)
    assert unmet(github(checks=(GREEN, *jobs), workflow_runs=runs)(READY)) == expected


def test_zero_checks_is_green_where_there_is_no_ci():
    assert assess(replace(github(checks=())(READY), has_no_ci=True)).state == "ready"


@pytest.mark.parametrize(("seconds", "state", "missing"), [(1199, "waiting", False), (1200, "blocked", True)])
def test_a_result_is_missing_after_twenty_minutes(seconds, state, missing):
    readiness = assess(replace(github(checks=())(READY), head_seen_at=NOW - timedelta(seconds=seconds)))
    assert (readiness.state, "it is missing" in readiness.reasons[0].text) == (state, missing)


@pytest.mark.parametrize(("quiet_for", "left"), [(0, "5 minutes"), (270.5, "30 seconds")])
def test_the_quiet_time_that_is_left_is_told(quiet_for, left):
    changed_at = NOW - timedelta(seconds=quiet_for)
    (reason,) = assess(replace(READY, changed_at=changed_at)).reasons
    assert (f"another {left} " in reason.text, reason.until) == (True, changed_at + READY.settle)
