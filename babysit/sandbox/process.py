"""No isolation at all: a disposable copy, a clean environment and the limits. For trusted code only."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from babysit.sandbox import family, folders, host, toolchains
from babysit.sandbox.kit import Kit, Layout, pack, prepared
from babysit.sandbox.values import Request, Result
from babysit.sandbox.watch import Watch


class Process:
    name = "process"

    def run(self, request: Request, on_output: Callable[[str], None] | None = None) -> Result:
        with prepared(request) as kit:
            layout = _lay_out(kit)
            pack(kit, request, layout)
            argv = [*host.backstops(request.limits), *layout.launcher]
            env = layout.environment | {"PATH": _search_path()}
            try:
                return host.run(argv, env, Watch(request.limits, on_output))
            finally:
                family.end(partial(_strays, kit.folder.parent))

    def identity(self, image: str) -> str:
        return f"process:{toolchains.fingerprint()}"

    def sweep(self) -> int:
        for scratch in folders.abandoned():
            family.end(partial(_strays, scratch))
        return folders.sweep()


def _lay_out(kit: Kit) -> Layout:
    work, home, tmp = (kit.folder.with_name(name) for name in ("work", "home", "tmp"))
    for folder in (work, home, tmp):
        folder.mkdir()
    return Layout(kit=kit.folder, work=work, deps=kit.dependencies, home=home, tmp=tmp)


def _search_path() -> str:
    # The real programs come first, because shims look for their settings in the real home folder.
    prefixes = (chain.prefix for chain in toolchains.installed())
    return toolchains.search_path(prefixes, os.environ.get("PATH", toolchains.SYSTEM_PATH))


def _strays(scratch: Path) -> Iterator[psutil.Process]:
    """A run's processes, known by the $WORK that they inherited: a daemon has no other tie left."""
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            process = psutil.Process(pid)
            if process.environ().get("WORK") == str(scratch / "work"):
                yield process
