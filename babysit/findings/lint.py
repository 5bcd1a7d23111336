"""The tool that runs a repository's own linters."""

from typing import Any

from pydantic import Field

from babysit import limits
from babysit.agents.models import Job
from babysit.agents.roles import Tool
from babysit.environments.models import Run
from babysit.errors import Problem
from babysit.findings.linter_output import LinterOutput
from babysit.findings.models import Finding
from babysit.pulls import access
from babysit.text import clip, plain

NO_LINTERS = (
    "Babysit has no linters to run for this file, though the project may use some that its recipe lacks. "
    "Only a written convention can back a matter of style. Reading can still confirm dead code or a wrong type."
)
ROOM = limits.TOOL_OUTPUT // 2


class Lint(Tool):
    """Run the repository's own linters and type checkers, with its own settings, on the project that holds
    `path`. Gives what they say about that file, then the rest. The output is evidence."""

    name = "lint"
    path: str = Field("", max_length=1000, description="By default, the finding's file.")

    def use(self, job: Job) -> dict[str, Any]:
        # Late, for start-up time: every other tool call of the job would pay for these.
        from babysit.environments.recipes import recipe_for
        from babysit.environments.workbench import Kind, workbench

        path = self.path.removeprefix("./") or _finding_path(job)
        files = access.mirror(job.pull, job.head).files(job.head)
        if self.path and path not in files:
            raise Problem(f"There is no file {path}. Paths start at the repository's root.")
        if not recipe_for(job.pull, job.head, path).lint:
            return {"path": path, "linters": [], "note": NO_LINTERS}
        with workbench(job.pull, job.head, path, job.finding) as bench:
            recipe = bench.environment.recipe
            runs = [bench.run("lint", command, kind=Kind.LINTER) for command in recipe.lint]
        output = LinterOutput("\n\n".join(plain(run.output) for run in runs), files, recipe.folder)
        return {
            "path": path,
            "about_this_file": clip(output.about(path), ROOM),
            "linters": [_summary(run, ROOM // len(runs)) for run in runs],
            "reported": sorted(output.reported() & {path, *job.pull.head_at(job.head).paths}),
        }


def reported(job: Job) -> set[str]:
    """The files that this job's linters found fault with, of those asked about or changed."""
    paths: set[str] = set()
    for call in job.own_calls.filter(tool="lint"):
        paths.update(call.answer.get("reported", []))
    return paths


def finished(job: Job) -> int:
    """How many of this job's linter runs came to an end. One that did not shows nothing."""
    return sum(linter["finished"] for call in job.own_calls.filter(tool="lint") for linter in call.answer["linters"])


def _finding_path(job: Job) -> str:
    return Finding.of(job).path if job.finding else ""


def _summary(run: Run, room: int) -> dict[str, Any]:
    return {
        "command": run.command,
        "finished": run.ran_to_its_end,
        "exit_code": run.exit_code,
        "output": clip(plain(run.output), room),
    }
