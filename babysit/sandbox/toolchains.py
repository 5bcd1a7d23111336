"""Finds where the host's tool chains really live, behind shims, links and virtual environments."""

import functools
import hashlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from babysit import process
from babysit.errors import Problem

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Toolchain:
    program: str
    prefix: Path  # has the program in its bin folder
    movable: bool  # works from any path

    @property
    def shared(self) -> bool:
        """Whether the prefix holds a person's own files too."""
        home = Path.home().resolve()
        return home.is_relative_to(self.prefix) or self.prefix in (home / ".local", home / ".cargo")


# Python and Erlang have their prefix written into their programs and scripts.
_MOVABLE = {"node", "rustc", "go", "uv"}
# How each program is asked for its prefix. Any other is taken to be in PREFIX/bin.
_QUESTIONS = {
    "python3": ("-Ic", "import sys; print(sys.base_prefix)"),
    "node": ("-p", "path.resolve(process.execPath, '../..')"),
    "rustc": ("--print", "sysroot"),
    "go": ("env", "GOROOT"),
    "erl": ("-noshell", "-eval", "io:put_chars(code:root_dir()), halt()."),
    "elixir": ("-e", 'IO.puts(Path.expand("../..", :code.lib_dir(:elixir)))'),
    "uv": (),
}
_NO_DOWNLOADS = {"RUSTUP_AUTO_INSTALL": "0", "GOTOOLCHAIN": "local"}


def installed() -> tuple[Toolchain, ...]:
    return _on(os.environ.get("PATH", SYSTEM_PATH))


def search_path(prefixes: Iterable[Path], rest: str = SYSTEM_PATH) -> str:
    """A PATH with these prefixes first, bar the system's own, which would shadow the others."""
    folders = (str(prefix / "bin") for prefix in prefixes)
    return ":".join([*(folder for folder in folders if folder not in SYSTEM_PATH.split(":")), rest])


def fingerprint() -> str:
    """Changes when a tool chain is added, moved or upgraded."""
    digest = hashlib.sha256()
    for chain in installed():
        program = chain.prefix / "bin" / chain.program
        if program.exists():
            status = program.stat()
            digest.update(f"{program} {status.st_size} {status.st_mtime_ns}\n".encode())
    return digest.hexdigest()[:16]


@functools.cache
def _on(path: str) -> tuple[Toolchain, ...]:
    found = []
    for program, question in _QUESTIONS.items():
        if (executable := shutil.which(program, path=path)) and (prefix := _prefix(executable, question)):
            found.append(Toolchain(program, prefix, program in _MOVABLE))
    return tuple(found)


def _prefix(executable: str, question: tuple[str, ...]) -> Path | None:
    prefix = _ask(executable, question) if question else Path(executable).resolve().parent.parent
    if prefix and prefix.is_absolute() and (prefix / "bin" / Path(executable).name).exists():
        return prefix.resolve()
    return None


def _ask(executable: str, question: tuple[str, ...]) -> Path | None:
    env = {**os.environ, **_NO_DOWNLOADS}
    try:
        # From the root folder, where no project's version file can change the answer.
        answer = process.run([executable, *question], env=env, seconds=30, max_bytes=2**16, cwd=Path("/"))
    except (Problem, OSError):
        return None
    return Path(os.fsdecode(answer.out).strip()) if answer.code == 0 else None
