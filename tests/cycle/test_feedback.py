"""What approving and deciding put into the feedback log."""

import pytest

from babysit.cycle import feedback
from babysit.findings.models import Claim, Decision
from babysit.learning.models import Feedback
from tests.support.story import Story


@pytest.mark.parametrize(
    ("steps", "verdict", "rationale"),
    [
        (lambda f: f.proven().drafted(), "ACCEPT", "It ran."),
        (lambda f: f.investigated("request").drafted(proven=False), "ACCEPT", "It is meant."),
        (lambda f: f.proven("already_fixed"), "ACCEPT", "It ran."),
        (lambda f: f.proven("not_reproduced"), "REJECT", "Not reproduced under these conditions. It ran."),
        (lambda f: f.investigated("skip"), "REJECT", "It is meant."),
        (lambda f: f.investigated("disagree"), "DEFER", "It is meant."),
    ],
)
def test_what_an_approval_would_log(steps, verdict, rationale):
    line = feedback.proposal(steps(Story().raised()).state())
    assert (line.verdict, line.rationale) == (verdict, rationale)


@pytest.mark.parametrize(
    ("steps", "may_reject"),
    [
        (lambda f: f.investigated("unsure"), True),
        (lambda f: f.proven().decided("dismissed"), True),
        (lambda f: f.proof().decided("dismissed"), True),
        (lambda f: f.proven("unable"), False),
        (lambda f: f.proof(unable="It needs a GPU."), False),
        (lambda f: f.proven("unable").decided("dismissed"), False),
    ],
)
def test_being_unable_to_check_cannot_be_logged_as_a_rejection(steps, may_reject):
    choices = feedback.choices(steps(Story().raised()).state())
    assert set(choices) == {"ACCEPT", "DEFER", "ACKNOWLEDGE"} | ({"REJECT"} if may_reject else set())


@pytest.mark.parametrize(
    ("verdict", "rationale", "expected"),
    [
        (None, None, ("ACCEPT", "Proposed.")),
        ("DEFER", "Mine.", ("DEFER", "Mine.")),
        ("REJECT", "", ("ACCEPT", "")),
    ],
)
def test_a_person_may_choose_among_the_choices_and_write_anything(verdict, rationale, expected):
    proposed = feedback.LogLine(finding=1, choices=["ACCEPT", "DEFER"], verdict="ACCEPT", rationale="Proposed.")
    line = proposed.amended(verdict, rationale)
    assert (line.verdict, line.rationale) == expected


@pytest.fixture
def stored(db):
    """The log is written for a stored finding with a stored claim."""
    finding = Story().raised()
    for row in (finding.story.pull.repository, finding.story.pull, finding.finding):
        row.save()
    Claim.objects.create(finding=finding.finding, title="It subtracts")
    return finding


@pytest.mark.parametrize(
    ("outcome", "kind", "chosen", "logged"),
    [
        ("reproduced", "dismissed", "", "ACKNOWLEDGE"),
        ("reproduced", "dismissed", "REJECT", "REJECT"),
        ("unable", "dismissed", "REJECT", "ACKNOWLEDGE"),
        ("reproduced", "deferred", "REJECT", "DEFER"),
    ],
)
def test_only_for_a_dismissal_may_the_person_choose_the_verdict(stored, outcome, kind, chosen, logged):
    feedback.log_decision(stored.proven(outcome).state(), Decision.Kind(kind), "We know.", chosen)
    assert list(Feedback.objects.values_list("verdict", "rationale")) == [(logged, "We know.")]


@pytest.mark.parametrize(("reason", "rationale"), [("Later.", "Later."), ("", "Deferred by sample-approver. We know.")])
def test_approving_a_decisions_reply_proposes_what_the_decision_logged(stored, reason, rationale):
    feedback.log_decision(stored.state(), Decision.Kind.DEFER, reason, "")
    line = feedback.proposal(stored.decided("deferred").state())
    assert (line.verdict, line.rationale) == ("DEFER", rationale)
