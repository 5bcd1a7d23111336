"""How many sandboxes this machine has room for. Settings use this, so it imports nothing slow."""

import contextlib
import math
import os
from dataclasses import dataclass
from pathlib import Path

from babysit import limits

FEWEST = 2  # so that one long job never holds up all others
MOST = 8  # an idle worker keeps its memory and its database connection
CONTAINER = Path("/sys/fs/cgroup")  # in a container, this has the container's own limits


@dataclass(frozen=True)
class Machine:
    cores: int
    memory_mb: int

    def sandboxes(self, run_memory_mb: int) -> int:
        room = min(self.cores, self.memory_mb // run_memory_mb)
        return max(FEWEST, min(room, MOST))


def measure() -> Machine:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return within_limits(Machine(cores, memory // limits.MB), CONTAINER)


def within_limits(machine: Machine, cgroup: Path) -> Machine:
    """Neither Python nor psutil reads these. The first name of each is that of cgroup v2."""
    cores = machine.cores
    memory_mb = machine.memory_mb
    match _numbers(cgroup / "cpu.max") or _numbers(cgroup / "cpu/cpu.cfs_quota_us", cgroup / "cpu/cpu.cfs_period_us"):
        case [quota, period] if quota > 0 and period > 0:
            cores = min(cores, math.ceil(quota / period))
    match _numbers(cgroup / "memory.max") or _numbers(cgroup / "memory/memory.limit_in_bytes"):
        case [most]:
            memory_mb = min(memory_mb, most // limits.MB)
    return Machine(cores, memory_mb)


def _numbers(*files: Path) -> list[int]:
    """Empty where a file is missing, or says "max"."""
    with contextlib.suppress(OSError, ValueError):
        return [int(word) for file in files for word in file.read_text().split()]
    return []
