"""A bug that is raised in one layer and lies in another."""

from collections import Counter

import pytest

from babysit.agents.roles import Refusal
from tests.support import sample, shop
from tests.support.sample import ADD

MIDDLE_SAYS = "The cart's total is wrong, since its prices are subtracted."
TOP_SAYS = "The amount due is wrong: `due(2, 3)` gives -1."


def raise_bug(babysit, pull, path, comment, proof=ADD.proof):
    thread = pull.thread(sample.BOT, path, 2 if path == "calc.py" else 5, comment)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, comment), proof | {"target": "calc.py", "flip": ADD.patch})
    babysit.sync()
    return thread


def draft(babysit):
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})


def approve(babysit, approver, pull, words=""):
    approver.scope(pull).tick(words).press("Approve")
    babysit.sync()


def written(hub):
    return Counter((write.pull.number, write.kind) for write in hub.writes)


@pytest.fixture
def watched(babysit, layers):
    for pull in layers:
        babysit.watch(pull)
    return layers


@pytest.mark.both_databases
@pytest.mark.parametrize("is_native", [False, True])
def test_three_layers_through_a_fix_in_the_bottom_a_squash_and_a_retarget(babysit, hub, approver, layers, is_native):
    bottom, middle, top = layers
    for pull in layers:
        pull.in_github_stack = is_native
        babysit.watch(pull)
    threads = [raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS), raise_bug(babysit, top, "till.py", TOP_SAYS)]

    assert babysit.outcomes(bottom) == ["reproduced"]
    for pull in (middle, top):
        assert "also fails in #1, lower in the stack, and is taken up there" in babysit.reasons(pull)["bug_below"]
        assert approver.scope(pull).ticks == []
    draft(babysit)
    assert babysit.next("fix")["job"] is None
    bottom_before, middle_before = bottom.head, middle.head
    approve(babysit, approver, bottom, "Push a commit")
    fix = bottom.head

    for pull, thread in zip((middle, top), threads, strict=True):
        approve(babysit, approver, pull, "Reply")
        assert f"This also failed in [#1]({bottom.url})" in thread.comments[1].body
        assert f"passes on {fix}" in thread.comments[1].body
        assert not thread.resolved  # the bug is still on this branch
        assert "has yet to take that in" in babysit.reasons(pull)["bug_below"]

    bottom.repository.squash(bottom)
    babysit.sync()
    assert "parent_open" not in babysit.reasons(middle)
    assert babysit.outcomes(middle) == ["reproduced"]
    assert babysit.next("fix")["job"] is None

    middle.rebase(since=bottom_before)
    top.rebase(since=middle_before)
    babysit.sync()
    assert [babysit.outcomes(pull) for pull in layers] == [["fixed"], ["already_fixed"], ["already_fixed"]]
    assert babysit.state(middle) == "ready"
    assert list(babysit.reasons(top)) == ["parent_open"]
    assert written(hub) == {(1, "push"): 1, (2, "reply"): 1, (2, "resolve"): 1, (3, "reply"): 1, (3, "resolve"): 1}


def test_a_plain_chain_takes_the_fix_in_by_a_merge(babysit, hub, approver, watched):
    bottom, middle, _ = watched
    thread = raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS)
    draft(babysit)
    approve(babysit, approver, bottom)

    assert ("Merge sample-1 into the branch, to take in what has changed below it", False) in approver.scope(
        middle
    ).ticks
    approve(babysit, approver, middle)
    assert babysit.outcomes(middle) == ["already_fixed"]
    assert (len(thread.comments), thread.resolved) == (2, True)


def test_a_childs_own_fix_and_reply_carry_over_a_rebase(babysit, hub, approver, watched):
    bottom, middle, _ = watched
    middle.push({"cart.py": middle.file("cart.py") + "\n\ndef empty():\n    return 1\n"})
    thread = middle.thread(sample.BOT, "cart.py", 9, "An empty cart costs 1.")
    babysit.sync()
    babysit.prove(babysit.finding(middle, "empty"), sample.proof("__import__('cart').empty()", 0))
    babysit.sync()
    patch = sample.patch("return 1", "return 0", "cart.py", middle.file("cart.py"))
    babysit.submit(babysit.next("fix"), {"message": "Charge nothing for nothing", "patch": patch})
    approve(babysit, approver, middle)
    assert babysit.outcomes(bottom) == []

    bottom.repository.squash(bottom)
    middle.rebase(since=bottom.head)
    babysit.sync()
    assert (babysit.outcomes(middle), babysit.state(middle), len(thread.comments)) == (["fixed"], "ready", 2)
    assert written(hub) == {(2, "push"): 1, (2, "reply"): 1, (2, "resolve"): 1}


def test_a_draft_that_the_layer_has_already_is_not_made_again(babysit, approver, watched):
    bottom, middle, _ = watched
    babysit.settle(bottom, ADD)
    raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS, sample.proof("add(10, 1)", 11))

    assert babysit.outcomes(bottom) == ["reproduced"]
    assert babysit.next("fix")["job"] is None
    assert "also raised higher in the stack: #2" in approver.finding(babysit.finding(bottom, ADD.comment)).text


def test_a_bug_of_the_trunk_is_no_layers(babysit, hub, approver):
    repository = hub.repository("acme/shop", sample.BRANCH)
    bottom = repository.open_pull("Add notes", {"NOTES": "a\n"})
    top = repository.open_pull("Add a cart", {"cart.py": "\n" * 5}, parent=bottom)
    babysit.watch(bottom)
    raise_bug(babysit, top, "cart.py", MIDDLE_SAYS)

    assert babysit.outcomes(bottom) == []
    assert babysit.next("fix")["job"]
    assert approver.scope(top).ticks == [("Open a follow-up issue", False)]


def test_a_layer_that_is_not_watched_takes_nothing_up(babysit, approver, layers):
    raise_bug(babysit, layers[1], "cart.py", MIDDLE_SAYS)
    assert "so the fix is offered here" in approver.finding(babysit.finding(layers[1], MIDDLE_SAYS)).text
    assert babysit.next("fix")["job"]


def test_a_layer_that_is_merged_unfixed_hands_the_bug_back(babysit, watched):
    bottom, middle, _ = watched
    raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS)
    bottom.repository.squash(bottom)
    babysit.sync()
    assert babysit.status(middle)["findings"][0]["stage"] == "fix"


def test_a_fix_below_that_is_taken_back_is_not_told(babysit, approver, watched):
    bottom, middle, _ = watched
    raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS)
    bottom.push({"calc.py": sample.CALC.replace("a - b", "a + b")})
    babysit.sync()
    assert any("Reply" in words for words, _ in approver.scope(middle).ticks)

    bottom.push(sample.BRANCH)
    babysit.sync()
    assert not any("Reply" in words for words, _ in approver.scope(middle).ticks)


def test_a_fix_below_that_does_not_help_here_leaves_the_bug_here(babysit, watched):
    bottom, middle, _ = watched
    raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS)
    bottom.push({"calc.py": sample.CALC.replace("a - b", "a + b")})
    babysit.sync()
    middle.update_branch()
    middle.push(sample.BRANCH)
    babysit.sync()
    assert babysit.status(middle)["findings"][0]["stage"] == "fix"


def test_a_person_can_have_it_fixed_where_it_was_raised(babysit, approver, watched):
    middle = watched[1]
    raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS)
    page = approver.finding(babysit.finding(middle, MIDDLE_SAYS)).press("Fix it here")
    assert "Asked for the fix to be made on this branch." in page.text
    assert babysit.status(middle)["findings"][0]["stage"] == "fix"


@pytest.mark.parametrize("how", ["deferred", "unwatched"])
def test_a_bug_that_is_dropped_below_comes_back(babysit, approver, watched, how):
    bottom, middle, _ = watched
    raise_bug(babysit, middle, "cart.py", MIDDLE_SAYS)
    if how == "deferred":
        approver.finding(babysit.finding(bottom, MIDDLE_SAYS)).press("Defer")
    else:
        approver.pull(bottom).press("Stop watching")
    assert babysit.status(middle)["findings"][0]["stage"] == "fix"


def test_a_closed_finding_that_reads_alike_takes_nothing_up(babysit, watched):
    bottom, middle, _ = watched
    bottom.thread(sample.BOT, "calc.py", 2, ADD.comment)
    babysit.sync()
    babysit.prove(babysit.finding(bottom, ADD.comment), sample.proof("add(2, 0)", 2))
    middle.push({"calc.py": f"{sample.CALC}# A note.\n"})
    raise_bug(babysit, middle, "calc.py", ADD.comment)
    assert babysit.outcomes(bottom) == ["not_reproduced", "reproduced"]


def test_a_merge_cannot_drop_the_fix_from_below(babysit, watched):
    bottom, middle, _ = watched
    own = sample.CALC.replace("a - b", "(a - b)")
    middle.push({"calc.py": own})
    raise_bug(babysit, middle, "calc.py", ADD.comment)
    bottom.push({"calc.py": sample.CALC.replace("a - b", "a + b")})
    babysit.sync()
    with pytest.raises(Refusal, match="passes on the base, it fails in the merge"):
        shop.resolve(babysit, {"calc.py": own})
