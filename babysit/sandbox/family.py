"""The processes of one run on the host: finding them, weighing them, ending them."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

_PATIENCE_SECONDS = 10  # a process that is stuck in the kernel must not hang its worker too


def of(leader: psutil.Process) -> set[psutil.Process]:
    """A session leader's descendants, and the orphans that are still in its session."""
    found = set()
    with suppress(psutil.Error):
        found.update(leader.children(recursive=True))
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid and os.getsid(pid) == leader.pid:
                found.add(psutil.Process(pid))
    return found


def tasks(processes: Iterable[psutil.Process]) -> int:
    """Threads count, as they do in the kernel's own limits."""
    return _total(processes, psutil.Process.num_threads)


def outweighs(processes: set[psutil.Process], limit: int) -> bool:
    # Resident size is quick to read but counts shared pages many times, so it can only acquit.
    return _total(processes, _resident) > limit and _total(processes, _proportional) > limit


def end(find: Callable[[], Iterable[psutil.Process]]) -> None:
    """Kill until none is left: they may fork meanwhile."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _total(find(), _kill) and time.monotonic() < deadline:
        time.sleep(0.002)


def _kill(process: psutil.Process) -> bool:
    process.kill()
    return process.status() != psutil.STATUS_ZOMBIE


def _resident(process: psutil.Process) -> int:
    return process.memory_info().rss


def _proportional(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:
        return _resident(process)
    return getattr(memory, "pss", memory.rss)


def _total(processes: Iterable[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total
