"""Which task rows exist. `worker` takes them from here."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from babysit.cycle import bursts
from babysit.cycle.models import Task
from babysit.pulls.models import Pull
from babysit.state.needs import TaskNeed


def keep(pull: Pull, wanted: Collection[TaskNeed]) -> None:
    """Make the pull request's rows match what is wanted. One that is running is left to finish."""
    needs = {_key(pull, need): need for need in wanted}
    present = dict(pull.tasks.values_list("key", "pk"))
    unwanted = [pk for key, pk in present.items() if key not in needs]
    Task.objects.not_running().filter(pk__in=unwanted).delete()
    missing = [need for key, need in needs.items() if key not in present]
    missing.sort(key=lambda need: (need.subject, need.kind))  # the older first
    Task.objects.bulk_create(_row(pull, need) for need in missing)
    if any(need.kind in bursts.RECHECKS for need in wanted):
        bursts.put_off_rechecks(pull)


def add(pull: Pull, need: TaskNeed) -> None:
    """Call with the pull request locked."""
    Task.objects.bulk_create([_row(pull, need)], ignore_conflicts=True)


def hurry(tasks: QuerySet[Task], *, stuck_too: bool = False) -> None:
    """Make tasks due now that were waiting to be tried again."""
    tasks.filter(stuck=False, due_at__gt=timezone.now()).update(due_at=timezone.now())
    if stuck_too:
        tasks.filter(stuck=True).update(due_at=timezone.now(), stuck=False, attempts=0, error="")


def _row(pull: Pull, need: TaskNeed) -> Task:
    return Task(pull=pull, key=_key(pull, need), kind=need.kind, subject=need.subject)


def _key(pull: Pull, need: TaskNeed) -> str:
    return f"{need.kind}:{pull.pk}:{need.subject}"
