"""Where a failed check stands: each row tells what was recorded, then the stage and what is needed."""

import pytest

from babysit.agents.questions import ToFixFailure
from babysit.state.needs import JobNeed
from tests.support.story import Story


def ours(s):
    return s.failed(blame="branch")


def sent_back(s):
    ours(s).fix(ToFixFailure(cause="cause"), "sound", sent_back="Too wide.")
    return s


def outlasting(s, check):
    """A draft from a job that began before the push, and ended after it."""
    fix = s.fix(ToFixFailure(cause="cause"), None)
    s.moved()
    fix.job.ended_at = s.tick()
    if check:
        s.check(fix, check)
    return ours(s)


ROWS = {
    "green": (lambda s: s, []),
    "running": (lambda s: s.reported("unit", "", run=7), []),
    "passed on a later attempt": (lambda s: s.failed().reported("unit", run=7), []),
    "a review bot's check": (lambda s: s.reported("Cursor Bugbot", "failure", app="cursor"), []),
    "its log is unread": (lambda s: s.failed(log=False), ["investigate task:read_log"]),
    "timed out": (lambda s: s.reported("unit", "timed_out", run=7), ["investigate task:read_log"]),
    "its log has expired": (lambda s: s.failed(error="It has expired."), ["decide"]),
    "another CI system": (lambda s: s.failed(run=None, log=False), ["decide"]),
    "undiagnosed": (lambda s: s.failed(), ["investigate job:diagnose"]),
    "its job was given up": (lambda s: s.failed().opened(end="gave_up"), ["decide"]),
    "unsure": (lambda s: s.failed(blame="unsure"), ["decide"]),
    "flaky": (lambda s: s.failed(blame="flaky"), ["settled"]),
    "a stale base": (lambda s: s.failed(blame="stale_base"), ["settled"]),
    "the branch's": (ours, ["fix job:fix"]),
    "diagnosed again": (lambda s: s.failed(blame="flaky").failed(blame="branch"), ["fix job:fix"]),
    "another cause": (
        lambda s: s.failed(blame="flaky").failed("lint", cause="other"),
        ["settled", "investigate job:diagnose"],
    ),
    "an unchecked draft": (lambda s: ours(s).mended(None), ["recheck task:check_fix"]),
    "a sound draft": (lambda s: ours(s).mended(), ["drafted"]),
    "an unsound draft": (lambda s: ours(s).mended("unsound"), ["fix job:fix"]),
    "an uncheckable draft": (lambda s: ours(s).mended("unable"), ["decide"]),
    "a draft that was sent back": (sent_back, ["fix job:fix"]),
    "a draft for another cause": (lambda s: ours(s).mended(cause="other"), ["fix job:fix"]),
    "a draft that outlasted a push": (lambda s: outlasting(s, None), ["recheck task:check_fix"]),
    "and is sound after it": (lambda s: outlasting(s, "sound"), ["drafted"]),
    "and is in it, to no effect": (lambda s: outlasting(s, "contained"), ["fix job:fix"]),
    "a draft for an old head": (lambda s: ours(s.mended().moved()), ["fix job:fix"]),
}


def told(failure):
    need = failure.need
    if isinstance(need, JobNeed):
        return f"{failure.stage} job:{need.question.role}"
    return failure.stage + (f" task:{need.kind}" if need else "")


@pytest.mark.parametrize("row", ROWS)
def test_where_a_failed_check_stands(row):
    steps, expected = ROWS[row]
    assert [told(failure) for failure in steps(Story()).overview().failures] == expected


def test_one_cause_across_a_matrix_is_one_item():
    story = Story().failed("unit (3.11)").failed("unit (3.12)").failed("lint", cause="other")
    assert [(failure.title, failure.key) for failure in story.overview().failures] == [
        ("unit (3.11) and 1 more", "check:cause"),
        ("lint", "check:other"),
    ]


def test_failures_without_logs_are_told_apart():
    story = Story().failed("unit", log=False).failed("lint", log=False)
    assert len({failure.key for failure in story.overview().failures}) == 2


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        (lambda s: s.reported("build", "failure", summary="3 specs broke"), "3 specs broke"),
        (lambda s: s.reported("build", "failure"), "It is from another CI system, and gave no summary."),
        (lambda s: s.failed(error="It has expired."), "Its log cannot be read. It has expired."),
    ],
)
def test_a_person_is_told_why_it_cannot_be_diagnosed(steps, why):
    assert [failure.why for failure in steps(Story()).overview().failures] == [why]
