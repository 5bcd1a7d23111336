"""Running commands on a pull request's code."""

import contextlib
import io
import shlex
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from babysit import process
from babysit.environments import obstacles, runs
from babysit.environments.environment import Environment, prepared
from babysit.environments.models import Run
from babysit.git import trees
from babysit.git.mirror import EXECUTABLE, Mirror
from babysit.pulls import access
from babysit.pulls.models import Pull
from babysit.sandbox.values import Request, SandboxError

BREAKAGE = b")( "
# So that a package manager uses what is installed, and does not wait for a network that isn't there.
OFFLINE = {
    "CI": "true",
    "CARGO_NET_OFFLINE": "true",
    "HEX_OFFLINE": "1",
    "UV_NO_SYNC": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}

# The time and the inode give away a file that was edited and then put back.
WATCH = """\
state() {{ cksum <{path}; stat -Lc '%i %y' {path} || stat -Lf '%i %Fm' {path}; }} 2>/dev/null
before=$(state)
"$(command -v bash || echo sh)" -c {command}
code=$?
[ "$before" = "$(state)" ] || printf '\\n%s\\n' {notice}
exit $code
"""


@dataclass
class Workbench:
    """One head's environment, for any number of runs. Each run gets a fresh working copy."""

    pull: Pull
    head: str
    path: str
    finding: int | None
    mirror: Mirror
    environment: Environment
    scratch: Path
    runs: list[Run] = field(default_factory=list)

    def run(
        self,
        label: str,
        command: str,
        *,
        commit: str = "",
        patch: str = "",
        files: Mapping[str, str] | None = None,
        target: str = "",
        broken: bool = False,
        markers: Sequence[str] = (),
        long: bool = False,
    ) -> Run:
        """Run on the head or another commit, with a patch applied and then files added.

        A change to `target` during the run is noted. With `broken`, the target is made unloadable first.
        """
        commit, files = commit or self.head, dict(files or {})
        revision = trees.patched(self.mirror, commit, patch) if patch else commit
        overlay = {path: (text.encode(), text.startswith("#!")) for path, text in files.items()}
        if broken:
            entry = self.mirror.files(revision)[target]
            overlay[target] = (BREAKAGE + self.mirror.git("cat-file", "blob", entry.blob), entry.mode == EXECUTABLE)
        request = Request(
            command=f"{self.environment.recipe.enter}\n{_watching(command, target)}",
            archives=(self._archive(revision), *self.environment.archives, self._overlay(overlay)),
            image=self.environment.recipe.image,
            dependencies=self.environment.dependencies,
            env={"PYTEST_ADDOPTS": "" if long else "-s", **OFFLINE},  # pytest hides a pass's output
            limits=runs.run_limits(long=long),
        )
        run = Run(pull=self.pull, finding=self.finding, label=label, commit=commit, command=command)
        run.patch, run.files, run.markers = patch, files, list(markers)
        try:
            self.runs.append(runs.record(run, self.environment.sandbox, request))
        except SandboxError as error:
            raise obstacles.meet(self.pull, self.path, self.environment.key, str(error)) from error
        return run

    def _archive(self, revision: str) -> Path:
        archive = self.scratch / f"{revision}.tar"
        if not archive.exists():
            for older in sorted(self.scratch.glob("*.tar"), key=lambda file: file.stat().st_mtime)[:-1]:
                older.unlink()  # a bisection would otherwise keep a copy of every commit it tries
            self.mirror.archive(revision, archive)
        return archive

    def _overlay(self, files: Mapping[str, tuple[bytes, bool]]) -> Path:
        archive = self.scratch / "overlay"
        with tarfile.open(archive, "w") as tar:
            for path, (content, executable) in files.items():
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(content), 0o755 if executable else 0o644
                tar.addfile(member, io.BytesIO(content))
        return archive


@contextlib.contextmanager
def workbench(
    pull: Pull, head: str, path: str = "", finding: int | None = None, *, afresh: bool = False
) -> Iterator[Workbench]:
    """For the project that holds `path`. Raises Blocked if there is no sandbox or the set-up fails."""
    mirror = access.mirror(pull, head)
    with (
        prepared(pull, head, path, afresh=afresh) as environment,
        process.scratch() as scratch,
    ):
        yield Workbench(pull, head, path, finding, mirror, environment, scratch)


def _watching(command: str, target: str) -> str:
    if not target:
        return command
    path, notice = shlex.quote(f"./{target}"), shlex.quote(runs.TARGET_CHANGED)
    return WATCH.format(path=path, command=shlex.quote(command), notice=notice)
