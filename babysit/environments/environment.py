"""A sandbox and a recipe, made ready to run."""

import contextlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings

from babysit import home
from babysit.environments import browser, causes, installing, links, obstacles, prelude, proposals, runs, supply
from babysit.environments.browser import Browser, NoBrowser
from babysit.environments.cache import Shelf, Slot
from babysit.environments.copies import Copies
from babysit.environments.models import Obstacle, Run
from babysit.environments.obstacles import Blocked, Unready
from babysit.environments.recipes import recipe_of
from babysit.environments.subjects import Subject
from babysit.environments.supply import Lacking, Supplies
from babysit.environments.values import Part, Recipe
from babysit.errors import Problem
from babysit.pulls.changes import changing_all
from babysit.pulls.models import Pull
from babysit.sandbox.kit import ISOLATED
from babysit.sandbox.values import Request, Sandbox, SandboxError
from babysit.text import digest

NO_BROWSER = "browser"  # an obstacle's key


@dataclass(frozen=True, kw_only=True)
class Environment:
    subject: Subject
    path: str  # a file of the project
    sandbox: Sandbox
    recipe: Recipe
    supplies: Supplies = field(default_factory=Supplies)
    dependencies: Path | None = None
    links: tuple[Path, ...] = ()  # archives that lay node_modules into a working copy
    install: str = ""  # differs for each time that it was installed
    notes: tuple[str, ...] = ()  # what it has to do without
    runs: list[Run] = field(default_factory=list)  # the set-up, if that was not done before

    @property
    def key(self) -> str:
        """Changes with the settings and the manifests."""
        recipe = self.recipe
        return digest(self._installed(), recipe.services, recipe.env, recipe.build, settings.TOOLS)

    @property
    def build_key(self) -> str:
        """For an obstacle that the head's build is."""
        return digest(self.key, self.subject.head)

    @property
    def install_key(self) -> str:
        return digest(self._installed(), self.sandbox.identity(self.recipe.image))

    def lend_browser(self, in_use: contextlib.ExitStack) -> Browser:
        """For a run that asks for one, whatever the recipe says. Raises Unready."""
        try:
            return self.supplies.browser or browser.provide(self.sandbox, self.recipe.image, in_use)
        except NoBrowser as problem:
            text = f"A proof about a page needs Chromium. {problem}"
            raise obstacles.unready(self.subject, self.path, NO_BROWSER, text) from problem
        except SandboxError as error:
            raise obstacles.unready(self.subject, self.path, self.key, str(error)) from error

    def record(self, run: Run, **request: Any) -> Run:
        """Run a request in this environment."""
        hosts = tuple(service.host for service in self.recipe.services if service.host)
        shared: dict[str, Any] = {"image": self.recipe.image, "dependencies": self.dependencies, "hosts": hosts}
        shared["tools"] = self.supplies.mounts
        if self.subject.pull:
            run.pull = self.subject.pull
        try:
            with self._ports():
                return runs.record(run, self.sandbox, Request(**(shared | request)))
        except SandboxError as error:
            raise obstacles.unready(self.subject, self.path, self.key, str(error)) from error

    def failure(self, part: Part, text: str, run: Run | None = None) -> Unready:
        """Where detection is at fault, an agent is asked for a recipe too."""
        key = self.build_key if part is Part.BUILD else self.key
        unready = obstacles.unready(self.subject, self.path, key, text, run)
        if isinstance(unready, Blocked) and not self.recipe.is_written(part):
            proposals.ask(unready.obstacle.pull, self.recipe, unready.obstacle)
        return unready

    def _installed(self) -> list[object]:
        """All that decides what an install leaves behind."""
        recipe, subject = self.recipe, self.subject
        image = recipe.image if self.sandbox.name == "docker" else ""
        files = subject.mirror.files(subject.installed_from)
        manifests = {path: files[path].blob for path in recipe.manifests} if recipe.installs else {}
        script = installing.script(recipe) if recipe.installs else ""
        env = recipe.env if recipe.is_given(Part.ENV) else ()
        return [self.sandbox.name, image, subject.owner, list(map(str, recipe.tools)), script, env, manifests]

    def _ports(self) -> contextlib.AbstractContextManager[None]:
        """Without a network of its own, only one run at a time can have a service's port."""
        shares_loopback = self.sandbox.name == "process" and self.recipe.services
        return home.locked(settings.HOME / "services.lock") if shares_loopback else contextlib.nullcontext()


@contextlib.contextmanager
def prepared(subject: Subject, path: str, copies: Copies, *, afresh: bool = False) -> Iterator[Environment]:
    """Raises Unready. `afresh` installs again, whether that worked or failed before."""
    with supplied(subject, path) as environment, contextlib.ExitStack() as in_use:
        try:
            if environment.recipe.installs:
                environment = _installed(environment, copies, in_use, afresh)
        except SandboxError as error:
            raise obstacles.unready(subject, path, environment.key, str(error)) from error
        yield environment


@contextlib.contextmanager
def supplied(subject: Subject, path: str) -> Iterator[Environment]:
    """With its tools, and nothing installed. Raises Unready."""
    environment = _planned(subject, path)
    with contextlib.ExitStack() as in_use:
        try:
            environment = _with_supplies(environment, in_use)
        except SandboxError as error:
            raise obstacles.unready(subject, path, environment.key, str(error)) from error
        yield environment


def recheck(pull: Pull) -> None:
    """Clear the repository's obstacles whose cause has gone."""
    uncleared = obstacles.uncleared(pull.repository)
    gone = [obstacle.pk for obstacle in uncleared if _has_gone(obstacle, pull)]
    if gone:
        with changing_all(Pull.watched(pull.repository)):
            obstacles.clear(uncleared.filter(pk__in=gone))


def _has_gone(obstacle: Obstacle, just_read: Pull) -> bool:
    pull = obstacle.pull if obstacle.pull.watching else just_read
    try:
        if obstacle.key == "sandbox":
            return bool(runs.sandbox())
        if not pull.head:
            return False
        now = _planned(Subject.of_pull(pull, pull.head), obstacle.path)
        if obstacle.key == NO_BROWSER:
            with contextlib.ExitStack() as in_use:
                return bool(browser.provide(now.sandbox, now.recipe.image, in_use))
    except Problem:
        return False
    return obstacle.key not in (now.key, now.build_key)


def _planned(subject: Subject, path: str) -> Environment:
    try:
        sandbox = runs.sandbox()
    except SandboxError as error:
        raise obstacles.unready(subject, path, "sandbox", str(error)) from error
    return Environment(subject=subject, path=path, sandbox=sandbox, recipe=recipe_of(subject, path))


def _with_supplies(environment: Environment, in_use: contextlib.ExitStack) -> Environment:
    try:
        supplies = supply.provide(environment.recipe, environment.sandbox, in_use)
    except Lacking as lacking:
        raise environment.failure(lacking.part, str(lacking)) from lacking
    except NoBrowser as problem:
        raise obstacles.unready(environment.subject, environment.path, NO_BROWSER, str(problem)) from problem
    return replace(environment, supplies=supplies, notes=tuple(supplies.notes))


def _installed(environment: Environment, copies: Copies, in_use: contextlib.ExitStack, afresh: bool) -> Environment:
    slot = Slot.named(Shelf.DEPENDENCIES, digest(environment.install_key, sorted(environment.supplies.mounts)))
    archive = slot.folder / "links.tar"
    if afresh:
        slot.discard()
    known = in_use.enter_context(slot.filled(partial(_install, environment, copies, slot.files, archive, afresh)))
    return replace(
        environment,
        dependencies=slot.files,
        links=(archive,) if archive.exists() else (),
        install=known["install"],
        notes=(*environment.notes, *known["notes"]),
    )


def _install(environment: Environment, copies: Copies, into: Path, archive: Path, afresh: bool) -> dict[str, Any]:
    if not afresh:
        obstacles.refuse_if_known(environment.subject, environment.key)
    recipe, commit = environment.recipe, environment.subject.installed_from
    enter = prelude.for_install(recipe, environment.supplies.enter)
    run = environment.record(
        Run(label=runs.SET_UP, commit=commit, command=recipe.setup),
        command=f"{prelude.GIT}\n{enter}\n{installing.script(recipe)}",
        archives=copies.of(commit),
        dependencies=into,
        installing=True,
        env=installing.ENVIRONMENT,
        limits=runs.run_limits(long=True),
    )
    environment.runs.append(run)
    notes = causes.shortfalls(run.output)
    if run.exit_code != 0:
        where = f" in `{recipe.folder}`" if recipe.folder else ""
        failure = runs.failure(f"The set-up{where}", run)
        runs.annotate(run, [failure])
        raise environment.failure(Part.SETUP, f"{failure} Mend the manifests, or change the recipe.", run)
    runs.annotate(run, notes)
    seen_at = into.resolve() if environment.sandbox.name == "process" else ISOLATED.deps
    links.pack(into / "node", seen_at / "node", archive)
    return {"install": uuid.uuid4().hex, "notes": notes}
