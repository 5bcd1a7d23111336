"""Whose turn it is: what a person asked for first, and then each pull request in turn.

A worker chooses at the moment when it is free, from what is in the database, so all machines keep one order.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from babysit.agents.models import Job
from babysit.cycle.models import Share, Task
from babysit.state.needs import TaskKind
from babysit.worker import leases

MOST_OVERTAKINGS = 3  # in a row, after which background work gets a turn


@dataclass(frozen=True)
class Line:
    """One pull request's due tasks: those that follow from a click, or the others."""

    pull: int
    prompted: bool = False
    running: int = 0  # how many of the queue's workers the pull request has
    last_turn: int = 0
    oldest: int = 0  # the lowest id among them


def next_line(lines: Sequence[Line], overtakings: int) -> Line:
    is_for_a_click = overtakings < MOST_OVERTAKINGS
    return min(lines, key=lambda line: (line.prompted != is_for_a_click, line.running, line.last_turn, line.oldest))


def take_next(queue: str, kinds: Collection[TaskKind], due: QuerySet[Task]) -> Task | None:
    """Lease the task whose turn it is, among the due ones of these kinds."""
    due = due.filter(kind__in=kinds)
    while lines := _lines(queue, kinds, due):
        latest = latest_share(queue)
        line = next_line(lines, latest.overtakings)
        pk = _first(due.filter(pull=line.pull, prompted=line.prompted))
        if not pk:
            continue
        overtakes = line.prompted and not all(other.prompted for other in lines)
        with transaction.atomic():
            task = leases.take(pk)
            if task:
                _record(task, queue, latest.turn + 1, latest.overtakings + 1 if overtakes else 0)
                return task
        due = due.exclude(pk=pk)  # another worker was faster
    return None


def latest_share(queue: str) -> Share:
    return Share.objects.filter(queue=queue).order_by("turn", "overtakings").last() or Share()


def _lines(queue: str, kinds: Collection[TaskKind], due: QuerySet[Task]) -> list[Line]:
    waiting = list(due.order_by().values_list("pull", "prompted").annotate(Min("pk")))
    if not waiting:
        return []
    leased = Task.objects.filter(kind__in=kinds, leased_until__gt=timezone.now())
    running = Counter(leased.values_list("pull", flat=True))
    turns = dict(Share.objects.filter(queue=queue, pull__in=due.values("pull")).values_list("pull", "turn"))
    return [Line(pull, prompted, running[pull], turns.get(pull, 0), oldest) for pull, prompted, oldest in waiting]


def _first(line: QuerySet[Task]) -> int | None:
    """The one that has been due for longest. Jobs give way to each other, the lowest rank first."""
    first = line.first()
    if not first:
        return None
    if first.kind != TaskKind.JOB:
        return first.pk
    rank = Subquery(Job.objects.filter(pk=OuterRef("subject")).values("rank"))
    return line.filter(kind=TaskKind.JOB).order_by(rank, "subject").values_list("pk", flat=True).first()


def _record(task: Task, queue: str, turn: int, overtakings: int) -> None:
    """Two workers may give out the same number, which only makes a tie."""
    Share.objects.bulk_create(
        [Share(pull=task.pull, queue=queue, turn=turn, overtakings=overtakings)],
        update_conflicts=True,
        unique_fields=["pull", "queue"],
        update_fields=["turn", "overtakings"],
    )
