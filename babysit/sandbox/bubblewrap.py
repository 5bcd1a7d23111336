"""A sandbox made of Linux namespaces and the host's own tools."""

import functools
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from babysit.sandbox import folders, host, mounts, toolchains
from babysit.sandbox.kit import ISOLATED, Kit, pack, prepared
from babysit.sandbox.values import Limits, Request, Result, SandboxError
from babysit.sandbox.watch import Watch

_BWRAP = ISOLATED.kit.with_name("bwrap")


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, program: Path, hide: Sequence[Path] = (), scratch: Path | None = None) -> None:
        self._program = program
        self._hide = hide
        self._scratch = scratch

    @classmethod
    def find(cls, hide: Sequence[Path] = (), scratch: Path | None = None) -> "Bubblewrap":
        program = shutil.which("bwrap")
        if not program:
            raise SandboxError("bubblewrap is not installed. On Linux, install the `bubblewrap` package.")
        _try_out(Path(program), scratch)
        return cls(Path(program), hide, scratch)

    def run(self, request: Request, on_output: Callable[[str], None] | None = None) -> Result:
        with prepared(request, self._scratch) as kit:
            pack(kit, request, ISOLATED, folders.guest())
            kit.hand_over()
            env = ISOLATED.environment | {"PATH": mounts.search_path()}
            watch = Watch(request.limits, kit.written, on_output)
            return host.run(self._command(kit, request), env, watch, functools.partial(_stored, kit))

    def identity(self, image: str) -> str:
        return f"bubblewrap:{toolchains.fingerprint()}"

    def sweep(self) -> int:
        return folders.sweep(self._scratch)  # the processes died with their parent

    def _command(self, kit: Kit, request: Request) -> list[str]:
        return [
            str(self._program),
            *_namespaces(online=request.installing),
            *mounts.tools(self._hide),
            *_own_files(kit, installing=request.installing),
            *(_leave_root(self._program, kit) if os.geteuid() == 0 else []),
            "--unshare-user",
            *(argument for folder in kit.in_memory for argument in ("--tmpfs", str(folder))),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--"),
            *host.backstops(request.limits),
            "setsid",  # or `kill 0` would reach bubblewrap itself
            *ISOLATED.launcher,
        ]


@functools.cache  # only a success is kept, so a remedy takes effect at once
def _try_out(program: Path, scratch: Path | None) -> None:
    try:
        trial = Request(command="true", archives=(), limits=Limits(seconds=30))
        result = Bubblewrap(program, scratch=scratch).run(trial)
        if result.exit_code != 0:
            raise SandboxError(f"A trial run failed: {result.stopped or result.output}")
    except SandboxError as error:
        raise SandboxError(
            "bubblewrap is installed but does not work here. It needs util-linux and unprivileged user "
            f"namespaces, which AppArmor or a container may forbid: allow them, or use Docker. ({error})"
        ) from error


def _namespaces(*, online: bool) -> list[str]:
    return [
        *("--die-with-parent", "--unshare-pid", "--unshare-ipc", "--unshare-cgroup-try"),
        *("--unshare-uts", "--hostname", "localhost"),
        *([] if online else ["--unshare-net"]),
        *("--proc", "/proc", "--dev", "/dev"),
    ]


def _own_files(kit: Kit, *, installing: bool) -> list[str]:
    etc = {name: kit.folder / name for name in ("passwd", "group", "hosts")}
    if installing:
        etc |= {name: path for name in ("hosts", "resolv.conf") if (path := Path("/etc", name)).exists()}
    arguments = []
    for target, source in kit.read_only.items():
        arguments += mounts.bind(source, target)
    for target, source in kit.writable.items():
        arguments += mounts.bind(source, target, writable=True)
    for name, source in etc.items():
        arguments += mounts.bind(source, Path("/etc", name))
    return arguments


def _leave_root(program: Path, kit: Kit) -> list[str]:
    """Become nobody, and carry on in a second bubblewrap.

    Only root can mount from root's private folders, so the first one does that. But a user namespace made by
    root would merely rename it: it would still own the host's files, and be exempt from RLIMIT_NPROC.
    """
    return [
        *mounts.bind(program, _BWRAP),
        *(argument for folder in kit.in_memory for argument in ("--dir", str(folder))),
        *("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--"),
        shutil.which("setpriv", path=toolchains.SYSTEM_PATH) or "setpriv",
        *(f"--reuid={folders.NOBODY}", f"--regid={folders.NOBODY}", "--clear-groups", "--inh-caps=-all"),
        *(str(_BWRAP), "--dev-bind", "/", "/"),
    ]


def _stored(kit: Kit, processes: set[psutil.Process]) -> int:
    """The size of the files that the run keeps in memory, seen through its launcher's root."""
    for process in processes:
        with suppress(OSError, psutil.Error):
            if process.cmdline() == ISOLATED.launcher:
                return sum(shutil.disk_usage(f"/proc/{process.pid}/root{path}").used for path in kit.in_memory)
    return 0
