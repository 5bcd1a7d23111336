"""The folder that a run starts from: the launcher, the command, its variables and the archives."""

import os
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


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Where things are, as the command sees them."""

    kit: Path
    work: Path
    deps: Path
    home: Path
    tmp: Path

    @property
    def launcher(self) -> list[str]:
        return ["/bin/sh", str(self.kit / "launch")]

    @property
    def environment(self) -> dict[str, str]:
        paths = {"WORK": self.work, "DEPS": self.deps, "HOME": self.home, "TMPDIR": self.tmp}
        return {name: str(path) for name, path in paths.items()} | {"LANG": "C.UTF-8", "USER": "sandbox"}


ISOLATED = Layout(
    kit=Path("/babysit"), work=Path("/work"), deps=Path("/deps"), home=Path("/home/sandbox"), tmp=Path("/tmp")
)
IN_MEMORY = (ISOLATED.work, ISOLATED.home, ISOLATED.tmp, Path("/var/tmp"), Path("/dev/shm"))


@dataclass(frozen=True)
class Kit:
    """Where things are on the host."""

    folder: Path
    dependencies: Path


@contextmanager
def prepared(request: Request) -> Iterator[Kit]:
    """Room for one run, in a private folder that is gone afterwards."""
    try:
        with folders.scratch(request.limits.seconds) as scratch:
            kit = Kit(scratch / "kit", (request.dependencies or scratch / "deps").resolve())
            if request.installing or not request.dependencies:
                kit.dependencies.mkdir(parents=True, exist_ok=True)
            elif not kit.dependencies.is_dir():
                raise SandboxError(f"The dependencies in {kit.dependencies} are gone. Install them again.")
            try:
                yield kit
            finally:
                if request.installing:
                    folders.unlock(kit.dependencies)
    except OSError as error:
        raise SandboxError(f"The sandbox could not run: {error}") from error


def pack(kit: Kit, request: Request, layout: Layout) -> None:
    for folder in (kit.folder, kit.folder / "archives", kit.folder / "bin"):
        folder.mkdir()
        folder.chmod(0o755)  # whatever the umask: the guest may be another user
    for name, text in _files(request, layout).items():
        (kit.folder / name).write_text(text, encoding="utf-8", errors="replace")
        (kit.folder / name).chmod(0o755)
    for number, archive in enumerate(request.archives):
        _share(archive.resolve(), kit.folder / "archives" / f"{number:04}.tar")


def _files(request: Request, layout: Layout) -> dict[str, str]:
    uid, gid = folders.guest()
    online = network.environment(layout.kit / "certificates.pem") if request.installing else {}
    return {
        "launch": _LAUNCHER,
        "command": f"{request.command}\n",
        # Read last, inside: LD_PRELOAD or PATH must not reach the programs that build the sandbox.
        "environment": _exports({**online, **request.env}),
        "certificates.pem": network.certificates() if request.installing else "",
        "passwd": f"root:x:0:0::/root:/bin/sh\nsandbox:x:{uid}:{gid}::{layout.home}:/bin/sh\n",
        "group": f"root:x:0:\nsandbox:x:{gid}:\n",
        "hosts": "127.0.0.1 localhost\n::1 ip6-localhost\n",
        "bin/python": '#!/bin/sh\nexec python3 "$@"\n',
    }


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
