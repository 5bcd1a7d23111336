"""The state machine, briefly. `scripts/bench promises` runs it at length."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from babysit.proofs.models import Proof
from tests.promises.faults import FAULTS
from tests.promises.machine import PullRequest
from tests.support.story import COLLEAGUE

BRIEFLY = settings(
    max_examples=8, stateful_step_count=15, derandomize=True, database=None, deadline=None,
    suppress_health_check=list(HealthCheck), phases=[Phase.generate],  # shrinking takes minutes
)  # fmt: skip


@pytest.mark.both_databases
def test_the_promises_hold_after_any_moves(db):
    run_state_machine_as_test(PullRequest, settings=BRIEFLY)


# For each fault: the promise that it breaks, and moves that show it.
STORIES = {
    "evidence stays with a finding that was split": (
        "no such evidence covers",
        [lambda m: m.begin(["overflow", "rounding"], together=True, steps=3), lambda m: m.split(0, 0)],
    ),
    "a bug goes with its comment": (
        "neither open nor decided",
        [lambda m: m.begin(["overflow"], together=False, steps=2), lambda m: m.resolve_or_reopen(0)],
    ),
    "a reverted change stays fixed": (
        "not on the branch",
        [lambda m: m.begin(["naming"], together=False, steps=3), lambda m: m.revert_or_force_push(0, forced=False)],
    ),
    "a reply outlives its patch": (
        "a patch that it was not shown with",
        [
            lambda m: m.begin(["overflow"], together=False, steps=3),
            lambda m: m.approve(0b11, edit=True),
            lambda m: m.send_back(0),
            lambda m: m.go_on(0),
            lambda m: m.go_on(0),
        ],
    ),
}


def play(moves):
    machine = PullRequest()
    try:
        for move in moves:
            move(machine)
            machine.promises_hold()
    finally:
        machine.teardown()


def test_a_shared_proof_stays_with_one_of_its_claims_when_they_leave_one_by_one(db):
    play(
        [
            lambda m: m.begin(["rounding", "phantom"], together=True, steps=3),
            lambda m: m.split(number=0, claim=1),
            lambda m: m.reply(0, COLLEAGUE, "naming", noticed=True),
            lambda m: m.go_on(0),
            lambda m: m.split(number=0, claim=0),
            lambda m: _check_each_proof_is_with_a_claim_of_its_own(),
        ]
    )


def _check_each_proof_is_with_a_claim_of_its_own():
    (proof,) = Proof.objects.all()
    assert proof.finding.claims.filter(pk__in=proof.covers).exists()


@pytest.mark.parametrize("fault", FAULTS)
def test_the_machine_sees_a_fault_that_is_put_back(db, fault):
    broken, moves = STORIES[fault]
    play(moves)
    with FAULTS[fault](), pytest.raises(AssertionError, match=broken):
        play(moves)
