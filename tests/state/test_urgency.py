"""Which job is worked first."""

import pytest

from babysit.state.needs import JobNeed
from tests.support.story import COLLEAGUE, Story


def by_a_person(story, **claim):
    finding = story.raised(COLLEAGUE, **claim)
    finding.rows["claims"][0].comment.is_bot = False
    return finding


def by_a_bot(story, **claim):
    finding = story.raised(**claim)
    finding.rows["claims"][0].comment.is_bot = True
    return finding


FIRST_AND_SECOND = {
    "the label": (lambda s: by_a_bot(s, severity="P0"), lambda s: by_a_bot(s, severity="Major")),
    "no label before a low one": (by_a_bot, lambda s: by_a_bot(s, severity="Nit")),
    "a person": (by_a_person, lambda s: by_a_bot(s, severity="medium")),
    "severity before a person": (lambda s: by_a_bot(s, severity="High"), by_a_person),
    "the investigation, not the label": (
        lambda s: by_a_bot(s, severity="low").investigated("candidate", severity="critical"),
        lambda s: by_a_bot(s, severity="P0").investigated("candidate", severity="minor"),
    ),
}


@pytest.mark.parametrize("row", FIRST_AND_SECOND)
def test_which_goes_first(row):
    story = Story()
    findings = [steps(story) for steps in FIRST_AND_SECOND[row]]
    overview = story.overview()
    first, second = (overview.rank(finding.state().need) for finding in findings)
    others = [overview.rank(need) for need in overview.needs if isinstance(need, JobNeed) and not need.finding]
    assert max(others, default=0) < first < second
