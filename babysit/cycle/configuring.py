"""Changing settings. Whatever the old ones held up gets another chance."""

import contextlib
from collections.abc import Iterator, Mapping

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from babysit.bots import known
from babysit.cycle import advance, refresh, tasks
from babysit.cycle.models import Summary, Task
from babysit.environments import obstacles
from babysit.environments.models import Obstacle
from babysit.errors import Problem
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Event, Pull, Repository, Site


def change_site(part: str, changes: Mapping[str, object], person: User) -> None:
    with _changing_the_site():
        Site.change(**changes)
        Event.tell(f"Changed the {part} settings.", person)
        if part == "github":  # another token has other quotas
            Site.change(rate_limited_until=None, quotas={})
        if part == "sandbox":
            obstacles.clear(Obstacle.objects.all())
        tasks.hurry(Task.objects.all(), stuck_too=True)


def listen_to(pull: Pull, login: str, person: User) -> str:
    """Declares a bot whose comments are held on this pull request. Others take theirs in with their next read."""
    if not pull.comments.filter(held=True, is_bot=True, author=login).exists():
        raise Problem("No comment by that bot is held here any more.")
    with transaction.atomic():
        declared = Site.objects.select_for_update().get(pk=Site.load().pk).known_bots.split()
        if known.bare(login) not in map(known.bare, declared):
            Site.change(known_bots=" ".join([*declared, login]))
        told = Event.tell(f"Babysit now listens to {login}, in every repository.", person)
    for other in Pull.watched().filter(comments__held=True, comments__author=login).distinct():
        with changing(other):
            other.want_read()
    with changing(pull) as current:
        refresh.take_in(current)
    return told


def pause_all(person: User, *, paused: bool) -> None:
    with _changing_the_site():
        Site.change(paused=paused)
        Event.tell("Paused all pull requests." if paused else "Resumed all pull requests.", person)


def save_repository(repository: Repository, person: User) -> None:
    with changing_all(Pull.watched(repository)):
        repository.save()
        Event.tell(f"Changed the settings of {repository.name}.", person)
        obstacles.clear(obstacles.uncleared(repository))


@contextlib.contextmanager
def _changing_the_site() -> Iterator[None]:
    """A pause must neither wait for a thousand advances nor fail with one of them.

    So its transaction only makes each pull request due for one, which the next poll makes up for after a crash.
    """
    with transaction.atomic():
        yield
        Summary.objects.filter(pull__watching=True).update(review_at=timezone.now())
    for pull in list(Pull.watched()):
        advance.advance(pull)
