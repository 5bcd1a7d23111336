"""The slow timer. Some edits change no fingerprint, so all is read again now and then, many to a query."""

import math
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.conf import settings

from babysit.github import read
from babysit.pulls import access, reading
from babysit.pulls.models import Pull

FULL_READ = timedelta(minutes=10)
GRACE = timedelta(minutes=2)
# GitHub gives up on a query after 10 seconds.
MOST_PULLS = 15
MOST_ITEMS = 400  # comments and checks


def batches(pulls: Sequence[Pull], reviewable: Collection[int], now: datetime) -> list[list[Pull]]:
    """The oldest few, so that a night's sleep is made up for over minutes and not in one burst.

    Those that are halfway to their turn fill the query, which brings them into step.
    """
    ages = {pull: now - pull.read_at for pull in pulls if pull.read_at}
    due = {pull for pull in ages if ages[pull] > FULL_READ or pull.pk in reviewable}
    early = {pull for pull in ages if ages[pull] > FULL_READ / 2}
    share = len(pulls) * timedelta(seconds=settings.POLL_SECONDS) / FULL_READ
    in_turn = sorted(due | early, key=lambda pull: (pull not in due, -ages[pull], pull.pk))
    found: list[list[Pull]] = []
    for pull in in_turn[: math.ceil(share) + MOST_PULLS]:
        if found and _fits([*found[-1], pull]):
            found[-1].append(pull)
        elif pull in due:
            found.append([pull])
        else:
            break
    return found


def is_left_behind(pull: Pull, now: datetime) -> bool:
    """One that has changed at every poll is never in a batch."""
    return pull.read_at is not None and now - pull.read_at > FULL_READ + GRACE


def unchanged(batch: Sequence[Pull]) -> list[Pull]:
    """Those in which a full read finds nothing new."""
    with access.github(batch[0].repository.name) as client:
        found = read.snapshots(client, [pull.node_id for pull in batch])
        read_whole = [pull for pull in batch if pull.node_id in found]
        return [pull for pull in read_whole if reading.as_kept(client, pull, found[pull.node_id]) == pull.snapshot]


def _fits(batch: Sequence[Pull]) -> bool:
    items = sum(len(pull.snapshot.comments) + len(pull.snapshot.checks) for pull in batch)
    return len(batch) <= MOST_PULLS and items <= MOST_ITEMS
