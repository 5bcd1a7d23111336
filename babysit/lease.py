"""The tag on a container or folder that says whose it is and until when, so that a sweep can tell litter."""

import os
import socket
import time
import zlib
from contextlib import suppress
from pathlib import Path

import psutil


def issue(seconds: float) -> str:
    return f"{_place()}.{os.getpid()}.{int(time.time() + seconds)}"


def lapsed(lease: str) -> bool:
    """Whether the owner is dead or the deadline has passed. What can't be read is someone else's."""
    try:
        place, pid, deadline = lease.split(".")
        return time.time() > int(deadline) or (place == _place() and not _alive(int(pid)))
    except ValueError:
        return False


def _place() -> str:
    """Where a pid has its meaning. Several machines and containers may share one Docker engine."""
    place = socket.gethostname()
    with suppress(OSError):
        place += str(Path("/proc/self/ns/pid").readlink())
    return f"{zlib.crc32(place.encode()):08x}"


def _alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return psutil.pid_exists(pid)
