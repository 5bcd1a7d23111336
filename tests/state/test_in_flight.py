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


def test_a_job_goes_on_when_the_branch_is_back_on_its_own_head():
    job = Story().job(ToFixFailure(cause="a", replaces=1, because="At one head."), **claimed())
    assert in_flight.meets(job, JobNeed(ToFixFailure(cause="a", replaces=1, because="At another."), job.head))


@pytest.mark.parametrize(
    ("then", "is_kept"),
    [
        (lambda s: s.github(checks=()), True),
        (lambda s: s.reported("unit", "", run=7), True),
        (lambda s: s.failed(log=False), True),
        (lambda s: s.failed(), True),
        (lambda s: s.reported("unit", run=7), False),
        (lambda s: s.failed(cause="other"), False),
        (lambda s: s.failed(blame="flaky"), False),
        (lambda s: s.failed(blame="branch"), False),  # it would have met the need, had that been the same work
    ],
)
def test_a_job_for_a_failed_check_is_kept_only_while_that_may_fail_again(then, is_kept):
    story = Story()
    job = story.job(ToFixFailure(cause="cause", replaces=1), **claimed())
    assert in_flight.may_be_needed_again(job, then(story.moved()).overview()) is is_kept


def test_a_persons_decision_is_not_put_back_for_the_citations():
    story = Story()
    finding = story.raised().investigated("skip", citations=[{"path": "calc.py"}], checked_on="an old head")
    assert finding.state().stage == "recheck"
    assert finding.decided("fix_anyway").state().stage == "fix"
