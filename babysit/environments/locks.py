"""Lock files, which only their own tools may write."""

import posixpath
import shlex
from dataclasses import dataclass

from babysit import process
from babysit.environments import causes, environment, installing, outputs, prelude, runs
from babysit.environments.copies import Copies
from babysit.environments.models import Run
from babysit.environments.subjects import Subject
from babysit.sandbox import folders


@dataclass(frozen=True)
class Tool:
    name: str
    manifest: str
    command: str  # brings the lock file into line with the manifests, and upgrades nothing else


NPM = Tool("npm", "package.json", "npm install --package-lock-only --ignore-scripts")
YARN = """\
case $(yarn --version) in
1.*) yarn install --ignore-scripts --ignore-engines ;;
*) yarn install --no-immutable --mode=update-lockfile ;;
esac"""
TOOLS = {
    "package-lock.json": NPM,
    "npm-shrinkwrap.json": NPM,
    "pnpm-lock.yaml": Tool(
        "pnpm", "package.json", "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts"
    ),
    "yarn.lock": Tool("Yarn", "package.json", YARN),
    "bun.lock": Tool("Bun", "package.json", "bun install --lockfile-only --ignore-scripts"),
    "uv.lock": Tool("uv", "pyproject.toml", "uv lock"),
    "poetry.lock": Tool("Poetry", "pyproject.toml", "poetry lock"),
    "Cargo.lock": Tool("Cargo", "Cargo.toml", "cargo update --workspace"),
    "go.sum": Tool("Go", "go.mod", "go mod tidy"),
    "mix.lock": Tool("Mix", "mix.exs", "mix deps.get"),
}
WITHOUT_A_TOOL = (".lock", ".lockb", ".lockfile", ".lock.json", ".lock.hcl", "Package.resolved", "go.work.sum")
SCRIPT = """\
{git}
{enter}
unset PYTHONPATH
{reporting}
set -e
{bootstrap}
cd {folder}
{command}
cp {name} "$REPORTS/lock"
"""


def is_lock(path: str) -> bool:
    return tool_for(path) is not None or path.endswith(WITHOUT_A_TOOL)


def tool_for(path: str) -> Tool | None:
    return TOOLS.get(posixpath.basename(path))


def remake(subject: Subject, path: str, tool: Tool) -> tuple[Run, str]:
    """The run, which has the network, and the file that it made; empty if it failed. Raises Unready."""
    folder, name = posixpath.split(path)
    with (
        folders.scratch(process.SCRATCH_SECONDS, runs.scratch_root()) as scratch,
        environment.supplied(subject, path) as supplied,
    ):
        dependencies = scratch / "dependencies"
        made = scratch / "made"
        dependencies.mkdir()
        made.mkdir()
        script = SCRIPT.format(
            git=prelude.GIT,
            enter=prelude.for_install(supplied.recipe, supplied.supplies.enter),
            reporting=causes.REPORTING,
            bootstrap=supplied.recipe.bootstrap,
            folder=f'"$WORK"/{shlex.quote(folder)}',
            command=tool.command,
            name=shlex.quote(name),
        )
        run = supplied.record(
            Run(label="lock file", commit=subject.head, command=tool.command),
            command=script,
            archives=Copies(subject, scratch).of(subject.installed_from),
            dependencies=dependencies,
            reports=made,
            installing=True,
            env=installing.ENVIRONMENT,
            limits=runs.run_limits(long=True),
        )
        files = outputs.reports(made) if run.exit_code == 0 else []
    return run, files[0].decode(errors="replace").replace("\0", "") if len(files) == 1 else ""
