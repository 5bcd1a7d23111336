"""Running commands on a subject's code."""

import contextlib
import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from babysit import process
from babysit.environments import outputs, prelude, runs, screenshots, services
from babysit.environments.browser import Browser
from babysit.environments.building import Build, Builder
from babysit.environments.copies import Copies, Files
from babysit.environments.environment import Environment, prepared
from babysit.environments.models import Run
from babysit.environments.results import reader
from babysit.environments.subjects import Subject
from babysit.environments.values import Part
from babysit.git import trees
from babysit.git.mirror import Mirror
from babysit.pulls.models import Pull
from babysit.sandbox import folders

# The time and the inode give away a file that was edited and then put back.
WATCH = """\
state() {{ cksum <{path}; stat -Lc '%i %y' {path} || stat -Lf '%i %Fm' {path}; }} 2>/dev/null
before=$(state)
"$(command -v bash || echo sh)" -c {command}
code=$?
[ "$before" = "$(state)" ] || printf '\\n%s\\n' {notice}
exit $code
"""
# Takes along the JUnit files that the command wrote where its own settings put them.
COLLECT = """\
touch "$TMPDIR/began"
"$(command -v bash || echo sh)" -c {command}
code=$?
find . \\( -name node_modules -o -name .git \\) -prune -o -type f -name '*.xml' -newer "$TMPDIR/began" \\
    -exec sh -c 'for file; do ! grep -qs "<testcase" "$file" || cp "$file" "$(mktemp "$REPORTS/XXXXXX")"; done' - {{}} +
exit $code
"""


class Kind(Enum):
    PROOF = auto()  # or anything else that an agent runs
    LINTER = auto()
    VERIFICATION = auto()  # its tests' results are recorded


@dataclass(frozen=True)
class Breakage:
    """What a control does to a run."""

    files: Files  # in place of the tree's own, also for the build
    around: Callable[[str], str] = str  # makes the command that is run from the one that is recorded


@dataclass
class Workbench:
    """One head's environment, for any number of runs. Each run gets a fresh working copy."""

    environment: Environment
    builder: Builder
    copies: Copies
    finding: int | None
    runs: list[Run] = field(default_factory=list)

    @property
    def head(self) -> str:
        return self.environment.subject.head

    @property
    def mirror(self) -> Mirror:
        return self.environment.subject.mirror

    def run(
        self,
        label: str,
        command: str,
        *,
        commit: str = "",
        patch: str = "",
        files: Mapping[str, str] | None = None,
        target: str = "",
        breakage: Breakage | None = None,
        markers: Sequence[str] = (),
        kind: Kind = Kind.PROOF,
        browser: bool = False,
    ) -> Run:
        """Run on the head or another commit, with a patch applied, then built, and then with files added.

        A change to `target` during the run is noted. `browser` asks for one, even if the recipe has none.
        """
        lent = self._browser if browser else self.environment.supplies.browser
        commit, files = commit or self.head, dict(files or {})
        revision = trees.patched(self.mirror, commit, patch) if patch else commit
        broken = breakage.files if breakage else {}
        wrapped = breakage.around(command) if breakage else command
        build = self.builder.of(commit, revision, broken)
        run = Run(finding=self.finding, label=label, commit=commit, command=command, patch=patch, files=files)
        run.markers, run.note, run.build = list(markers), "\n".join(build.notes), self._log_of(build)
        run.unbuilt = bool(build.failed) and not broken and not build.failed <= self.head_build().failed
        added = {path: (text.encode(), text.startswith("#!")) for path, text in files.items()}
        request: dict[str, Any] = {
            "command": self._script(_watching(wrapped, target), kind, build, lent),
            "tools": self.environment.supplies.mounts | (lent.mounts if lent else {}),
            "archives": (*self.copies.of(revision), *build.archives, self.copies.overlay({**added, **broken})),
            "env": prelude.OFFLINE,
            "limits": runs.run_limits(long=kind is not Kind.PROOF),
        }
        if kind is Kind.VERIFICATION:
            with self._reporting(run, request) as folder:
                runs.keep_results(run, reader.read(run.output, outputs.reports(folder)))
        elif kind is Kind.PROOF and lent:
            with self._reporting(run, request) as folder:
                if not breakage:  # a picture of damaged code is no evidence
                    runs.keep_screenshots(run, folder)
        else:
            self.environment.record(run, **request)
        self.runs.append(run)
        return run

    def require_build(self) -> None:
        """Raises Unready if the head lacks something that its runs are known to need."""
        build, steps = self.head_build(), self.environment.recipe.build
        if any(step.vital for place, step in enumerate(steps) if place in build.failed):
            text = f"{' '.join(build.notes)} Mend the code, or change the recipe."
            raise self.environment.failure(Part.BUILD, text, self._log_of(build))

    def head_build(self) -> Build:
        return self.builder.of(self.head, self.head, {})

    @cached_property
    def _browser(self) -> Browser:
        return self.environment.lend_browser(self.builder.in_use)

    @contextlib.contextmanager
    def _reporting(self, run: Run, request: Mapping[str, Any]) -> Iterator[Path]:
        """Makes the run, and gives the folder that was its $REPORTS."""
        folder = Path(tempfile.mkdtemp(dir=self.copies.scratch))
        self.environment.record(run, reports=folder, **request)
        yield folder
        folders.remove(folder)

    def _log_of(self, build: Build) -> Run | None:
        """The cache may be older than the database, or another one's."""
        pull = self.environment.subject.pull
        if not (build.failed and pull):
            return None
        logs = Run.objects.filter(pull__repository=pull.repository_id, note="\n".join(build.notes))
        return logs.filter(pk=build.run).first() if build.run else None

    def _script(self, command: str, kind: Kind, build: Build, browser: Browser | None) -> str:
        supplies = self.environment.supplies
        lines = [
            prelude.GIT,
            *(f"rm -f -- {shlex.quote(path)}" for path in build.removed),
            prelude.for_run(self.environment.recipe, supplies.enter),
            services.starting(supplies.servers),
        ]
        if browser and not supplies.browser:
            lines.append(browser.enter)
        if browser and kind is Kind.PROOF:
            lines.append(screenshots.ENTER)
        if kind is Kind.VERIFICATION:
            return "\n".join([*lines, prelude.FOR_VERIFICATION, COLLECT.format(command=shlex.quote(command))])
        return "\n".join([*lines, prelude.for_proof(command) if kind is Kind.PROOF else "", command])


@contextlib.contextmanager
def workbench(pull: Pull, head: str, path: str = "", finding: int | None = None) -> Iterator[Workbench]:
    """For the project that holds `path`. Raises Blocked if there is no sandbox or the set-up fails."""
    with workbench_of(Subject.of_pull(pull, head), path, finding) as bench:
        yield bench


@contextlib.contextmanager
def workbench_of(
    subject: Subject, path: str, finding: int | None = None, *, afresh: bool = False
) -> Iterator[Workbench]:
    """Raises Unready."""
    with folders.scratch(process.SCRATCH_SECONDS, runs.scratch_root()) as scratch:
        copies = Copies(subject, scratch)
        with prepared(subject, path, copies, afresh=afresh) as environment, contextlib.ExitStack() as in_use:
            yield Workbench(environment, Builder(environment, copies, in_use, afresh), copies, finding)


def _watching(command: str, target: str) -> str:
    if not target:
        return command
    path, notice = shlex.quote(f"./{target}"), shlex.quote(runs.TARGET_CHANGED)
    return WATCH.format(path=path, command=shlex.quote(command), notice=notice)
