"""Clearing up after crashes, and keeping the caches within their limit. Evidence is never touched."""

import contextlib
import os
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone
from django_q.models import Failure

from babysit import home, limits, process
from babysit.environments import runs
from babysit.environments.cache import Shelf
from babysit.environments.models import Run
from babysit.pulls.models import HookDelivery
from babysit.sandbox import folders
from babysit.sandbox.values import SandboxError

IN_USE = 3 * 3600  # seconds since a git mirror was last used; no task lasts longer

_sizes: dict[tuple[Path, float], int] = {}  # by folder and time of last use


def tidy(*, only_after_a_crash: bool = False) -> None:
    """Asking the sandbox for its litter is slow, so `sync` does that only on a sign of a crash."""
    if not only_after_a_crash or folders.abandoned(runs.scratch_root()):
        sweep()
    else:
        process.sweep()
    now = timezone.now()
    longest = timedelta(seconds=runs.run_limits(long=True).seconds, hours=1)
    Run.objects.filter(seconds=None, started_at__lt=now - longest).update(seconds=0, stopped="interrupted")
    Session.objects.filter(expire_date__lt=now).delete()
    Failure.objects.filter(stopped__lt=now - timedelta(days=7)).delete()
    HookDelivery.objects.filter(at__lt=now - timedelta(days=7)).delete()
    trim(settings.HOME / "cache", settings.CACHE_MB * limits.MB)


def sweep() -> None:
    process.sweep()
    with contextlib.suppress(SandboxError):
        runs.sandbox().sweep()


def trim(cache: Path, limit: int) -> None:
    """Drop what was used longest ago, and never what is in use."""
    used = sorted((folder.stat().st_mtime, folder) for folder in cache.glob("*/*") if folder.is_dir())
    sizes = {(folder, at): _sizes.get((folder, at)) or _size(folder) for at, folder in used}
    _sizes.clear()
    _sizes.update(sizes)
    excess = sum(sizes.values()) - limit
    for at, folder in used:
        is_locked_in_use = folder.parent.name in list(Shelf)
        if excess > 0 and (is_locked_in_use or time.time() - at > IN_USE):
            with contextlib.suppress(BlockingIOError), home.locked(folder.with_suffix(".lock"), wait=False):
                # Renamed first, so that a crash leaves no half of it under its own name.
                folders.remove(folder.rename(folder.with_name(f"{folder.name}-{os.getpid()}-dropped")))
                excess -= sizes[folder, at]


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total
