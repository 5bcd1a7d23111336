"""Waiting for a pull request, with or without a server to do its work."""

import contextlib
import signal
import time
from collections.abc import Iterator

from django.conf import settings

from babysit.cycle import advance, polling, refresh
from babysit.errors import Problem
from babysit.git.command import GitError
from babysit.ops import health
from babysit.pulls.models import Pull, Site
from babysit.readiness.values import State
from babysit.state import waiting
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.worker import leases, runner

LOOK_SECONDS = 2


class TimeUp(BaseException):
    """No Exception, so that a task which it cuts short does not count as failed."""


def outcome(pull: Pull, seconds: float | None) -> Overview | None:
    """The first overview whose state is not `waiting`. None if the time runs out."""
    try:
        with _within(seconds):
            return _settled_on_the_present_head(pull)
    except TimeUp:
        leases.give_back()
        return None


def _settled_on_the_present_head(pull: Pull) -> Overview:
    while True:
        _read(pull)
        overview = _settled(pull)
        if not _is_of_an_old_head(overview):
            return overview
        time.sleep(LOOK_SECONDS)


def _settled(pull: Pull) -> Overview:
    worked_at = None
    while True:
        overview = overview_of(Pull.current(pull.pk))
        if overview.pull.state == "open" and not overview.pull.watching:
            raise Problem(f"{pull} is no longer watched. Start again with `babysit watch URL`.")
        if waiting.readiness(overview).state is not State.WAITING:
            return overview
        is_due = worked_at is None or time.monotonic() - worked_at >= settings.POLL_SECONDS
        if is_due and not health.is_polling(Site.load()):
            polling.poll([overview.pull])
            runner.drain([overview.pull])
            worked_at = time.monotonic()
        else:
            time.sleep(LOOK_SECONDS)


def _is_of_an_old_head(overview: Overview) -> bool:
    if waiting.readiness(overview).state not in (State.READY, State.BLOCKED):
        return False
    try:
        return refresh.lags_behind_git(overview.pull, overview.pull.snapshot)
    except GitError:
        return False  # as for a private fork; the API's word then stands


def _read(pull: Pull) -> None:
    """The caller may have pushed a moment ago, and what is stored would then be about the old head."""
    try:
        refresh.refresh(pull)
    except Problem:
        if not Pull.current(pull.pk).read_error:  # which makes the state `unknown`
            raise
    advance.advance(pull)


@contextlib.contextmanager
def _within(seconds: float | None) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise TimeUp

    before = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
