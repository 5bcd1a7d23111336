"""Tools that read a job's code, with its own edits, and the pull request's diff."""

from fnmatch import fnmatch
from typing import Any

from pydantic import Field

from babysit.agents import origins, symbols
from babysit.agents.dependency_tools import ReadDependency
from babysit.agents.history_tools import LineHistory, ReadBase
from babysit.agents.models import Job
from babysit.agents.roles import Tool, numbered_lines, page
from babysit.errors import Problem
from babysit.git import history, trees
from babysit.git.mirror import Mirror
from babysit.pulls import access
from babysit.text import lines

CONTEXT = 10  # lines shown around a statement, which says little alone
MOST_MATCHES = 100
MOST_FILES = 500


def view(job: Job) -> tuple[Mirror, str]:
    """The code as this job sees it, with its own edits."""
    mirror, origin = origins.code(job)
    edits = job.present_edits()
    revision = trees.edited(mirror, origin, edits) if edits else origin
    return mirror, revision


class ReadFile(Tool):
    """Read a file. With `line`: the whole function or other symbol around that line. With `start` and
    `end`: those lines. With neither: the file from its start. Lines come numbered, as `12| code`."""

    name = "read_file"
    path: str
    line: int | None = Field(None, ge=1)
    start: int | None = Field(None, ge=1)
    end: int | None = Field(None, ge=1)

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        path = self.path.removeprefix("./")
        text = mirror.read_text(revision, path)
        rows = lines(text)
        asked = self.line or self.start or 1
        if asked > len(rows):
            raise Problem(f"{path} has {len(rows)} lines, so there is no line {asked}.")
        answer: dict[str, Any] = {"path": path}
        start = self.start or 1
        end = self.end or len(rows)
        if self.line:
            symbol = symbols.enclosing(path, text, self.line)
            context = 0 if symbol.is_function else CONTEXT
            start = max(1, symbol.start - context)
            end = symbol.end + context
            answer["symbol"] = symbol.name
        if end < start:
            raise Problem("`end` comes before `start`. Swap them.")
        return answer | numbered_lines(rows, start, end)


class Search(Tool):
    """Search all files, or those under `path`, for an extended regular expression. Gives the number of
    matching lines, which is evidence even when it is zero."""

    name = "search"
    pattern: str = Field(min_length=1, max_length=1000)
    path: str = Field("", max_length=1000)

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        found = mirror.search(revision, self.pattern, self.path)
        matches = [f"{path}:{line}: {text.strip()[:200]}" for path, line, text in found[:MOST_MATCHES]]
        return {"count": len(found), "matches": matches}


class ListFiles(Tool):
    """List the files under a folder or matching a glob such as `*.py`; by default, all."""

    name = "list_files"
    path: str = ""

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        wanted = self.path.removeprefix("./").strip("/")
        patterns = ["*"] if wanted in ("", ".") else [wanted, f"{wanted}/*"]
        paths = [path for path in mirror.files(revision) if any(fnmatch(path, glob) for glob in patterns)]
        return {"count": len(paths), "files": paths[:MOST_FILES]}


class ReadDiff(Tool):
    """Read what the pull request changes, in one file or in all. A hunk is not enough to cite from."""

    name = "read_diff"
    path: str = ""
    offset: int = Field(0, ge=0)

    def use(self, job: Job) -> dict[str, Any]:
        mirror = access.mirror(job.pull, job.head)
        diff = history.diff(mirror, job.pull.head_at(job.head).merge_base, job.head, self.path)
        return page(diff, self.offset, "diff")


READ: tuple[type[Tool], ...] = (ReadFile, Search, ListFiles, ReadDiff, ReadBase, LineHistory, ReadDependency)
