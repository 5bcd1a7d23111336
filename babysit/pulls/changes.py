"""The way to change a pull request's facts.

    with changing(pull) as pull:
        ...

The change is made under the pull request's lock, and `cycle.advance` then queues what follows from it, all in one
transaction. It listens to `changed`, since the packages that record facts may not import it.
"""

import contextlib
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from babysit.pulls.models import Pull

changed = Signal()


@contextlib.contextmanager
def changing(pull: Pull) -> Iterator[Pull]:
    """Gives the pull request as it is once the lock is had. No network call or subprocess belongs inside."""
    with bookkeeping(pull) as current:
        yield current
        changed.send(Pull, pk=pull.pk)


@contextlib.contextmanager
def changing_all(pulls: QuerySet[Pull]) -> Iterator[list[Pull]]:
    """For a change that touches many, such as their repository's settings."""
    with transaction.atomic():
        current = list(_for_update(pulls).order_by("pk"))  # in one order, so that two of these cannot deadlock
        yield current
        for pull in current:
            changed.send(Pull, pk=pull.pk)


@contextlib.contextmanager
def bookkeeping(pull: Pull) -> Iterator[Pull]:
    """The lock alone, for a change that a task follows up: the end of every task advances its pull request."""
    with transaction.atomic():
        yield _for_update(Pull.objects.all()).get(pk=pull.pk)


def _for_update(pulls: QuerySet[Pull]) -> QuerySet[Pull]:
    return pulls.select_related("repository").select_for_update(of=["self"], no_key=True)
