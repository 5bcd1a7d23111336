"""Whose a container, a folder or a task is, and until when, so that what a dead process left can be told."""

import os
import socket
import time
import zlib
from contextlib import suppress
from pathlib import Path

import psutil

LONGEST_SLEEP = 14 * 24 * 3600  # a live owner may have slept through its deadline; past this, its pid was reused


def issue(seconds: float) -> str:
    return f"{place()}.{os.getpid()}.{int(time.time() + seconds)}"


def lapsed(lease: str) -> bool:
    """Whether the owner is dead or, if that can't be seen, overdue. What can't be read is someone else's."""
    try:
        where, pid, deadline = lease.split(".")
        if where == place():
            return not is_alive(int(pid)) or time.time() > int(deadline) + LONGEST_SLEEP
        return time.time() > int(deadline)
    except ValueError:
        return False


def place() -> str:
    """Where a pid has its meaning. Several machines and containers may share one Docker engine."""
    name = socket.gethostname()
    with suppress(OSError):
        name += str(Path("/proc/self/ns/pid").readlink())
    return f"{zlib.crc32(name.encode()):08x}"


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return psutil.pid_exists(pid)
