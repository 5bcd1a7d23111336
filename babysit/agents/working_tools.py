"""Tools that edit a job's own copy of the code, and run commands on it."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from babysit import limits
from babysit.agents.models import Job
from babysit.agents.questions import ToFixFinding
from babysit.agents.reading_tools import view
from babysit.agents.roles import Tool
from babysit.environments.models import Run
from babysit.environments.workbench import workbench
from babysit.errors import Problem
from babysit.git import trees
from babysit.text import clip, plain

LONGEST_COMMAND = 20_000


def edits_as_patch(job: Job) -> str:
    mirror, revision = view(job)
    return trees.patch_between(mirror, job.head, revision)


def checked_files(files: Mapping[str, str], existing: Mapping[str, object]) -> dict[str, str]:
    """Files that are safe to lay over a working copy, by their plain paths."""
    size = sum(len(text.encode()) for text in files.values())
    if size > limits.PROOF:
        raise Problem(f"The files have {size:,} bytes; the limit is {limits.PROOF:,}. Generate large data instead.")
    checked: dict[str, str] = {}
    for path, text in files.items():
        checked[trees.check_path(path, {**existing, **checked})] = text
    return checked


def report(run: Run) -> dict[str, Any]:
    answer = {"exit_code": run.exit_code, "output": clip(plain(run.output), limits.TOOL_OUTPUT)}
    if run.note:
        answer["note"] = run.note
    if run.build:
        answer["build_output"] = clip(plain(run.build.output), 4_000)
    if run.stopped:
        answer["stopped_by_limit_on"] = run.stopped
    return answer


class RunCommand(Tool):
    """Run a shell command at the repository's root, in a fresh sandbox that has the dependencies, the build
    and the services, and no network. Nothing that it writes is kept. `files` (path to text) are added and `patch`
    (a unified diff) is applied for this run only. In a fix job, your edits and the proof's files are in place too."""

    name = "run"
    command: str = Field(min_length=1, max_length=LONGEST_COMMAND)
    files: dict[str, str] = {}
    patch: str = ""

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        if self.patch:
            revision = trees.patched(mirror, revision, self.patch)
        files = _proof_files(job) | checked_files(self.files, mirror.files(revision))
        patch = trees.patch_between(mirror, job.head, revision)
        with workbench(job.pull, job.head, job.path, job.finding) as bench:
            return report(bench.run("trial", self.command, patch=patch, files=files))


class WriteFile(Tool):
    """Create or replace a file in your copy of the code. A `text` of null deletes it."""

    name = "write_file"
    path: str
    text: str | None

    def use(self, job: Job) -> dict[str, Any]:
        return _write(job, self.path, self.text)


class EditFile(Tool):
    """Replace the one occurrence of `old` with `new`, in your copy of a file."""

    name = "edit_file"
    path: str
    old: str = Field(min_length=1)
    new: str

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        try:
            text = mirror.read(revision, self.path.removeprefix("./")).decode()
        except UnicodeDecodeError:
            raise Problem(f"{self.path} is not UTF-8, so it cannot be edited here.") from None
        old = self.old
        new = self.new
        if "\r\n" in text and "\r" not in old + new:  # read_file does not show line endings
            old = old.replace("\n", "\r\n")
            new = new.replace("\n", "\r\n")
        times = text.count(old)
        if times != 1:
            raise Problem(f"`old` occurs {times} times in {self.path}. Give text that occurs exactly once.")
        return _write(job, self.path, text.replace(old, new))


def _proof_files(job: Job) -> dict[str, str]:
    question = job.question
    if isinstance(question, ToFixFinding) and question.files:
        return dict(question.files)
    return {}


def _write(job: Job, path: str, text: str | None) -> dict[str, Any]:
    mirror, revision = view(job)
    path = trees.check_path(path, mirror.files(revision))
    if text and (len(text.encode()) > limits.FILE or "\0" in text):
        raise Problem(f"A file must be text, of at most {limits.FILE:,} bytes.")
    job.edits[path] = text
    job.save(update_fields=["edits"])
    return {"edited": sorted(job.edits)}


EDIT: tuple[type[Tool], ...] = (WriteFile, EditFile)
