"""Advancing only now and then while many tasks of one kind wait. An advance after each would cost their square."""

import contextlib
import time
from collections.abc import Iterator

from babysit.cycle import advance, clicks
from babysit.cycle.models import Task
from babysit.pulls.changes import bookkeeping
from babysit.state.needs import TaskKind
from babysit.worker import leases

IN_ROUNDS = (TaskKind.PROVE, TaskKind.CHECK_FIX, TaskKind.JOB)
FEW = 3
SECONDS = 5
_advanced_at: dict[int, float] = {}  # by this process, for each pull request that is in a round


@contextlib.contextmanager
def ending(task: Task, *, failed: bool) -> Iterator[None]:
    """As `changing`, but the advance may be left to a later task of the round. Its last few always have one."""
    with bookkeeping(task.pull) as pull:
        yield
        is_in_a_round = _has_many_after_it(task)
        changes_a_trouble = failed or bool(task.error)
        is_recent = pull.pk in _advanced_at and time.monotonic() < _advanced_at[pull.pk] + SECONDS
        is_awaited = changes_a_trouble or clicks.is_prompted()
        if is_in_a_round and is_recent and not is_awaited:
            return
        advance.follow_up(pull.pk)
        if is_in_a_round:
            _advanced_at[pull.pk] = time.monotonic()
        else:
            _advanced_at.pop(pull.pk, None)


def _has_many_after_it(task: Task) -> bool:
    return task.kind in IN_ROUNDS and leases.runnable().filter(pull=task.pull, kind=task.kind)[FEW:].exists()
