"""The folder that a run starts from: the launcher, the command, its variables and the archives."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from babysit.sandbox import folders, network
from babysit.sandbox.values import Request, SandboxError

_LAUNCHER = Path(__file__).with_name("launch.sh").read_text()
_TOOL_NAME = re.compile(r"\w[\w.+@-]*", re.ASCII)
_HOST_LABEL = re.compile(r"(?!-)[\w-]{1,63}(?<!-)", re.ASCII)  # services are named with underscores too
_LONGEST_HOST = 253


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Where things are, as the command sees them."""

    kit: Path
    work: Path
    deps: Path
    home: Path
    tmp: Path
    reports: Path | None  # named to the command only if the request has such a folder

    @property
    def launcher(self) -> list[str]:
        return ["/bin/sh", str(self.kit / "launch")]

    @property
    def environment(self) -> dict[str, str]:
        paths = {"WORK": self.work, "DEPS": self.deps, "HOME": self.home, "TMPDIR": self.tmp}
        return {name: str(path) for name, path in paths.items()} | {"LANG": "C.UTF-8", "USER": "sandbox"}


ISOLATED = Layout(
    kit=Path("/babysit"),
    work=Path("/work"),
    deps=Path("/deps"),
    home=Path("/home/sandbox"),
    tmp=Path("/tmp"),
    reports=Path("/reports"),
)
TOOLS = Path("/tools")
_OWN = {"work": ISOLATED.work, "home": ISOLATED.home, "tmp": ISOLATED.tmp, "var-tmp": Path("/var/tmp")}
_SHARED_MEMORY = Path("/dev/shm")


@dataclass(frozen=True, kw_only=True)
class Kit:
    """Where things are on the host. Each mapping leads there from the path that an isolated command sees."""

    scratch: Path
    dependencies: Path
    tools: Mapping[Path, Path]
    writable: Mapping[Path, Path]

    @property
    def folder(self) -> Path:
        return self.scratch / "kit"

    @property
    def read_only(self) -> dict[Path, Path]:
        shown = {ISOLATED.kit: self.folder, ISOLATED.deps: self.dependencies, **self.tools}
        return {target: source for target, source in shown.items() if target not in self.writable}

    @property
    def in_memory(self) -> list[Path]:
        return [folder for folder in (*_OWN.values(), _SHARED_MEMORY) if folder not in self.writable]

    @property
    def written(self) -> list[Path]:
        return list(self.writable.values())

    def hand_over(self) -> None:
        for folder in {self.dependencies, *self.written}:
            folders.hand_over(folder)


@contextmanager
def prepared(request: Request, root: Path | None, *, on_disk: bool = False) -> Iterator[Kit]:
    """Room for one run, in a private folder under `root` that is gone afterwards."""
    try:
        with folders.scratch(request.limits.seconds, root) as scratch:
            dependencies = _dependencies(request, scratch)
            writable = _asked_for(request, dependencies)
            if on_disk or request.installing or request.work:
                writable = _own_folders(scratch) | writable
            kit = Kit(scratch=scratch, dependencies=dependencies, tools=_tools(request), writable=writable)
            try:
                yield kit
            finally:
                for folder in kit.written:
                    folders.unlock(folder)
    except OSError as error:
        raise SandboxError(f"The sandbox could not run: {error}") from error


def _dependencies(request: Request, scratch: Path) -> Path:
    folder = (request.dependencies or scratch / "deps").resolve()
    if request.installing or not request.dependencies:
        folder.mkdir(parents=True, exist_ok=True)
    elif not folder.is_dir():
        raise SandboxError(f"The dependencies in {folder} are gone. Install them again.")
    return folder


def _asked_for(request: Request, dependencies: Path) -> dict[Path, Path]:
    asked = {
        ISOLATED.work: request.work,
        ISOLATED.reports: request.reports,
        ISOLATED.deps: dependencies if request.installing else None,
    }
    return {target: _existing(source) for target, source in asked.items() if target and source}


def _own_folders(scratch: Path) -> dict[Path, Path]:
    for name in _OWN:
        (scratch / name).mkdir()
    return {target: scratch / name for name, target in _OWN.items()}


def _tools(request: Request) -> dict[Path, Path]:
    for name in request.tools:
        if not _TOOL_NAME.fullmatch(name):
            raise SandboxError(f"{name!r} can't be a tool's name. Use letters, digits, dots and hyphens.")
    return {TOOLS / name: _existing(folder) for name, folder in request.tools.items()}


def _existing(folder: Path) -> Path:
    if not folder.is_dir():
        raise SandboxError(f"The sandbox could not run: there is no folder {folder}.")
    return folder.resolve()


def pack(kit: Kit, request: Request, layout: Layout, guest: tuple[int, int]) -> None:
    for folder in (kit.folder, kit.folder / "archives", kit.folder / "bin"):
        folder.mkdir()
        folder.chmod(0o755)  # whatever the umask: the guest may be another user
    for name, text in _files(request, layout, guest).items():
        (kit.folder / name).write_text(text, encoding="utf-8", errors="replace")
        (kit.folder / name).chmod(0o755)
    for number, archive in enumerate(request.archives):
        _share(archive.resolve(), kit.folder / "archives" / f"{number:04}.tar")


def _files(request: Request, layout: Layout, guest: tuple[int, int]) -> dict[str, str]:
    uid, gid = guest
    online = network.environment(layout.kit / "certificates.pem") if request.installing else {}
    reports = {"REPORTS": str(layout.reports)} if request.reports else {}
    return {
        "launch": _LAUNCHER,
        "command": f"{request.command}\n",
        # Read last, inside: LD_PRELOAD or PATH must not reach the programs that build the sandbox.
        "environment": _exports({**online, **request.env, **reports}),
        "certificates.pem": network.certificates() if request.installing else "",
        "passwd": f"root:x:0:0::/root:/bin/sh\nsandbox:x:{uid}:{gid}::{layout.home}:/bin/sh\n",
        "group": f"root:x:0:\nsandbox:x:{gid}:\n",
        "hosts": _hosts(request.hosts),
        "bin/python": '#!/bin/sh\nexec python3 "$@"\n',
    }


def _hosts(names: tuple[str, ...]) -> str:
    for name in names:
        well_formed = all(_HOST_LABEL.fullmatch(label) for label in name.split("."))
        if not well_formed or len(name) > _LONGEST_HOST:
            raise SandboxError(f"{name!r} can't be a host's name. Use letters, digits, dots and hyphens.")
    loopback = "".join(f"127.0.0.1 {name}\n" for name in dict.fromkeys(("localhost", *names)))
    return f"{loopback}::1 ip6-localhost\n"


def _exports(variables: Mapping[str, str]) -> str:
    for name in variables:
        if not (name.isascii() and name.isidentifier()):
            raise SandboxError(f"{name!r} can't be a variable's name. Use letters, digits and underscores.")
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())


def _share(archive: Path, place: Path) -> None:
    """Put an archive where the guest can read it. A link costs nothing, but keeps the mode."""
    if archive.stat().st_mode & stat.S_IROTH:
        with suppress(OSError):
            os.link(archive, place)
            return
    shutil.copyfile(archive, place)
    place.chmod(0o644)
