"""Tools that edit a job's own copy of the code, and run commands on it."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import Field

from babysit import limits
from babysit.agents import jobs, origins
from babysit.agents.models import Edits, Job
from babysit.agents.questions import ToFixFinding
from babysit.agents.reading_tools import view
from babysit.agents.roles import Refusal, Tool
from babysit.environments.models import Run
from babysit.errors import Problem
from babysit.git import handwritten, layout, trees
from babysit.git.mirror import SUBMODULE, SYMLINK, Mirror
from babysit.text import clip, plain

LONGEST_COMMAND = 20_000


def edits_as_patch(job: Job, edits: Edits) -> str:
    mirror, origin = origins.code(job)
    return trees.patch_between(mirror, origin, trees.edited(mirror, origin, edits))


def handed_in(job: Job, diff: str | None, edits: Edits) -> str:
    """The patch of a result: the diff that it gives, or else the job's edits."""
    if not diff:
        return edits_as_patch(job, edits)
    try:
        return handwritten.as_patch(*origins.code(job), diff)
    except trees.DoesNotApply as problem:
        raise Refusal(f"{problem}\nOr use edit_file, and leave `patch` out.") from None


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
    answer: dict[str, Any] = {"exit_code": run.exit_code, "output": clip(plain(run.output), limits.TOOL_OUTPUT)}
    if run.note:
        answer["note"] = run.note
    if run.build:
        answer["build_output"] = clip(plain(run.build.output), 4_000)
    if run.pictures:
        answer["screenshots"] = [picture.name for picture in run.pictures]
    if run.stopped:
        answer["stopped_by_limit_on"] = run.stopped
    return answer


class RunCommand(Tool):
    """Run a shell command at the repository's root, in a fresh sandbox that has the dependencies, the build
    and the services, and no network. Nothing that it writes is kept. `files` (path to text) are added and `patch`
    (a unified diff) is applied for this run only. Your edits, and a fix job's proof, are in place too.
    `browser` puts a headless `chromium` on PATH."""

    name = "run"
    command: str = Field(min_length=1, max_length=LONGEST_COMMAND)
    files: dict[str, str] = {}
    patch: str = ""
    browser: bool = False

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        if self.patch:
            revision = handwritten.applied(mirror, revision, self.patch)
        files = _proof_files(job) | checked_files(self.files, mirror.files(revision))
        patch = trees.patch_between(*origins.code(job), revision)
        with origins.bench(job) as bench:
            return report(bench.run("trial", self.command, patch=patch, files=files, browser=self.browser))


class WriteFile(Tool):
    """Create or replace a file in your copy of the code. A `text` of null deletes it. A file that is
    replaced keeps its line ends, last newline and byte order mark, unless you set `exact` to change them."""

    name = "write_file"
    path: str
    text: str | None
    exact: bool = False

    def use(self, job: Job) -> dict[str, Any]:
        return _change(job, self.path, self._written)

    def _written(self, mirror: Mirror, origin: str, path: str, edits: Edits) -> str | None:
        entry = mirror.files(origin).get(path)
        replaces_a_file = entry is not None and entry.mode not in (SYMLINK, SUBMODULE)
        if self.text is None or self.exact or not replaces_a_file:
            return self.text
        return layout.kept(_original(mirror, origin, path), self.text)


class EditFile(Tool):
    """Replace the one occurrence of `old` with `new`, in your copy of a file."""

    name = "edit_file"
    path: str
    old: str = Field(min_length=1)
    new: str

    def use(self, job: Job) -> dict[str, Any]:
        mirror, revision = view(job)
        mirror.read(revision, self.path.removeprefix("./"))  # says why, if there is no such file
        return _change(job, self.path, self._edited)

    def _edited(self, mirror: Mirror, origin: str, path: str, edits: Edits) -> str:
        text = edits[path] if path in edits else _original(mirror, origin, path)
        if text is None:
            raise Problem(f"There is no file {path}: you deleted it.")
        old = layout.with_lf(self.old) or self.old  # read_file shows neither line ends nor a byte order mark
        shown = layout.with_lf(text)
        if old not in shown:
            shown = layout.bare(text)  # nor that the last newline is missing
        edited = layout.kept(text, shown.replace(old, layout.with_lf(self.new)))
        changes_only_layout = edited == text and text.count(self.old) == 1
        if changes_only_layout:
            exact = text.replace(self.old, self.new)
            return exact if "\r" in self.old + self.new else layout.line_ends_kept(text, exact)
        times = shown.count(old)
        if times != 1:
            raise Problem(f"`old` occurs {times} times in {self.path}. Give text that occurs exactly once.")
        return edited


def _proof_files(job: Job) -> dict[str, str]:
    question = job.question
    if isinstance(question, ToFixFinding) and question.files:
        return dict(question.files)
    return {}


def _change(job: Job, given: str, new_text: Callable[[Mirror, str, str, Edits], str | None]) -> dict[str, Any]:
    mirror, origin = origins.code(job)

    def change(edits: Edits) -> Edits:
        files = {**mirror.files(origin), **edits}
        path = trees.check_path(given, {path: file for path, file in files.items() if file is not None})
        text = new_text(mirror, origin, path, edits)
        if text and (len(text.encode()) > limits.FILE or "\0" in text):
            raise Problem(f"A file must be text, of at most {limits.FILE:,} bytes.")
        return edits | {path: text}

    return {"edited": sorted(jobs.edit(job, change))}


def _original(mirror: Mirror, origin: str, path: str) -> str:
    remedy = "To replace it, use write_file with `exact`."
    entry = mirror.files(origin).get(path)
    if entry and entry.mode in (SYMLINK, SUBMODULE):
        raise Problem(f"{path} is a symbolic link or a submodule. {remedy}")
    try:
        return mirror.read(origin, path).decode()
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8, so it cannot be edited here. {remedy}") from None


EDIT: tuple[type[Tool], ...] = (WriteFile, EditFile)
