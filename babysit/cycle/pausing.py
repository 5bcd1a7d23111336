"""Passing on to the waiting jobs what one of them has found out, so that they need not each meet it."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from babysit.agents import choice, pauses
from babysit.agents.budgets import OverBudget
from babysit.agents.models import Job, Pause
from babysit.cycle.models import Summary, Task
from babysit.pulls.models import Pull, Site
from babysit.state.needs import TaskKind


def put_off(paused: pauses.Paused, site: Site) -> None:
    roles = [role for role, agent in choice.by_role(site).items() if paused.subject in pauses.subjects(agent)]
    waiting = _waiting().filter(subject__in=Job.objects.filter(end="", role__in=roles).values("pk"))
    untold = waiting.exclude(error=str(paused))
    _look_again(untold)
    waiting.update(due_at=paused.until, error=str(paused))


def stop(pull: Pull, over_budget: OverBudget) -> None:
    _waiting().filter(pull=pull).update(stuck=True, error=str(over_budget))


def resume(site: Site) -> None:
    _end(pauses.over(site))


def try_again() -> None:
    """On a person's word. A wait that the provider asked for is still kept."""
    _end(Pause.objects.exclude(cause=Pause.Cause.WAIT))
    resume(Site.load())


def _end(ended: Iterable[Pause]) -> None:
    for pause in ended:
        told = Task.objects.filter(kind=TaskKind.JOB, error=pause.text)
        _look_again(told)
        told.update(due_at=timezone.now(), error="")
        Pause.objects.filter(pk=pause.pk, until=pause.until).delete()  # unless it was made longer meanwhile


def _waiting() -> QuerySet[Task]:
    return Task.objects.not_running().filter(kind=TaskKind.JOB, stuck=False)


def _look_again(tasks: QuerySet[Task]) -> None:
    """The next poll rewrites their lines in the inbox."""
    Summary.objects.filter(pull__in=tasks.values("pull")).update(review_at=timezone.now())
