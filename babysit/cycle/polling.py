"""Noticing change at almost no cost: a glance or batched fingerprints, and then a read of what has changed."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.utils import timezone

from babysit.cycle import advance, glancing, refresh, slow_timer, tasks, vetting
from babysit.cycle.models import Summary
from babysit.errors import Later, Problem
from babysit.github import fingerprints
from babysit.pulls import access, reading, watching
from babysit.pulls.changes import bookkeeping
from babysit.pulls.models import Installation, Pull, Repository, Site
from babysit.state.needs import TaskKind, TaskNeed

HANDFUL = 3
DISCOVER_EVERY = 2  # polls
RESERVE = 0.4  # of each of a token's quotas, left for the account's other tools
APPS_RESERVE = 0.1  # left for writes
HOOKS_BELIEVED = timedelta(minutes=15)  # after a repository's last delivery
SLOWER_WITH_HOOKS = 4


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
            discover(only_if_stirred=True)
        poll(_due(now, interval), may_glance=True)
        vetting.keep_fresh()
    return (now + interval - timezone.now()).total_seconds()


def _due(now: datetime, interval: timedelta) -> list[Pull]:
    pulls = watched()
    left = {pull.pk for pull in pulls if _is_left_to_hooks(pull, now, interval)}
    if left:  # no delivery tells that time has passed
        left -= _reviewable(now)
    return [pull for pull in pulls if pull.pk not in left]


def _reviewable(at: datetime) -> set[int]:
    return set(Summary.objects.filter(review_at__lte=at).values_list("pk", flat=True))


def _is_left_to_hooks(pull: Pull, now: datetime, interval: timedelta) -> bool:
    hooked_at = pull.repository.hooked_at
    if not hooked_at or not pull.confirmed_at or pull.read_error or now - hooked_at > HOOKS_BELIEVED:
        return False
    return timedelta(0) <= now - pull.confirmed_at < SLOWER_WITH_HOOKS * interval - interval / 2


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
    vetting.keep_fresh()


def discover(*, only_if_stirred: bool = False) -> None:
    """Start watching the new pull requests of repositories that are watched whole."""
    for repository in Repository.objects.filter(watch_all=True):
        try:
            keep_reserve(repository)
            if only_if_stirred:
                watching.discover_if_stirred(repository)
            else:
                watching.discover(repository)
            error = ""
        except Problem as problem:
            error = str(problem)
        if error != repository.watch_error:
            Repository.objects.filter(pk=repository.pk).update(watch_error=error)


def watched() -> list[Pull]:
    return list(Pull.watched().select_related("repository").order_by("pk"))


def poll(pulls: Sequence[Pull], *, may_glance: bool = False) -> None:
    """Queue a read of each pull request that has changed or is due for one."""
    for together in access.by_token(pull for pull in pulls if pull.node_id):
        _poll(together, may_glance=may_glance)


def _poll(pulls: Sequence[Pull], *, may_glance: bool) -> None:
    began_at = timezone.now()
    unchanged = _glance(pulls, began_at) if may_glance and glancing.will_do(pulls, began_at) else None
    if unchanged is None:
        unchanged = _compare_fingerprints(pulls, began_at)
    reviewable = _reviewable(began_at)
    batches = slow_timer.batches(unchanged, reviewable, began_at)
    for batch in batches:
        _reread(batch)
    for pull in unchanged:
        if pull.pk in reviewable and not any(pull in batch for batch in batches):
            advance.advance(pull)


def _glance(pulls: Sequence[Pull], began_at: datetime) -> list[Pull] | None:
    """Returns those in which it saw no change, or None if it cannot tell."""
    try:
        keep_reserve(pulls[0].repository)
        changed = glancing.glance(pulls)
    except Problem:
        return None  # if the fingerprints fail too, they say why
    if changed is None:
        return None
    for pull, fingerprint in changed.items():
        if not pull.noticed:  # which says more than a glance can. The next poll looks again.
            notice(pull, str(fingerprint), began_at)
    return [pull for pull in pulls if pull not in changed and not pull.needs_read]


def _compare_fingerprints(pulls: Sequence[Pull], began_at: datetime) -> list[Pull]:
    """Returns those that GitHub has confirmed."""
    try:
        keep_reserve(pulls[0].repository)
        with access.github(pulls[0].repository.name) as client:
            found = fingerprints.fingerprints(client, [pull.node_id for pull in pulls])
    except Problem as problem:
        for pull in pulls:
            refresh.note_error(pull, problem)
        return []
    unchanged = []
    for pull in pulls:
        fingerprint = found[pull.node_id]
        if isinstance(fingerprint, Problem):
            refresh.note_error(pull, fingerprint)
        elif fingerprint != (pull.noticed or pull.fingerprint):
            notice(pull, fingerprint, began_at)
        elif not pull.needs_read:
            unchanged.append(pull)
    # Never backwards: a full read may have ended since this poll began.
    confirmed = Pull.objects.filter(pk__in=[pull.pk for pull in unchanged], confirmed_at__lt=began_at)
    confirmed.update(confirmed_at=began_at)
    for pull in unchanged:
        refresh.note_error(pull, None)
    return unchanged


def _reread(batch: Sequence[Pull]) -> None:
    """Whichever is not found to be just as it is stored has a read of its own, which also tells of a failure."""
    began_at = timezone.now()
    same = []
    if len(batch) > 1:
        with suppress(Problem):
            keep_reserve(batch[0].repository)
            same = slow_timer.unchanged(batch)
    for pull in batch:
        if pull not in same:
            want_read(pull)
            continue
        with bookkeeping(pull) as current:
            if not current.needs_read and not reading.has_been_read_since(pull, current):
                Pull.objects.filter(pk=pull.pk).update(read_at=began_at, confirmed_at=began_at)
                # With nothing left to ask GitHub, the task does what follows every read.
                notice(current, current.fingerprint, began_at)


def notice(pull: Pull, fingerprint: str, at: datetime) -> None:
    with bookkeeping(pull) as current:
        Pull.objects.filter(pk=pull.pk).update(noticed=fingerprint, noticed_at=at)
        if slow_timer.is_left_behind(current, timezone.now()):
            pull.want_read()
        _queue_read(current)


def want_read(pull: Pull) -> None:
    with bookkeeping(pull) as current:
        pull.want_read()
        _queue_read(current)


def _queue_read(pull: Pull) -> None:
    """No other need follows from that, so `advance` can wait until the read has ended."""
    if pull.watching:
        tasks.add(pull, TaskNeed(TaskKind.READ))


def read_within_quota(pull: Pull) -> None:
    try:
        keep_reserve(pull.repository)
    except Later as problem:
        refresh.note_error(pull, problem)
        raise
    refresh.catch_up(pull)


def keep_reserve(repository: Repository) -> None:
    identity = access.meter(repository.name)
    is_app = isinstance(identity, Installation)
    reserve = APPS_RESERVE if is_app else RESERVE
    purpose = "approved writes" if is_app else "the account's other tools"
    for quota in identity.quotas.values() if identity else ():
        resets_at = datetime.fromtimestamp(quota["resets_at"], UTC)
        if quota["remaining"] < reserve * quota["limit"] and resets_at > timezone.now():
            raise Later(
                f"Reading is paused until {resets_at:%H:%M} UTC, to leave {reserve:.0%} of GitHub's rate limit "
                f"for {purpose}.",
                resets_at,
            )
