"""A sandbox and a recipe, made ready to run."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from babysit.environments import obstacles, runs
from babysit.environments.recipes import Recipe, recipe_for
from babysit.pulls.models import Pull
from babysit.sandbox.values import Sandbox, SandboxError
from babysit.text import digest


@dataclass(frozen=True)
class Environment:
    key: str
    sandbox: Sandbox
    recipe: Recipe
    dependencies: Path | None = None
    archives: tuple[Path, ...] = ()  # unpacked over the working copy


@contextlib.contextmanager
def prepared(pull: Pull, head: str, path: str) -> Iterator[Environment]:
    try:
        sandbox = runs.sandbox()
    except SandboxError as error:
        raise obstacles.meet(pull, path, "sandbox", str(error)) from error
    recipe = recipe_for(pull, head, path)
    yield Environment(digest(sandbox.name, recipe.image), sandbox, recipe)


def recheck(pull: Pull) -> int:
    """Clear the repository's obstacles whose cause has gone. Returns how many."""
    waiting = obstacles.standing(pull.repository).filter(key="sandbox")
    try:
        return obstacles.clear(waiting) if waiting and runs.sandbox() else 0
    except SandboxError:
        return 0
