"""A pull request that waits in a merge queue."""

from tests.support.sample import ADD


def test_it_is_waiting_and_not_ready(babysit, pull):
    pull.in_merge_queue = True
    babysit.watch(pull)
    assert (babysit.state(pull), list(babysit.reasons(pull))) == ("waiting", ["in_merge_queue"])


def test_an_approved_push_waits_until_it_has_left_the_queue(babysit, hub, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    pull.in_merge_queue = True
    babysit.sync()
    assert hub.writes == []
    assert "it may be merged without this" in babysit.reasons(pull)["write_held"]

    pull.in_merge_queue = False
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push", "reply", "resolve"]


def test_the_table_says_so_before_the_approval(babysit, pull, approver):
    pull.in_merge_queue = True
    babysit.settle(pull, ADD)
    assert "does not push while the pull request is in the merge queue" in approver.scope(pull).text
