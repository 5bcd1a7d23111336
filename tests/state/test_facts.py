"""Which of the recorded rows count. `test_findings` shows what follows from them."""

from datetime import timedelta

import pytest

from babysit.agents.models import Job
from tests.support.story import START, Story, obstacle

LATER = START + timedelta(hours=1)


@pytest.mark.parametrize(
    ("has_agent", "job", "attended"),
    [
        (True, None, True),
        (False, None, False),
        (False, Job(), False),
        (False, Job(claimed_until=LATER), True),
        (False, Job(claimed_until=START), False),
        (False, Job(claimed_until=LATER, end="gave_up"), False),
    ],
)
def test_a_job_is_attended_by_an_agent_or_by_whoever_holds_it(has_agent, job, attended):
    assert Story().given(has_agent=has_agent).facts().is_attended(job, "prove") == attended


@pytest.mark.parametrize(("one", "every", "paused"), [(False, False, False), (True, False, True), (False, True, True)])
def test_a_pull_request_is_paused_by_itself_or_with_all_the_rest(one, every, paused):
    assert Story().with_pull(paused=one).given(all_paused=every).facts().paused == paused


@pytest.mark.parametrize(("cleared", "stage"), [(False, "decide"), (True, "recheck")])
def test_a_drafts_check_stops_counting_once_its_obstacle_is_cleared(cleared, stage):
    finding = Story().raised().proven().drafted(None)
    finding.story.check(finding.facts().fixes[0], "unable", obstacle=obstacle(cleared))
    assert finding.state().stage == stage


def test_a_hint_is_for_one_role():
    facts = Story().raised().hinted("fix").hinted("fix").hinted("investigate").facts()
    assert (facts.hint("fix"), facts.hint("prove")) == (facts.hints[1], None)
