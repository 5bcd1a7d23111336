"""Re-runs, updating the branch, and asking again."""

import pytest

from babysit.github.values import Check
from babysit.scope import offers
from tests.support.story import SNAPSHOT

FLAKY = [Check(name="a", number=5, run=1), Check(name="b", number=4, run=1), Check(name="c", number=6, run=2)]


def test_one_routine_re_run_is_offered_for_each_workflow_run():
    assert [(each.title, each.terms.attempts, each.routine) for each in offers.reruns(FLAKY, "h", done=0)] == [
        ("Re-run a, b, which looks flaky", [4, 5], True),
        ("Re-run c, which looks flaky", [6], True),
    ]


@pytest.mark.parametrize(("done", "offered"), [(1, 2), (2, 1), (3, 0), (4, 0)])
def test_a_head_gets_at_most_three_re_runs(done, offered):
    assert len(list(offers.reruns(FLAKY, "h", done=done))) == offered


@pytest.mark.parametrize(
    ("mends", "can_push", "ticked", "optional"),
    [(True, True, True, False), (True, False, False, False), (False, True, False, True), (False, False, False, True)],
)
def test_updating_the_branch_is_expected_only_where_it_mends_a_check(mends, can_push, ticked, optional):
    why = offers.WhyUpdate.FAILED_CHECK if mends else offers.WhyUpdate.RULE
    action = offers.update_branch(SNAPSHOT, why, can_push=can_push)
    assert (action.ticked, action.optional, not action.impossible, action.routine) == (
        ticked,
        optional,
        can_push,
        False,
    )


def test_asking_again_is_another_action_for_each_reviewer_and_head():
    asks = [offers.ask_again(login, "Sample", "", head) for login in ("sample-a", "sample-b") for head in "12"]
    assert len({action.digest for action in asks}) == 4
