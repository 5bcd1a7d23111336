"""A pull request's line in the inbox."""

import pytest

from babysit.cycle import summaries
from babysit.readiness.values import Code, Move, Reason
from babysit.state import waiting
from tests.support.story import Story, drafted, skipped


def raised(s):
    return s.raised().story


ROWS = {
    "ready": (lambda s: s, ("ready", "Looks ready. Your call to merge.", 0)),
    "not watched": (lambda s: raised(s).with_pull(watching=False), ("done", "Not watched.", 0)),
    "merged": (lambda s: s.with_pull(watching=False, state="merged"), ("done", "Merged.", 0)),
    "the author's move": (lambda s: s.github(draft=True).reported("unit", ""), ("waiting", "It is a draft.", 1)),
    "Babysit's move comes before others'": (
        lambda s: raised(s).given(has_agent=True).github(draft=True),
        ("working", "“It subtracts” has yet to be investigated.", 1),
    ),
    "your move comes before Babysit's": (
        lambda s: raised(s).given(has_agent=True).raised().investigated("unsure").story,
        ("needs_you", "“It subtracts” needs a decision. It is meant.", 1),
    ),
    "an approval comes first": (
        lambda s: drafted(raised(s)),
        ("needs_you", "The fix for “It subtracts” waits for approval.", 1),
    ),
    "the advice on agents is left out": (raised, ("needs_you", "“It subtracts” has yet to be investigated.", 0)),
    "several alike": (lambda s: skipped(drafted(raised(s))), ("needs_you", "2 findings wait for approval.", 1)),
    "several being delivered": (
        lambda s: drafted(drafted(s)).approved(),
        ("working", "2 findings are approved, and being delivered.", 0),
    ),
    "GitHub cannot be read": (
        lambda s: raised(s).given(has_agent=True).with_pull(read_error="502."),
        ("waiting", "502. What is shown is from 01 Jan 12:00 UTC.", 1),
    ),
}


@pytest.mark.parametrize("row", ROWS)
def test_the_group_the_words_and_how_many_reasons_are_left_unsaid(row):
    steps, expected = ROWS[row]
    story = steps(Story())
    line = summaries.line_for(story.pull, waiting.readiness(story.overview()))
    assert (line.group, line.text, line.others) == expected


@pytest.mark.parametrize(
    ("code", "waivers", "headline"),
    [
        (Code.DECISION_NEEDED, ["a", "b", "c"], "3 findings need a decision."),
        (Code.FINDING_OPEN, ["a", "b"], "2 findings are being checked."),
        (Code.NO_AGENT, ["a", "b"], "2 findings wait for someone to work their jobs. No agent is set for those."),
        (Code.DECISION_NEEDED, ["a"], ""),
        (Code.DELIVERING, ["", "a"], ""),
        (Code.THREAD_OPEN, ["a", "b"], ""),
    ],
)
def test_only_several_findings_share_a_headline(code, waivers, headline):
    assert summaries.headline([Reason(code, "Text.", Move.YOU, waiver) for waiver in waivers]) == headline
