"""Builds: made offline in a fresh working copy, and kept for exactly that tree.

A build never starts from another, so none can hold anything of another tree.
"""

import contextlib
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from babysit.environments import causes, outputs, prelude, runs, services
from babysit.environments.cache import Shelf, Slot
from babysit.environments.copies import Copies, Files
from babysit.environments.environment import Environment
from babysit.environments.models import Run
from babysit.environments.values import Part, Recipe
from babysit.git.mirror import TreeEntry
from babysit.sandbox import folders
from babysit.text import digest, one_line

BUILD, SERVICES = "build", "services"
FAILED = "[babysit: failed steps]"
# Every step is tried, since a control must get as far as it can with its broken file.
STEP = """\
printf '\\n$ %s\\n' {command}
"$(command -v bash || echo sh)" -ec {command} || {{ failed="$failed {number}"; report {failure}; }}
load_variables"""


@dataclass(frozen=True, kw_only=True)
class Build:
    archives: tuple[Path, ...] = ()  # unpacked over the tree
    removed: tuple[str, ...] = ()  # files of the tree that it deleted
    failed: frozenset[int] = frozenset()  # the steps, by their place in the recipe
    notes: tuple[str, ...] = ()  # why they failed
    run: int | None = None


class _Stopped(Exception):
    """At a limit, which says nothing about the tree. So the result is not kept."""

    def __init__(self, build: Build) -> None:
        self.build = build


@dataclass
class Builder:
    environment: Environment
    copies: Copies
    in_use: contextlib.ExitStack
    afresh: bool = False
    runs: list[Run] = field(default_factory=list)
    _seen: dict[str, Build] = field(default_factory=dict)
    _blank: tuple[Path, ...] | None = None

    def of(self, commit: str, revision: str, broken: Files) -> Build:
        """`revision` is the commit, or its tree with a patch. `broken` files replace some of that."""
        environment, subject = self.environment, self.environment.subject
        if not environment.recipe.build:
            return Build(archives=(*environment.links, *self.blank_data()))
        made_with = [environment.key, environment.install_key, environment.install, self._enter()]
        key = digest(made_with, subject.mirror.tree(revision), subject.tag, sorted(broken.items()))
        if key not in self._seen:
            slot = Slot.named(Shelf.BUILDS, key)
            try:
                known = self._keep(slot, partial(self._build, slot, commit, revision, broken))
                self._seen[key] = Build(
                    archives=(_archive(slot),),
                    removed=tuple(known["removed"]),
                    failed=frozenset(known["failed"]),
                    notes=tuple(known["notes"]),
                    run=known["run"],
                )
            except _Stopped as stopped:
                self._seen[key] = stopped.build
        return self._seen[key]

    def blank_data(self) -> tuple[Path, ...]:
        """The services' folders, as an archive."""
        if not (servers := self.environment.supplies.servers):
            return ()
        if self._blank is None:
            slot = Slot.named(Shelf.BUILDS, digest(services.creating(servers), self.environment.sandbox.name))
            self._keep(slot, partial(self._create_data, slot))
            self._blank = (_archive(slot),)
        return self._blank

    def _keep(self, slot: Slot, fill: partial[Any]) -> Any:
        if self.afresh:
            slot.discard()
        return self.in_use.enter_context(slot.filled(fill))

    def _create_data(self, slot: Slot) -> None:
        command = f"{prelude.WORKFLOW_FILES}\n{services.creating(self.environment.supplies.servers)}"
        shown = "\n".join(map(str, self.environment.recipe.services))
        run = Run(label=SERVICES, commit=self.environment.subject.head, command=shown)
        self._run(slot, run, command, (), {})
        if run.exit_code != 0:
            runs.annotate(run, [failure := runs.failure("Setting up the services", run)])
            raise self.environment.failure(Part.SERVICES, failure, run)

    def _build(self, slot: Slot, commit: str, revision: str, broken: Files) -> dict[str, Any]:
        environment, recipe, servers = self.environment, self.environment.recipe, self.environment.supplies.servers
        inputs = (*environment.links, *self.blank_data())
        archives = (*self.copies.of(revision), *inputs, self.copies.overlay(broken))
        lines = [prelude.GIT, self._enter(), services.starting(servers), script(recipe), services.stopping(servers)]
        command = "\n".join([*lines, f'echo "{FAILED}$failed"'])
        run = Run(label=BUILD, commit=commit, command="\n".join(recipe.lines(Part.BUILD)))
        tracked = environment.subject.mirror.files(revision)
        removed = self._run(slot, run, command, archives, tracked)
        ended = [] if run.stopped else re.findall(rf"{re.escape(FAILED)}([ \d]*)$", run.output.rstrip())
        notes = causes.shortfalls(run.output) if ended else [runs.failure("The build", run)]
        runs.annotate(run, notes)
        if not ended:
            every = frozenset(range(len(recipe.build)))
            raise _Stopped(Build(archives=inputs, failed=every, notes=tuple(notes), run=run.pk))
        return {"removed": removed, "failed": list(map(int, ended[0].split())), "notes": notes, "run": run.pk}

    def _run(
        self, slot: Slot, run: Run, command: str, archives: tuple[Path, ...], tracked: Mapping[str, TreeEntry]
    ) -> list[str]:
        """Leaves what the command made as the slot's archive. Returns the tracked files that it deleted."""
        limits = runs.run_limits(long=True)
        work = slot.files / "work"
        work.mkdir()
        self.runs.append(run)
        self.environment.record(run, command=command, archives=archives, work=work, env=prelude.OFFLINE, limits=limits)
        removed = [] if run.stopped else outputs.pack(work, tracked, _archive(slot))
        folders.remove(work)
        return removed

    def _enter(self) -> str:
        return prelude.for_run(self.environment.recipe, self.environment.supplies.enter)


def script(recipe: Recipe) -> str:
    """Leaves the places of the steps that failed in $failed."""
    steps = (
        STEP.format(
            number=number,
            command=shlex.quote(step.command),
            failure=shlex.quote(f"The build failed at `{one_line(step.command, 80)}`"),
        )
        for number, step in enumerate(recipe.build)
    )
    return "\n".join([causes.REPORTING, 'failed=; mkdir -p "$BUILT"', *steps])


def _archive(slot: Slot) -> Path:
    return slot.files / "built.tar"
