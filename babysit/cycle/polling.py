"""Noticing change at almost no cost: one batched fingerprint query, and a full read only when called for."""

import math
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.utils import timezone

from babysit.cycle import advance, refresh, tasks
from babysit.cycle.models import Summary
from babysit.errors import Later, Problem
from babysit.github import fingerprints
from babysit.pulls import access, watching
from babysit.pulls.changes import bookkeeping
from babysit.pulls.models import Pull, Repository, Site
from babysit.state.needs import TaskKind, TaskNeed

FULL_READ = timedelta(minutes=10)  # some edits change no fingerprint
HANDFUL = 3
DISCOVER_EVERY = 2  # polls
RESERVE = 0.4  # of each quota, left for the account's other tools


def poll_if_due() -> float:
    """Of all the machines, one takes each turn. Turns that were slept through are not made up for.

    Returns the seconds until the next.
    """
    now = timezone.now()
    last = Site.load().polled_at
    interval = timedelta(seconds=settings.POLL_SECONDS)
    if last and last <= now < last + interval:  # a turn in the future means that the clock was set back
        return (last + interval - now).total_seconds()
    has_the_turn = Site.objects.filter(polled_at=last).update(polled_at=now)
    if has_the_turn:
        turn = int(now.timestamp()) // settings.POLL_SECONDS
        if turn % DISCOVER_EVERY == 0:
            discover()
        poll(watched())
    return (now + interval - timezone.now()).total_seconds()


def poll_now(pulls: Sequence[Pull]) -> None:
    """For `sync`. A handful is read in full, which costs little more and misses nothing."""
    if not pulls:
        discover()
        pulls = watched()
    if len(pulls) > HANDFUL:
        poll(pulls)
    else:
        for pull in pulls:
            want_read(pull)


def discover() -> None:
    """Start watching the new pull requests of repositories that are watched whole."""
    for repository in Repository.objects.filter(watch_all=True):
        try:
            keep_reserve()
            watching.discover(repository)
            error = ""
        except Problem as problem:
            error = str(problem)
        if error != repository.watch_error:
            Repository.objects.filter(pk=repository.pk).update(watch_error=error)


def watched() -> list[Pull]:
    return list(Pull.watched().select_related("repository").order_by("pk"))


def poll(pulls: Sequence[Pull]) -> None:
    """Queue a full read of each pull request that has changed or is due for one."""
    began_at = timezone.now()
    known = [pull for pull in pulls if pull.node_id]
    if not known:
        return
    try:
        keep_reserve()
        with access.github() as client:
            found = fingerprints.fingerprints(client, [pull.node_id for pull in known])
    except Problem as problem:
        for pull in known:
            refresh.note_error(pull, str(problem))
        return
    reviewable = set(Summary.objects.filter(review_at__lte=began_at).values_list("pk", flat=True))
    overdue = _overdue(known, reviewable, began_at)
    unchanged = []
    for pull in known:
        fingerprint = found[pull.node_id]
        if isinstance(fingerprint, Problem):
            refresh.note_error(pull, str(fingerprint))
        elif fingerprint != pull.fingerprint or pull in overdue:
            want_read(pull, fingerprint=fingerprint)
        elif not pull.needs_read:
            unchanged.append(pull)
    # Never backwards: a full read may have ended since this poll began.
    confirmed = Pull.objects.filter(pk__in=[pull.pk for pull in unchanged], confirmed_at__lt=began_at)
    confirmed.update(confirmed_at=began_at)
    for pull in unchanged:
        refresh.note_error(pull, "")
        if pull.pk in reviewable:
            advance.advance(pull)


def want_read(pull: Pull, **fields: str) -> None:
    """No other need follows from that, so `advance` can wait until the read has ended."""
    with bookkeeping(pull) as current:
        pull.want_read(**fields)
        if current.watching:
            tasks.add(pull, TaskNeed(TaskKind.READ))


def read_within_quota(pull: Pull) -> None:
    try:
        keep_reserve()
    except Later as problem:
        refresh.note_error(pull, str(problem))
        raise
    refresh.refresh(pull)


def keep_reserve() -> None:
    for quota in Site.load().quotas.values():
        resets_at = datetime.fromtimestamp(quota["resets_at"], UTC)
        if quota["remaining"] < RESERVE * quota["limit"] and resets_at > timezone.now():
            raise Later(
                f"Reading is paused until {resets_at:%H:%M} UTC, to leave {RESERVE:.0%} of GitHub's rate limit "
                "for the account's other tools.",
                resets_at,
            )


def _overdue(pulls: Sequence[Pull], reviewable: Collection[int], now: datetime) -> list[Pull]:
    """The oldest few, so that a night's sleep is made up for over minutes and not in one burst."""
    late = [pull for pull in pulls if pull.read_at and (now - pull.read_at > FULL_READ or pull.pk in reviewable)]
    late.sort(key=lambda pull: (pull.read_at, pull.pk))
    share = len(pulls) * timedelta(seconds=settings.POLL_SECONDS) / FULL_READ
    return late[: math.ceil(share) + HANDFUL]
