"""Which task rows exist. `worker` takes them from here."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from babysit.cycle import bursts, clicks
from babysit.cycle.models import Task
from babysit.pulls.models import Pull
from babysit.state.needs import TaskNeed

MOST_PROMPTED = 5  # more than that at once is background work, whoever set it off


def keep(pull: Pull, wanted: Collection[TaskNeed]) -> None:
    """Make the pull request's rows match what is wanted. One that is running is left to finish."""
    needs = {_key(pull, need): need for need in wanted}
    present = {task.key: task for task in pull.tasks.values_list("key", "pk", "prompted", named=True)}
    unwanted = [task for key, task in present.items() if key not in needs]
    Task.objects.not_running().filter(pk__in=[task.pk for task in unwanted]).delete()
    missing = [need for key, need in needs.items() if key not in present]
    missing.sort(key=lambda need: (need.subject, need.kind))  # the older first
    Task.objects.bulk_create(_row(pull, need) for need in missing)
    if any(need.kind in bursts.RECHECKS for need in wanted):
        bursts.put_off_rechecks(pull)
    # An agent's program hands in its result from a process that knows of no click.
    ends_a_prompted_task = any(task.prompted for task in unwanted)
    if clicks.is_prompted() or ends_a_prompted_task:
        _put_first(pull.tasks.filter(key__in=[_key(pull, need) for need in missing]))
        _put_first(pull.tasks.filter(subject=0))  # one read or delivery serves all who ask, so it may be there already


def add(pull: Pull, need: TaskNeed) -> None:
    """Call with the pull request locked."""
    Task.objects.bulk_create([_row(pull, need)], ignore_conflicts=True)
    if clicks.is_prompted():
        _put_first(pull.tasks.filter(key=_key(pull, need)))


def hurry(tasks: QuerySet[Task], *, stuck_too: bool = False) -> None:
    """Make tasks due now that were waiting to be tried again."""
    waiting = tasks.filter(stuck=False, due_at__gt=timezone.now())
    stuck = tasks.filter(stuck=True) if stuck_too else tasks.none()
    if clicks.is_prompted():
        _put_first(waiting | stuck)
    waiting.update(due_at=timezone.now())
    stuck.update(due_at=timezone.now(), stuck=False, attempts=0, error="")


def _put_first(tasks: QuerySet[Task]) -> None:
    if tasks.count() <= MOST_PROMPTED:
        tasks.update(prompted=True)


def _row(pull: Pull, need: TaskNeed) -> Task:
    return Task(pull=pull, key=_key(pull, need), kind=need.kind, subject=need.subject)


def _key(pull: Pull, need: TaskNeed) -> str:
    return f"{need.kind}:{pull.pk}:{need.subject}"
