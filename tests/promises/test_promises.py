"""The state machine, briefly. `scripts/bench promises` runs it at length."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from babysit.findings.models import Decision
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
    "a resolution outlives its conflict": (
        "not of the present base",
        [
            lambda m: m.begin(["phantom"], together=False, steps=3),
            lambda m: m.move_the_base(clashes=True, mends=False, noticed=True),
            lambda m: m.go_on(0),
            lambda m: m.move_the_base(clashes=True, mends=False, noticed=True),
            lambda m: m.go_on(0),
            lambda m: m.go_on(0),
        ],
    ),
    "an issue is not looked for": (
        "opened twice",
        [
            lambda m: m.begin(["phantom"], together=False, steps=0),
            lambda m: m.decide(0, Decision.Kind.DEFER),
            lambda m: m.have_a_mishap("crash after"),
            lambda m: m.go_on(0),
            *[lambda m: m.sync(70)] * 4,
        ],
    ),
    "a fix below resolves the thread": (
        "before its branch had",
        [
            lambda m: m.begin(["rounding"], together=False, steps=2, is_a_child=True),
            lambda m: m.move_the_base(clashes=False, mends=True, noticed=True),
            lambda m: m.go_on(0),
            lambda m: m.take_in_the_base(noticed=True),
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
