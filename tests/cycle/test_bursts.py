"""Several pushes in a row cost one round of rechecks."""

from datetime import UTC, datetime, timedelta

import pytest

from babysit.cycle import bursts, polling
from babysit.cycle.models import Task
from babysit.proofs.models import Verdict
from babysit.state.needs import TaskKind
from babysit.worker import leases, runner
from tests.support.sample import ADD

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def at(seconds):
    return NOON + timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("pushes", "end"),
    [
        ([0], 60),
        ([0, 15, 30, 45, 59], 119),
        (range(0, 571, 30), 600),
        (range(0, 3601, 30), 600),  # so those after the bound do not wait at all
        ([*range(0, 3601, 30), 3660], 3720),
    ],
)
def test_each_push_moves_the_end_on_within_a_bound(pushes, end):
    assert bursts.end([at(seconds) for seconds in reversed(pushes)], bursts.LULL) == at(end)


def work_as_a_worker():
    polling.poll_now([])
    while task := leases.due().first():
        assert runner.attempt(task.pk) is None


def heads_judged():
    return list(dict.fromkeys(Verdict.objects.order_by("pk").values_list("head", flat=True)))


def test_workers_recheck_only_the_last_of_five_pushes_and_sync_does_not_wait(babysit, pull, clock):
    babysit.settle(pull, ADD)
    heads = [pull.head]
    for number in range(5):
        clock(14, poll=False)
        pull.push({"README.md": f"Draft {number}.\n"})
        work_as_a_worker()
    clock(59, poll=False)
    work_as_a_worker()
    assert heads_judged() == heads
    assert (babysit.state(pull), set(Task.objects.values_list("error", "attempts"))) == ("waiting", {("", 0)})
    assert "has yet to be checked again on this head" in babysit.run("status", pull.url)

    clock(1, poll=False)
    work_as_a_worker()
    heads.append(pull.head)
    assert heads_judged() == heads

    pull.push({"README.md": "Final.\n"})
    babysit.sync()
    assert heads_judged() == [*heads, pull.head]


def test_babysits_own_push_is_rechecked_at_once(babysit, pull, approver, clock):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    work_as_a_worker()
    assert pull.threads[0].resolved
    assert heads_judged()[-1] == pull.head
    assert not Task.objects.filter(kind=TaskKind.PROVE).exists()
