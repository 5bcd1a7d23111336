"""Tools that read the code as it was before the head."""

from typing import Any

from pydantic import Field

from babysit.agents.models import Job
from babysit.agents.roles import Tool, numbered_lines, page
from babysit.errors import Problem
from babysit.git import history
from babysit.pulls import access
from babysit.text import lines


class ReadBase(Tool):
    """Read a file as it was before the pull request. It cannot be cited."""

    name = "read_base"
    path: str
    start: int = Field(1, ge=1)

    def use(self, job: Job) -> dict[str, Any]:
        base = job.pull.head_at(job.head).merge_base
        mirror = access.mirror(job.pull, job.head)
        path = self.path.removeprefix("./")
        if not base or path not in mirror.files(base):
            raise Problem(f"There was no file {path} before the pull request. `read_diff` shows a rename.")
        rows = lines(mirror.read_text(base, path))
        return {"path": path, "commit": base, **numbered_lines(rows, self.start, len(rows))}


class LineHistory(Tool):
    """Read the latest commits that changed a line of the head, with their messages and what they did to it."""

    name = "line_history"
    path: str
    line: int = Field(ge=1)
    offset: int = Field(0, ge=0)

    def use(self, job: Job) -> dict[str, Any]:
        mirror = access.mirror(job.pull, job.head)
        path = self.path.removeprefix("./")
        text = mirror.read_text(job.head, path)
        length = len(lines(text)) if text else 0
        if self.line > length:
            raise Problem(f"{path} has {length} lines, so there is no line {self.line}.")
        log = history.of_line(mirror, job.head, path, self.line)
        own = [commit[:12] for commit in job.pull.head_at(job.head).commits if f"commit {commit}" in log]
        return {"of_this_pull_request": own, **page(log, self.offset)}
