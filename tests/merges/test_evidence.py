"""What a resolution must show before it is offered."""

import pytest

from babysit.agents.roles import Refusal
from tests.support import sample, shop
from tests.support.shop import PRICES, RESOLVED, diverge, resolve


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, "A conflict remains in `prices.py`"),
        ({"prices.py": RESOLVED.replace("\n\n\n", "\n=======\n\n\n")}, "A conflict remains in `prices.py`"),
        ({"prices.py": RESOLVED.replace("return name", "return name.title()")}, "`prices.py` outside the conflicts"),
        ({"prices.py": RESOLVED, "extra.py": "a = 1\n"}, "`extra.py` outside the conflicts, and does not say why"),
        ({"prices.py": PRICES.replace(shop.SUM, shop.ROUNDED)}, "fails in the merge on .*test_floor"),
        ({"prices.py": PRICES.replace(shop.SUM, shop.FLOORED)}, "fails in the merge on .*test_rounds"),
    ],
)
def test_a_result_is_refused(babysit, hub, approver, files, why):
    pull = diverge(hub)
    babysit.watch(pull)
    with pytest.raises(Refusal, match=why):
        resolve(babysit, files)
    assert approver.scope(pull).ticks == []


def test_a_test_that_a_side_passed_cannot_be_dropped(babysit, hub):
    babysit.watch(diverge(hub))
    files = {"prices.py": PRICES.replace(shop.SUM, shop.ROUNDED), "test_floor.py": None}
    with pytest.raises(Refusal, match=r"no longer runs 1 test that a side passed: .*test_floor"):
        resolve(babysit, files, message="Merge main\n\ntest_floor.py is in the way.")


def test_a_test_that_a_side_removed_is_not_missed(babysit, hub):
    babysit.watch(diverge(hub, base=shop.FLOORING | {"test_prices.py": None}))
    answer = resolve(babysit)
    assert answer["reason"] == "Verification: passed."
    assert "the merge base: exit 0, from python3 -S -m unittest -v" in answer["runs"]


def test_a_change_outside_the_conflicts_is_pointed_out(babysit, hub, approver):
    pull = diverge(hub)
    babysit.watch(pull)
    resolve(babysit, {"prices.py": RESOLVED, "NEWS": "Both.\n"}, message="Merge main\n\nNEWS tells of both changes.")
    assert "It changes NEWS outside the conflicts" in approver.scope(pull).text


def test_a_merge_cannot_bring_a_fixed_bug_back(babysit, pull, approver):
    babysit.settle(pull, sample.ADD)
    approver.approve(pull)
    babysit.sync()
    pull.repository.commit({"calc.py": sample.CALC}, "Add the same arithmetic")
    babysit.sync()

    with pytest.raises(Refusal, match=r"passes on this branch, it fails in the merge"):
        resolve(babysit, {"calc.py": sample.CALC})


def test_a_proof_that_fails_on_the_branch_too_is_told_of(babysit, hub, approver):
    pull = diverge(hub, shop.ROUNDING | sample.BRANCH)
    babysit.settle(pull, sample.ADD)
    said = "1 proof passed neither in the merge nor on this branch."
    assert resolve(babysit)["reason"] == f"Verification: passed. {said}"
    assert said in approver.pull(pull, "conflict/").text


def test_a_merge_that_could_not_be_verified_says_so_and_is_held(babysit, hub, approver, settings):
    settings.RUN_SECONDS = 0.2
    pull = diverge(hub, main=shop.MAIN | {".babysit.toml": 'verify = ["sleep 3"]\n'})
    babysit.watch(pull)
    resolve(babysit)
    assert "It is not verified, so its push will be held." in approver.scope(pull).text

    approver.approve(pull, everything=True)
    babysit.sync()
    assert "push_held" in babysit.reasons(pull)
    assert hub.writes == []

    pull.repository.commit({".babysit.toml": shop.MAIN[".babysit.toml"]})
    settings.RUN_SECONDS = 60
    babysit.sync()
    assert pull.file("prices.py") == RESOLVED


def test_verify_again_runs_a_held_merge_again(babysit, hub, approver, settings):
    settings.RUN_SECONDS = 0.1
    pull = diverge(hub, main=shop.MAIN | {".babysit.toml": 'verify = ["sleep 1"]\n'})
    babysit.watch(pull)
    resolve(babysit)
    approver.approve(pull, everything=True)
    babysit.sync()

    settings.RUN_SECONDS = 60
    approver.scope(pull).press("Verify again")
    babysit.sync()
    assert pull.file("prices.py") == RESOLVED
