"""Changing settings. Whatever the old ones held up gets another chance."""

from collections.abc import Mapping

from django.contrib.auth.models import User

from babysit.cycle import tasks
from babysit.cycle.models import Task
from babysit.environments import obstacles
from babysit.environments.models import Obstacle
from babysit.pulls.changes import changing_all
from babysit.pulls.models import Event, Pull, Repository, Site


def change_site(part: str, changes: Mapping[str, object], person: User) -> None:
    with changing_all(Pull.watched()):
        Site.change(**changes)
        Event.tell(f"Changed the {part} settings.", person)
        if part == "github":  # another token has other quotas
            Site.change(rate_limited_until=None, quotas={})
        if part == "sandbox":
            obstacles.clear(Obstacle.objects.all())
        tasks.hurry(Task.objects.all(), stuck_too=True)


def save_repository(repository: Repository, person: User) -> None:
    with changing_all(Pull.watched(repository)):
        repository.save()
        Event.tell(f"Changed the settings of {repository.name}.", person)
        obstacles.clear(obstacles.uncleared(repository))


def pause_all(person: User, *, paused: bool) -> None:
    with changing_all(Pull.watched()):
        Site.change(paused=paused)
        Event.tell("Paused all pull requests." if paused else "Resumed all pull requests.", person)
