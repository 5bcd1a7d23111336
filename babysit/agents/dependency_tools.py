"""The tool that reads the source of the installed dependencies.

An install wrote that folder, so no link is followed out of it, and only regular files are opened.
"""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from babysit import limits
from babysit.agents import origins
from babysit.agents.models import Job
from babysit.agents.roles import Tool, numbered_lines
from babysit.errors import Problem
from babysit.text import lines, storable

# Where each package manager puts packages, in the installed folder.
SHELVES = (
    "venv/lib/python*/site-packages",
    "node/node_modules",
    "node/*/node_modules",
    "node/*/*/node_modules",
    "node/*/*/*/node_modules",
    "go",
    "cargo/registry/src/*",
    "elixir",
)
MOST_ENTRIES = 500
MOST_MATCHES = 60
MOST_SEARCHED = 100 * limits.MB
MOST_FILES = 20_000
NOTHING_INSTALLED = "No dependencies are installed: the project's recipe has no set-up. Its own code is in `read_file`."


class ReadDependency(Tool):
    """Read the installed dependencies' source, which is installed first if need be. `path` starts with a
    package, as in `flask/app.py`. A folder is listed, or searched for the exact text `find`. It cannot be cited."""

    name = "read_dependency"
    path: str = Field("", max_length=1000)
    start: int = Field(1, ge=1)
    find: str = Field("", max_length=1000)

    def use(self, job: Job) -> dict[str, Any]:
        with origins.bench(job) as bench:
            installed = bench.environment.dependencies
            if not installed:
                raise Problem(NOTHING_INSTALLED)
            try:
                return self.read_in(installed.resolve())
            except (OSError, RuntimeError):  # the latter is a loop of links
                raise Problem(f"{self.path} cannot be read.") from None

    def read_in(self, root: Path) -> dict[str, Any]:
        shelves = [shelf for pattern in SHELVES for shelf in sorted(root.glob(pattern)) if _is_inside(shelf, root)]
        wanted = self.path.strip("/")
        places = [shelf / wanted for shelf in shelves] + ([root / wanted] if wanted or not shelves else [])
        resolved = (place.resolve() for place in places if _is_inside(place, root))
        found = list(dict.fromkeys(resolved))  # several shelves can link to one package
        if not found:
            raise Problem(f"No installed dependency has {self.path}. Leave `path` out to list the packages.")
        if self.find:
            return _search(found, self.find, root)
        if found[0].is_dir():
            return _listing([place for place in found if place.is_dir()], self.start)
        rows = lines(_text(found[0]))
        return {"path": _name(found[0], root), **numbered_lines(rows, self.start, len(rows))}


def _is_inside(path: Path, root: Path) -> bool:
    return path.resolve().is_relative_to(root) and path.exists()


def _name(path: Path, root: Path) -> str:
    return storable(str(path.relative_to(root)))


def _listing(folders: list[Path], start: int) -> dict[str, Any]:
    names = sorted({storable(entry.name) for folder in folders for entry in folder.iterdir()})
    answer = {"count": len(names), "entries": names[start - 1 : start - 1 + MOST_ENTRIES]}
    if len(names) >= start + MOST_ENTRIES:
        answer["truncated"] = f"Read on with start={start + MOST_ENTRIES}."
    return answer


def _text(file: Path) -> str:
    if not file.is_file():
        raise Problem(f"{storable(file.name)} is not a regular file.")
    size = file.stat().st_size
    if size > limits.FILE:
        raise Problem(f"{storable(file.name)} has {size:,} bytes; the limit is {limits.FILE:,}.")
    content = file.read_bytes()
    if b"\0" in content:
        raise Problem(f"{storable(file.name)} is not a text file.")
    return content.decode(errors="replace")


def _search(places: list[Path], words: str, root: Path) -> dict[str, Any]:
    matches: list[str] = []
    searched = 0
    for count, file in enumerate(itertools.chain.from_iterable(map(_files, places))):
        if len(matches) >= MOST_MATCHES or searched > MOST_SEARCHED or count > MOST_FILES:
            break
        try:
            text = _text(file)
        except Problem:
            continue
        searched += len(text)
        numbered = enumerate(lines(text), 1) if words in text else ()
        matches += [f"{_name(file, root)}:{number}: {row.strip()[:200]}" for number, row in numbered if words in row]
    else:
        if len(matches) <= MOST_MATCHES:
            return {"matches": matches}
    return {"matches": matches[:MOST_MATCHES], "truncated": "There may be more. Search a smaller folder."}


def _files(place: Path) -> Iterator[Path]:
    if not place.is_dir():
        yield place
    for parent, folders, names in os.walk(place):
        folders.sort()
        yield from (Path(parent, name) for name in sorted(names) if not Path(parent, name).is_symlink())
