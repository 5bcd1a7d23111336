"""A pull request's line as its author gets it, and how long each step has waited."""

from datetime import timedelta

import pytest

from babysit.cycle import summaries, turns, waits
from babysit.cycle.turns import Seat
from babysit.readiness.values import Code, Move, Readiness, Reason, State
from babysit.state import waiting
from tests.support.story import COLLEAGUE, START, Story, drafted


def conflicting(s):
    return s.github(mergeable="CONFLICTING")


def rejected(s):
    return s.reviewed(COLLEAGUE, "", "CHANGES_REQUESTED")


def guarded(s):
    s.pull.repository.needs_another_approver = True
    return s


def step_for(story, seat):
    """The code that needs the person in that seat, if any does."""
    overview = story.overview()
    readiness = waiting.readiness(overview)
    seen = turns.by_seat(overview, readiness)
    if seat not in seen and seat is Seat.VIEWING_AUTHOR:
        return None
    line = summaries.authors_line(story.pull, seen[seat]) if seat in seen else summaries.line_for(story.pull, readiness)
    return line.code if line.group == "needs_you" else None


ROWS = {  # what needs an author who approves, and one who only views
    "ready": (lambda s: s, None, None),
    "a conflict": (conflicting, "conflicts", "conflicts"),
    "behind": (lambda s: s.github(merge_state="BEHIND"), "behind", "behind"),
    "a draft": (lambda s: s.github(draft=True), "draft", "draft"),
    "requested changes": (rejected, "changes_requested", "changes_requested"),
    "the reviewer was asked again": (lambda s: rejected(s).github(requested_reviewers=(COLLEAGUE,)), None, None),
    "a missing approval": (lambda s: s.github(review_decision="REVIEW_REQUIRED"), None, None),
    "another system's check": (lambda s: s.failed(run=None), "check_failed", "check_failed"),
    "an unsure diagnosis": (lambda s: s.failed(blame="unsure"), "check_failed", "check_failed"),
    "its log is being read": (lambda s: s.failed(log=False), None, None),
    "an agent diagnoses it": (lambda s: s.failed().given(has_agent=True), None, None),
    "no agent diagnoses it": (lambda s: s.failed(), "check_failed", "check_failed"),
    "its fix is drafted": (lambda s: s.failed(blame="branch").mended(), "check_action", None),
    "a re-run is offered": (lambda s: s.failed(blame="flaky"), "check_action", None),
    "an update is offered": (lambda s: s.failed(blame="stale_base"), "check_action", None),
    "re-runs are spent": (lambda s: s.failed(blame="flaky").reran(3), "check_failed", "check_failed"),
    "one of two is in hand": (lambda s: s.failed(log=False).failed("lint", run=None), "check_failed", "check_failed"),
    "an approval": (drafted, "approval_needed", None),
    "a conflict leads an approval": (lambda s: conflicting(drafted(s)), "conflicts", "conflicts"),
    "an approval leads requested changes": (lambda s: rejected(drafted(s)), "approval_needed", "changes_requested"),
    "an approval that another must give": (lambda s: guarded(drafted(s)), None, None),
    "a decision behind such an approval": (
        lambda s: guarded(drafted(s)).raised().investigated("unsure").story,
        "decision_needed",
        None,
    ),
}


@pytest.mark.parametrize("row", ROWS)
def test_what_needs_the_author(row):
    steps, *expected = ROWS[row]
    story = steps(Story())
    assert [step_for(story, Seat.AUTHOR), step_for(story, Seat.VIEWING_AUTHOR)] == expected


def test_a_former_login_bars_approving_and_brings_no_chores():
    assert step_for(guarded(conflicting(drafted(Story()))), Seat.FORMER_AUTHOR) is None


def waits_after(before, minutes, *codes):
    reasons = tuple(Reason(code, "Text.", Move.YOU) for code in codes)
    readiness = Readiness(State.BLOCKED, reasons)
    return waits.carried_on(before, map(waits.key, reasons), readiness, START + timedelta(minutes=minutes))


def test_a_wait_lasts_as_long_as_its_kind_of_reason():
    first = waits_after({}, 0, Code.DECISION_NEEDED, Code.THREAD_OPEN)
    second = waits_after(first, 1, Code.APPROVAL_NEEDED, Code.DECISION_NEEDED)
    third = waits_after(second, 2, Code.DECISION_NEEDED, Code.THREAD_OPEN)
    assert [wait["since"][11:16] for wait in third.values()] == ["12:00", "12:02"]


@pytest.mark.parametrize(("approvals", "is_more"), [(1, False), (2, False), (3, True)])
def test_only_a_further_reason_asks_for_more(approvals, is_more):
    before = waits_after({}, 0, *[Code.APPROVAL_NEEDED] * 2)
    assert waits.asks_more(before, waits_after(before, 1, *[Code.APPROVAL_NEEDED] * approvals)) == is_more
