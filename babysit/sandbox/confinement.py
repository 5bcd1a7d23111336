"""What a container may see and do, as arguments for Docker's host configuration."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from docker.types import LogConfig, Mount, Ulimit

from babysit.sandbox.engine import Engine
from babysit.sandbox.kit import Kit
from babysit.sandbox.values import Request


def of_run(kit: Kit, request: Request, engine: Engine) -> dict[str, Any]:
    memory = request.limits.memory
    # Roomier than the memory limit, which it counts towards, so that it is that limit which gets reported.
    tmpfs = f"exec,nosuid,nodev,{engine.tmpfs_access},size={2 * memory}"
    etc = ("passwd", "group") if request.installing else ("passwd", "group", "hosts")
    read_only = kit.read_only | {Path("/etc", name): kit.folder / name for name in etc}
    return _locked_down() | {
        "tmpfs": {str(folder): tmpfs for folder in kit.in_memory},
        "mounts": _binds(read_only, read_only=True) + _binds(kit.writable, read_only=False),
        "mem_limit": memory,
        "memswap_limit": memory,
        "pids_limit": request.limits.processes,
        "ulimits": [Ulimit(name="core", soft=0, hard=0)],
        "init": False,  # the launcher reads the cgroup's counters only if it is the first process
    }


def of_chown(shown: Mapping[Path, Path]) -> dict[str, Any]:
    return _locked_down() | {
        "network_mode": "none",
        "cap_add": ["CHOWN", "DAC_OVERRIDE"],
        "mounts": _binds(shown, read_only=False),
    }


def _locked_down() -> dict[str, Any]:
    return {
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "read_only": True,
        "log_config": LogConfig(type="none"),
    }


def _binds(shown: Mapping[Path, Path], *, read_only: bool) -> list[Mount]:
    return [Mount(str(target), str(source), "bind", read_only=read_only) for target, source in shown.items()]
