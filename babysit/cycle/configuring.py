"""Changing settings. Whatever the old ones held up gets another chance."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from babysit.bots import known
from babysit.cycle import activity, advance, pausing, refresh, tasks
from babysit.cycle.models import Summary, Task
from babysit.environments import obstacles
from babysit.environments.models import Obstacle
from babysit.errors import Problem
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Event, Pull, Repository, Site
from babysit.scope import grants
from babysit.scope.models import Grant


def change_site(part: str, changes: Mapping[str, object], person: User) -> None:
    with changing_the_site():
        Site.change(**changes)
        Event.tell(f"Changed the {part} settings.", person)
        if part == "github":  # another token has other quotas
            Site.change(rate_limited_until=None, quotas={})
        if part == "signing":
            Site.change(signing_fault="")
        if part == "sandbox":
            obstacles.clear(Obstacle.objects.all())
        pausing.try_again()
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
    with changing_the_site():
        Site.change(paused=paused)
        Event.tell(activity.ALL_PAUSED if paused else "Resumed all pull requests.", person)


def save_repository(repository: Repository, fields: Iterable[str], person: User) -> None:
    with changing_all(Pull.watched(repository)):
        repository.save(update_fields=fields)
        Event.tell(f"Changed the settings of {repository.name}.", person)
        obstacles.clear(obstacles.uncleared(repository))


def require_another_approver(repository: Repository, person: User, *, required: bool) -> str:
    rule = "requires an approver other than the author" if required else "lets authors approve"
    with changing_all(Pull.watched(repository)):
        others = Repository.objects.filter(pk=repository.pk).exclude(needs_another_approver=required)
        if not others.update(needs_another_approver=required):
            return f"{repository.name} already {rule}."
        told = Event.tell(f"{repository.name} now {rule}.", person)
        end_authors_grants(repository.pulls.all(), person)
    return told


def end_authors_grants(pulls: QuerySet[Pull], by: User) -> None:
    """Also on those that are not watched, since they may be again."""
    granted = Grant.objects.filter(revoked_at=None).values("pull")
    guarded = pulls.filter(repository__needs_another_approver=True, pk__in=granted).exclude(state="merged")
    with changing_all(guarded) as current:
        for pull in current:
            grants.end_authors(pull, by)


@contextlib.contextmanager
def changing_the_site() -> Iterator[None]:
    """A pause must neither wait for a thousand advances nor fail with one of them.

    So its transaction only makes each pull request due for one, which the next poll makes up for after a crash.
    """
    with transaction.atomic():
        yield
        Summary.objects.filter(pull__watching=True).update(review_at=timezone.now())
    for pull in list(Pull.watched()):
        advance.advance(pull)
