"""One step of a job, with its expressions filled in."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from babysit.environments.variables import ROOT
from babysit.environments.workflows import documents, expressions
from babysit.environments.workflows.expressions import Context, Secret, Unknown, known, table_of

NEEDS_SECRET = "It needs a secret."
SECRET = "SECRET"  # the variable that stands for one in a script
NEEDS_RUN = "It uses a value that only a run on GitHub has."


@dataclass(frozen=True, kw_only=True)
class Step:
    run: str = ""
    uses: str = ""  # without its version
    inputs: Mapping[str, str] = field(default_factory=dict)
    folder: str = ""
    env: Mapping[str, str] = field(default_factory=dict)  # with the job's and the workflow's
    unusable: str = ""  # why it cannot be run here
    secrets: tuple[str, ...] = ()  # the variables that hold one


def read(step: dict[str, Any], context: Context, has_secret: bool) -> Step:
    run, folder = documents.text(step.get("run")), documents.text(step.get("working-directory"))
    unusable = NEEDS_SECRET if has_secret else ""
    run = expressions.EMBEDDED.sub(lambda found: f"${SECRET}" if expressions.SECRET.search(found[1]) else found[0], run)
    try:
        run, folder = expressions.filled(run, context), expressions.filled(folder, context)
    except Unknown as unknown:
        unusable = why(unknown)
    shell = documents.text(step.get("shell"))
    if run and shell and not re.match(r"(ba)?sh\b|\$\{\{", shell):
        unusable = f"It is written for {shell.split()[0]}, not for bash."
    return Step(
        run=run,
        uses=documents.text(step.get("uses")).partition("@")[0].lower(),
        inputs=known(table_of(step.get("with"), context)),
        folder=folder.removeprefix(ROOT).strip("/"),
        env=known(context["env"]),
        unusable=unusable,
        secrets=(SECRET, *(name for name, value in context["env"].items() if isinstance(value, Secret))),
    )


def in_the_checkout(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """With folders from the repository's root, where the job has checked it out beneath its workspace."""
    own = (step for step in steps if step.uses == "actions/checkout" and "repository" not in step.inputs)
    path = posixpath.normpath(next((step.inputs.get("path", "") for step in own), ""))
    if path == "." or path.startswith(("/", "$")):
        return steps
    return tuple(replace(step, folder=posixpath.relpath(f"/{step.folder}", f"/{path}")) for step in steps)


def why(unknown: Unknown) -> str:
    return NEEDS_SECRET if isinstance(unknown, Secret) else NEEDS_RUN
