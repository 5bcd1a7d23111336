"""The state machine, briefly. `scripts/bench promises` runs it at length."""

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.promises.machine import PullRequest

BRIEFLY = settings(
    max_examples=8, stateful_step_count=15, derandomize=True, database=None, deadline=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip


@pytest.mark.both_databases
def test_the_promises_hold_after_any_moves(db):
    run_state_machine_as_test(PullRequest, settings=BRIEFLY)
