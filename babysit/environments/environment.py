"""A sandbox and a recipe, made ready to run."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from babysit import process
from babysit.environments import installing, obstacles, runs
from babysit.environments.cache import Slot
from babysit.environments.models import Obstacle, Run
from babysit.environments.obstacles import Blocked
from babysit.environments.recipes import install_commit, is_outside, recipe_for
from babysit.environments.values import Recipe
from babysit.errors import Problem
from babysit.pulls import access
from babysit.pulls.models import Pull
from babysit.sandbox.values import Request, Sandbox, SandboxError
from babysit.text import digest

SET_UP = "set-up"


@dataclass(frozen=True)
class Environment:
    key: str  # changes with the settings and the manifests
    sandbox: Sandbox
    recipe: Recipe
    dependencies: Path | None = None
    archives: tuple[Path, ...] = ()  # unpacked over the working copy


@contextlib.contextmanager
def prepared(pull: Pull, head: str, path: str, *, afresh: bool = False) -> Iterator[Environment]:
    """Raises Blocked. `afresh` installs again, whether that worked or failed before."""
    environment = _planned(pull, head, path)
    if not environment.recipe.setup:
        yield environment
        return
    with contextlib.ExitStack() as held:
        try:
            slot = _slot(environment)
            if afresh:
                slot.discard()
            held.enter_context(slot.filled(partial(_install, pull, head, path, environment, afresh)))
        except SandboxError as error:
            raise obstacles.meet(pull, path, environment.key, str(error)) from error
        recipe = replace(environment.recipe, enter=f"{installing.ENTER}\n{environment.recipe.enter}")
        yield replace(environment, recipe=recipe, dependencies=slot.files, archives=slot.archives)


def recheck(pull: Pull) -> int:
    """Clear the repository's obstacles whose cause has gone. Returns how many."""
    standing = obstacles.standing(pull.repository)
    gone = [obstacle.pk for obstacle in standing if _has_gone(obstacle, pull)]
    return obstacles.clear(standing.filter(pk__in=gone)) if gone else 0


def _has_gone(obstacle: Obstacle, just_read: Pull) -> bool:
    pull = obstacle.pull if obstacle.pull.watching else just_read
    try:
        if obstacle.key == "sandbox":
            return bool(runs.sandbox())
        return bool(pull.head) and _planned(pull, pull.head, obstacle.path).key != obstacle.key
    except Problem:
        return False


def _planned(pull: Pull, head: str, path: str) -> Environment:
    try:
        sandbox = runs.sandbox()
    except SandboxError as error:
        raise obstacles.meet(pull, path, "sandbox", str(error)) from error
    recipe = recipe_for(pull, head, path)
    image = recipe.image if sandbox.name == "docker" else ""
    return Environment(digest(sandbox.name, image, _inputs(pull, head, recipe)), sandbox, recipe)


def _inputs(pull: Pull, head: str, recipe: Recipe) -> list[object]:
    """All that decides what an install leaves behind."""
    if not recipe.setup:
        return []
    files = access.mirror(pull).files(install_commit(pull, head))
    # What an outsider's scripts installed is never handed to another pull request.
    owner = pull.number if pull.installs_from_head and is_outside(pull) else None
    manifests = {path: files[path].blob for path in recipe.manifests}
    return [pull.repository_id, owner, recipe.tools, recipe.setup, manifests]


def _slot(environment: Environment) -> Slot:
    sandbox = environment.sandbox
    key = digest(environment.key, sandbox.identity(environment.recipe.image))
    return Slot.named(key, isolated=sandbox.name != "process")


def _install(pull: Pull, head: str, path: str, environment: Environment, afresh: bool, into: Path) -> None:
    if not afresh and (known := obstacles.standing(pull.repository).filter(key=environment.key).first()):
        raise Blocked(known)
    recipe, commit = environment.recipe, install_commit(pull, head)
    with process.scratch() as scratch:
        access.mirror(pull).archive(commit, archive := scratch / "tree.tar")
        request = Request(
            command=installing.script(recipe),
            archives=(archive,),
            image=recipe.image,
            dependencies=into,
            installing=True,
            env=installing.ENVIRONMENT,
            limits=runs.run_limits(long=True),
        )
        run = runs.record(
            Run(pull=pull, label=SET_UP, commit=commit, command=recipe.setup), environment.sandbox, request
        )
    if run.exit_code != 0:
        raise obstacles.meet(pull, path, environment.key, _failure(recipe, run), run)


def _failure(recipe: Recipe, run: Run) -> str:
    where = f" in `{recipe.folder}`" if recipe.folder else ""
    return (
        f"The set-up{where} {runs.ending(run)}. Read its log on the repository's page, "
        "then mend the manifests or change the set-up commands there."
    )
