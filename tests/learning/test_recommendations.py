"""What a decision is logged as, and what the log's rejections amount to."""

import pytest

from babysit.learning import log, recommendations
from babysit.learning.recommendations import Recommendation


@pytest.mark.parametrize(
    ("decision", "outcome", "verdict"),
    [
        ("dismissed", "not_reproduced", "REJECT"),
        ("dismissed", "skip", "REJECT"),
        ("dismissed", "reproduced", "ACKNOWLEDGE"),
        ("dismissed", "unsure", "ACKNOWLEDGE"),
        ("dismissed", "unable", "ACKNOWLEDGE"),
        ("deferred", "reproduced", "DEFER"),
        ("deferred", "unable", "DEFER"),
        ("fix_anyway", "skip", "ACCEPT"),
    ],
)
def test_what_a_decision_is_logged_as(decision, outcome, verdict):
    assert log.verdict_for(decision, outcome) == verdict


@pytest.mark.parametrize(
    ("rejected", "verdicts", "flagged"), [(0, 0, False), (3, 10, False), (31, 100, True), (1, 1, True)]
)
def test_a_rule_is_flagged_above_three_rejections_in_ten(rejected, verdicts, flagged):
    assert recommendations.is_flagged(rejected, verdicts) == flagged


@pytest.mark.parametrize(("verdicts", "tentative"), [(4, True), (5, False)])
def test_a_recommendation_is_tentative_under_five_verdicts(verdicts, tentative):
    assert Recommendation("rule", verdicts, 2, ()).is_tentative == tentative


@pytest.mark.parametrize(
    ("rationale", "ground"),
    [
        ("Ruff covers it", "The linter covers it"),
        ("E501 is off", "The linter covers it"),
        ("The docs recommend this", "A valid framework pattern"),
        ("It is by design", "Intentional design"),
        ("Not reproduced under these conditions.", "A wrong assumption about the code path"),
        ("That can't happen", "A wrong assumption about the code path"),
        ("No.", "Other"),
        ("", "Other"),
    ],
)
def test_a_rejection_is_grouped_by_its_words(rationale, ground):
    assert recommendations.reason_for(rationale).name == ground


def test_the_advice_has_the_two_commonest_grounds_and_three_distinct_examples():
    rationales = ("Ruff covers it", "By design", "By design", "On purpose", "No.", "Mypy covers it")
    assert Recommendation("sample/review:style", 9, 6, rationales).advice == (
        "Claims under sample/review:style were rejected 6 times in 9. "
        "Look for signs that the behaviour is deliberate before reporting it. "
        "Leave to the project's linters what they check or have turned off. "
        "Reasons given: “By design”; “On purpose”; “Ruff covers it”"
    )


def test_rejections_without_a_rationale_give_no_examples():
    advice = Recommendation("rule", 1, 1, ("",)).advice
    assert advice == "Claims under rule were rejected 1 time in 1. Report it only with a concrete failing case."
