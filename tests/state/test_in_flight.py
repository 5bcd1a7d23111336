"""Which jobs go on after a push."""

from datetime import timedelta

import pytest
from django.utils import timezone

from babysit.agents.questions import ToDiagnose, ToFixFailure
from babysit.state import in_flight
from babysit.state.needs import JobNeed
from tests.support.story import Story


def claimed():
    return {"claimed_until": timezone.now() + timedelta(minutes=5)}


@pytest.mark.parametrize(
    ("question", "fields", "goes_on"),
    [
        (ToFixFailure(cause="a"), claimed, True),
        (ToFixFailure(cause="a"), lambda: {"edits": {"calc.py": ""}}, True),
        (ToFixFailure(cause="a"), dict, False),
        (ToDiagnose(cause="a"), claimed, False),
    ],
)
def test_a_job_meets_the_new_heads_need_only_while_it_is_under_way(question, fields, goes_on):
    job = Story().job(question, **fields())
    assert in_flight.meets(job, JobNeed(question, "new")) is goes_on


def test_another_draft_or_cause_is_other_work():
    job = Story().job(ToFixFailure(cause="a", replaces=1, because="At one head."), **claimed())
    assert in_flight.meets(job, JobNeed(ToFixFailure(cause="a", replaces=1, because="At another."), "new"))
    assert not in_flight.meets(job, JobNeed(ToFixFailure(cause="a", replaces=2), "new"))
    assert not in_flight.meets(job, JobNeed(ToFixFailure(cause="b", replaces=1), "new"))


def test_a_fix_job_waits_for_the_recheck_of_its_own_round():
    story = Story()
    finding = story.raised().proven()
    (job,) = story.opened(**claimed()).jobs.values()
    assert not in_flight.may_be_needed_again(job, story.overview())
    assert in_flight.may_be_needed_again(job, story.moved().overview())
    finding.finding.round += 1
    assert not in_flight.may_be_needed_again(job, story.overview())
