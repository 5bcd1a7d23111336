"""A commit's files, as detection reads them."""

import functools
import json
import posixpath
import shlex
import tomllib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any


@dataclass(frozen=True)
class Folder:
    """A folder of one commit. Names are relative to it, and a file that can't be read or parsed is empty."""

    files: Collection[str]  # the whole repository's
    reader: Callable[[str], str]
    path: str = ""

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.files, self.reader, self.locate(name))

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    def locate(self, name: str) -> str:
        """The path from the repository's root."""
        path = posixpath.normpath(posixpath.join(self.path, name))
        return "" if path == "." else path

    def relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.path}")

    @property
    def top(self) -> "Folder":
        return Folder(self.files, self.reader)

    def upwards(self) -> list["Folder"]:
        """This folder, then each one above it."""
        parts = self.path.split("/") if self.path else []
        return [Folder(self.files, self.reader, "/".join(parts[:depth])) for depth in range(len(parts), -1, -1)]

    def contains(self, path: str) -> bool:
        """Whether a path from the repository's root is this folder, or lies beneath it."""
        return not self.path or f"{path}/".startswith(f"{self.path}/")

    def has(self, *names: str) -> bool:
        return bool(self.present(*names))

    def present(self, *names: str) -> list[str]:
        return [path for name in names if (path := self.locate(name)) in self.files]

    def below(self) -> list[str]:
        """The names of the files at any depth."""
        prefix = f"{self.path}/" if self.path else ""
        return [path.removeprefix(prefix) for path in self.files if path.startswith(prefix)]

    def holding(self, name: str) -> list["Folder"]:
        """The folders beneath this one that have a file of this name."""
        return [self / posixpath.dirname(found) for found in self.below() if found.endswith(f"/{name}")]

    def includes(self, member: "Folder", globs: Iterable[str]) -> bool:
        """Whether a workspace's globs take in a folder. One that starts with "!" leaves it out."""
        name = self.relative(member.path)
        matching = [glob for glob in globs if fnmatchcase(name, posixpath.normpath(glob.removeprefix("!")))]
        return bool(matching) and not any(glob.startswith("!") for glob in matching)

    def text(self, name: str) -> str:
        return self.reader(self.locate(name)) if self.has(name) else ""

    def data(self, name: str) -> dict[str, Any]:
        """A JSON or TOML file. The result is shared, and must not be changed."""
        return _parsed(json.loads if name.endswith(".json") else tomllib.loads, self.text(name))

    def command(self, command: str) -> str:
        """Makes a command for this folder runnable from the root."""
        return f"cd {shlex.quote(f'./{self.path}')} && {command}" if self.path else command

    def script(self, lines: Sequence[str]) -> str:
        return "\n".join([f"cd {shlex.quote(f'./{self.path}')}", *lines] if self.path and lines else lines)

    def pinned(self, *names: str) -> str:
        """The first line of the nearest of these version files, here or above."""
        texts = (above.text(name) for above in self.upwards() for name in names)
        lines = (line.strip() for text in texts for line in text.splitlines())
        return next((line for line in lines if line and not line.startswith("#")), "")

    def runner(self, program: str) -> Callable[[Sequence[str]], str]:
        """For a test program that takes files as its arguments."""
        return lambda paths: self.command(f"{program} {shlex.join(map(self.relative, paths))}")

    @property
    def in_sandbox(self) -> str:
        """The absolute path, as a shell word."""
        return f'"$WORK"/{shlex.quote(self.path)}' if self.path else '"$WORK"'


@functools.lru_cache(maxsize=512)
def _parsed(parse: Callable[[str], object], text: str) -> dict[str, Any]:
    try:
        return table(parse(text))
    except (ValueError, RecursionError):
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys. A manifest may hold anything, so whatever is not a table is an empty one."""
    found = value if isinstance(value, dict) else {}
    return table(found.get(keys[0]), *keys[1:]) if keys else found


def strings(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list | tuple) else []
