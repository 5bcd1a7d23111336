"""The setup role: a recipe for a project that detection does not get running."""

import json
from dataclasses import replace
from typing import Any

from pydantic import Field

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToSetUp
from babysit.agents.reading_tools import ListFiles, ReadFile, Search
from babysit.agents.roles import Refusal, Role, Shape, Tool
from babysit.agents.working_tools import LONGEST_COMMAND
from babysit.environments import proposals, recipes, subjects
from babysit.environments.examination import Examination, examine
from babysit.environments.models import Proposal, Run, Tryout
from babysit.environments.subjects import Subject
from babysit.environments.values import Part, Recipe
from babysit.errors import Problem
from babysit.text import clip, fenced, plain

INSTRUCTIONS = """\
Babysit could not get this project's tests running from its workflow and manifests. Find a recipe that does. Read
its README, contributing guide, workflows and container files, and the log below. The tools show the trunk.

- Give only the parts that must change. Each replaces that part whole, and its commands run in the project's folder.
- `setup` has the network and is not root. Only what it puts in $DEPS, in the active virtual environment or in
  node_modules is kept, and never a copy of the project. Programs in $DEPS/tools/bin are on PATH.
- `build` and `verify` have no network. `build` runs again for each commit, with the services up.
- A system program comes from conda-forge: name its package in `tools`.
- Do not hide a failure with `|| true`, and leave out whatever deploys, publishes or needs a secret.
- Use `try_recipe` first. The engine then tries your result in a clean sandbox, and takes it only if tests ran and
  some passed. A person decides whether it is used."""
LOG = 6_000  # characters of one run


class Parts(Shape):
    tools: list[str] | None = Field(None, description='Such as ["python 3.12", "gettext"].')
    setup: list[str] | None = Field(None, description="Commands that install the dependencies.")
    build: list[str] | None = Field(None, description="Commands that generate, compile or migrate.")
    services: list[str] | None = Field(
        None, description='Such as ["redis 7", "postgres://USER:PASSWORD@localhost:5432/NAME"]; also mysql, mongodb.'
    )
    env: dict[str, str] | None = Field(None, description="Variables. $WORK stands for the repository's root.")
    verify: list[str] | None = Field(None, description="The test, type-check and lint commands.")

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(include={part.value for part in Part}, exclude_none=True)


class TryRecipe(Tool, Parts):
    """Try a recipe on the trunk: tools, set-up, build and verification. With `command`, that runs in place of the
    verification. What is installed is reused while `tools`, `setup` and `env` stay the same."""

    name = "try_recipe"
    command: str = Field("", max_length=LONGEST_COMMAND)

    def use(self, job: Job) -> dict[str, Any]:
        commands = [self.command] if self.command else []
        found = examine(_subject(job, self.given), _tryout(job).path, commands=commands)
        runs = [
            {"command": run.short_command, "exit_code": run.exit_code, "output": _log(run)} for run in _telling(found)
        ]
        return {"result": found.text, "notes": list(found.notes), "tests_passed": found.tests_passed, "runs": runs}


class Result(Parts):
    reason: str = Field("", max_length=2_000, description="What was missing, for the person who decides.")


def accept(job: Job, result: Result) -> dict[str, Any]:
    if not result.given:
        raise Refusal(f"The recipe changes nothing. Give at least one of: {', '.join(Part)}.")
    tryout = _tryout(job)
    recipe = _recipe(job)
    written = [part for part in Part if part in result.given and recipe.is_written(part)]
    if written:
        raise Refusal(f"A person wrote `{written[0]}`, which would beat yours. Leave it out.")
    found = examine(_subject(job, result.given), tryout.path, afresh=True)
    if found.failure or not found.tests_passed:
        logs = "".join(f"\n{fenced(_log(run))}" for run in _telling(found)[-1:])
        raise Refusal(f"No test was seen to pass. {found.text}{logs}")
    with jobs.ending(job):
        proposal = Proposal.objects.create(
            repository=job.pull.repository,
            trunk=job.head,
            folder=recipe.folder,
            language=recipe.language,
            parts=_accepted_parts(job, recipe) | result.given,
            author=job.worker,
            reason=result.reason,
            text=" ".join([found.text, *found.notes]),
        )
        proposal.runs.set(found.runs)
        job.pull.record(f"Proposed a recipe for {job.pull.repository.name}.", by=job.worker)
    return {"reason": f"{found.text} The recipe now waits for a person, on the repository's page."}


def material(job: Job) -> str:
    tryout = _tryout(job)
    recipe = _recipe(job)
    now = {part: {"from": recipe.origin(part), "is": recipe.lines(part)} for part in Part}
    left_out = "\n".join(f"{each.where}: {each.what}: {each.why}" for each in recipe.left_out)
    failed = tryout.runs.exclude(exit_code=0).order_by("pk")[:2]
    sections = [
        f"## The project\n{job.pull.repository} at {job.head[:7]}, in the folder\n{fenced(recipe.folder or '.')}",
        f"## Its recipe now\n{fenced(clip(json.dumps(now, indent=1, ensure_ascii=False), LOG), 'json')}",
    ]
    if left_out:
        sections.append(f"## Left out of its workflows\n{fenced(clip(left_out, LOG // 2))}")
    sections.append(f"## What happened on the trunk\n{fenced(clip(tryout.text, LOG // 2))}")
    sections += [f"The log of the {run.label}:\n{fenced(_log(run))}" for run in failed]
    return "\n\n".join(sections)


def _tryout(job: Job) -> Tryout:
    return job.pull.tryouts.get(pk=job.asked(ToSetUp).tryout)


def _recipe(job: Job) -> Recipe:
    return recipes.recipe_of(Subject.of_trunk(job.pull, job.head), _tryout(job).path)


def _accepted_parts(job: Job, recipe: Recipe) -> dict[str, Any]:
    """A new recipe takes the place of the one that it was tried on top of."""
    accepted = proposals.of(job.pull.repository, Proposal.State.ACCEPTED)
    earlier = accepted.filter(folder=recipe.folder, language=recipe.language).last()
    return dict(earlier.parts) if earlier else {}


def _subject(job: Job, parts: dict[str, Any]) -> Subject:
    subject = Subject.of_trunk(job.pull, job.head)
    recipe = _recipe(job)
    try:
        proposed = subjects.proposed(parts, recipe.folder, recipe.language)
    except Problem as problem:
        raise Refusal(str(problem)) from None
    return replace(subject, accepted=(*subject.accepted, proposed))


def _telling(found: Examination) -> list[Run]:
    """Those that failed, or else the last."""
    failed = [run for run in found.runs if run.exit_code != 0 or run.note]
    return failed[:3] if failed else found.runs[-1:]


def _log(run: Run) -> str:
    return clip(plain(run.output), LOG)


ROLE = Role(
    name=RoleName.SETUP,
    instructions=INSTRUCTIONS,
    tools=(ReadFile, Search, ListFiles, TryRecipe),
    result=Result,
    accept=accept,
    material=material,
)
