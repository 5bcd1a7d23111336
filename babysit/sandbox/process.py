"""No isolation at all: a disposable copy, a clean environment and the limits. For trusted code only."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from babysit.sandbox import family, folders, host, toolchains
from babysit.sandbox.kit import ISOLATED, Kit, Layout, pack, prepared
from babysit.sandbox.values import Request, Result
from babysit.sandbox.watch import Watch

_MARK = "SANDBOX_SCRATCH"


class Process:
    name = "process"

    def __init__(self, scratch: Path | None = None) -> None:
        self._scratch = scratch

    def run(self, request: Request, on_output: Callable[[str], None] | None = None) -> Result:
        with prepared(request, self._scratch, on_disk=True) as kit:
            layout = _lay_out(kit, request)
            pack(kit, request, layout, folders.guest())
            argv = [*host.backstops(request.limits), *layout.launcher]
            env = layout.environment | {"PATH": _search_path(), _MARK: str(kit.scratch)}
            try:
                return host.run(argv, env, Watch(request.limits, kit.written, on_output))
            finally:
                family.end(partial(_strays, kit.scratch))

    def identity(self, image: str) -> str:
        return f"process:{toolchains.fingerprint()}"

    def sweep(self) -> int:
        for scratch in folders.abandoned(self._scratch):
            family.end(partial(_strays, scratch))
        return folders.sweep(self._scratch)


def _lay_out(kit: Kit, request: Request) -> Layout:
    return Layout(
        kit=kit.folder,
        work=kit.writable[ISOLATED.work],
        deps=kit.dependencies,
        home=kit.writable[ISOLATED.home],
        tmp=kit.writable[ISOLATED.tmp],
        reports=request.reports.resolve() if request.reports else None,
    )


def _search_path() -> str:
    # The real programs come first, because shims look for their settings in the real home folder.
    prefixes = (chain.prefix for chain in toolchains.installed())
    return toolchains.search_path(prefixes, os.environ.get("PATH", toolchains.SYSTEM_PATH))


def _strays(scratch: Path) -> Iterator[psutil.Process]:
    """A run's processes, known by the variable that they inherited: a daemon has no other tie left."""
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            process = psutil.Process(pid)
            if process.environ().get(_MARK) == str(scratch):
                yield process
