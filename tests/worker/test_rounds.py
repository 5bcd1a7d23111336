"""Which tasks end with an advance."""

import pytest

from babysit.cycle import advance, tasks
from babysit.errors import Problem
from babysit.pulls.models import Pull, Repository
from babysit.state.needs import TaskKind, TaskNeed
from babysit.worker import handlers, rounds, runner

EVERY = [1, 2, 3, 4, 5, 6, 7, 8, 9]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("kind", "seconds", "failing", "advanced_after"),
    [
        (TaskKind.PROVE, 3600, None, [1, 6, 7, 8, 9]),
        (TaskKind.PROVE, 3600, 3, [1, 3, 6, 7, 8, 9]),
        (TaskKind.PROVE, 0, None, EVERY),
        (TaskKind.READ_LOG, 3600, None, EVERY),
    ],
)
def test_a_long_round_advances_now_and_then_and_at_its_end(db, monkeypatch, kind, seconds, failing, advanced_after):
    pull = Pull.objects.create(repository=Repository.objects.create(name="acme/widgets"), number=1)
    for subject in EVERY:
        tasks.add(pull, TaskNeed(kind, subject))
    handled, advanced = [], []

    def handle(task):
        handled.append(task.subject)
        if task.subject == failing:
            raise Problem("It failed.")

    monkeypatch.setattr(rounds, "SECONDS", seconds)
    monkeypatch.setattr(handlers, "handle", handle)
    monkeypatch.setattr(advance, "follow_up", lambda pk: advanced.append(handled[-1]))
    runner.drain()
    assert (handled, advanced) == (EVERY, advanced_after)
