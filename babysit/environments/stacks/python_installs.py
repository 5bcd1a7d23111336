"""The set-up of a Python project. Whatever it has to go without, it reports."""

import shlex
from collections.abc import Iterable, Sequence
from enum import StrEnum

from babysit.environments.folder import Folder, table
from babysit.environments.stacks import python_builds, requirements
from babysit.environments.values import Wishes, unique

VENV = '[ -d "$DEPS/venv" ] || python3 -m venv "$DEPS/venv"'
# In an environment of its own, where a sync can't remove it.
PROGRAM = """\
python3 -m venv "$DEPS/{0}" && "$DEPS/{0}/bin/pip" install --quiet {0}
mkdir -p "$DEPS/tools/bin" && ln -s "$DEPS/{0}/bin/{0}" "$DEPS/tools/bin/"\
"""
WITHOUT_PROJECT = "report 'The project itself was not installed, so it has no entry points or metadata'"
WITHOUT_DEVELOPMENT = "report 'The development dependencies were left out'"
USUAL_EXTRAS = ("test", "tests", "testing", "dev")

Items = Sequence[tuple[str, ...]]


class Manager(StrEnum):
    PIP = "pip"
    UV = "uv"
    POETRY = "Poetry"

    @classmethod
    def of(cls, root: Folder) -> "Manager":
        tools = table(root.data("pyproject.toml"), "tool")
        if root.has("uv.lock") or {"workspace", "sources", "dev-dependencies"} & table(tools, "uv").keys():
            return cls.UV
        return cls.POETRY if root.has("poetry.lock") or "poetry" in tools else cls.PIP

    @property
    def pip(self) -> str:
        return "uv pip install" if self is Manager.UV else "pip install"


def bootstrap(manager: Manager, wishes: Wishes) -> str:
    programs = [name for name in ("uv", "poetry") if name == manager.lower() or name in wishes.programs]
    return "\n".join([VENV, *map(PROGRAM.format, programs)])


def neighbours(root: Folder, members: Sequence[Folder], wishes: Wishes) -> list[Folder]:
    """The repository's other packages that a workflow installs beside this one."""
    others = (root.top / path for path in wishes.projects if path not in [member.path for member in members])
    return [other for other in others if other.has("pyproject.toml", "setup.py")]


def lines(root: Folder, members: Sequence[Folder], wishes: Wishes) -> list[str]:
    manager, declared = Manager.of(root), requirements.declared(root, wishes)
    pyproject = root.data("pyproject.toml")
    is_built = any(map(python_builds.generates_files, members))  # then each tree's build installs it
    local = [("-e", f"./{root.relative(other.path)}") for other in neighbours(root, members, wishes)]
    wished = [*requirements.wished_files(root, wishes), *((spec,) for spec in wishes.packages)]
    first = [_install(manager, local)] if local else []
    if manager is Manager.UV:
        has_any = declared or table(pyproject, "tool", "uv").keys() & {"workspace", "dev-dependencies"}
        return (
            [*_with_uv(root, members, wishes, is_built), *first, *_tolerant(root, manager, wished)] if has_any else []
        )
    if manager is Manager.POETRY:
        poetry = table(pyproject, "tool", "poetry")
        has_any = table(poetry, "dependencies").keys() - {"python"} or poetry.keys() & {"group", "dev-dependencies"}
        return [*_with_poetry(root, wishes, is_built), *_tolerant(root, manager, wished)] if declared or has_any else []
    return [*first, *_with_pip(root, declared, wishes, is_built)] if declared else first


def helpers(manager: Manager, names: Sequence[str]) -> list[str]:
    """A test runner and linters, which a project often takes for granted."""
    return [f"{manager.pip} {name} || report '`{name}` was left out'" for name in names]


def _with_pip(root: Folder, declared: requirements.Declared, wishes: Wishes, is_built: bool) -> list[str]:
    installs = _tolerant(root, Manager.PIP, declared.optional, declared.needed)
    if declared.computed:
        return [*installs, *_with_unread_extras(wishes)]
    # For its metadata and entry points. Its code is found through PYTHONPATH either way.
    is_packaged = root.has("setup.py") or "build-system" in root.data("pyproject.toml")
    return [*installs, f"pip install --no-deps -e . || {WITHOUT_PROJECT}"] if is_packaged and not is_built else installs


def _with_unread_extras(wishes: Wishes) -> list[str]:
    """Pip passes over an extra that the project lacks. One that does not install must not take the others with it."""
    extras = unique([*USUAL_EXTRAS, *(name for name in wishes.extras if name != "*")])
    each = 'pip install -e ".[$extra]" || report "The extra \\`$extra\\` was left out"'
    return [
        f"pip install -e {shlex.quote('.[' + ','.join(extras) + ']')} || {{",
        f"  pip install -e . && for extra in {shlex.join(extras)}; do {each}; done",
        f"}} || {WITHOUT_PROJECT}",
    ]


def _tolerant(root: Folder, manager: Manager, optional: Items, needed: Items = ()) -> list[str]:
    """One development tool that does not install must not take the others with it."""
    main = [_install(manager, needed)] if needed else []
    if not optional:
        return main
    singly = _singly(manager, requirements.one_by_one(root, optional))
    # The main ones go first, to fail early, and last, to have their pins back.
    return [f"{_install(manager, [*needed, *optional])} || {{", *(f"  {line}" for line in [*main, singly, *main]), "}"]


def _install(manager: Manager, items: Items) -> str:
    return f"{manager.pip} {shlex.join(word for item in items for word in item)}"


def _singly(manager: Manager, specs: Iterable[str]) -> str:
    each = f'{manager.pip} "$package" || report "\\`$package\\` was left out"'
    return f"for package in {shlex.join(specs)}; do {each}; done"


def _with_uv(root: Folder, members: Sequence[Folder], wishes: Wishes, is_built: bool) -> list[str]:
    def declared(*keys: str) -> tuple[str, ...]:
        return unique(name for member in members for name in table(member.data("pyproject.toml"), *keys))

    extras = requirements.chosen(declared("project", "optional-dependencies"), wishes.extras)
    groups = requirements.chosen(declared("dependency-groups"), wishes.groups)
    chosen = [*(f"--extra={name}" for name in extras), *(f"--group={name}" for name in groups)]
    sync = "uv sync --all-packages" + " --frozen" * root.has("uv.lock")
    full = f"{sync} {shlex.join(chosen)}".strip()
    least = f"{sync} --no-install-workspace --no-default-groups"
    return [
        f"{full} --no-install-workspace || {{ {WITHOUT_DEVELOPMENT}; {least}; }}",
        *([] if is_built else [f"{sync} --inexact --no-default-groups || {WITHOUT_PROJECT}"]),
    ]


def _with_poetry(root: Folder, wishes: Wishes, is_built: bool) -> list[str]:
    pyproject = root.data("pyproject.toml")
    poetry = table(pyproject, "tool", "poetry")
    extras = requirements.chosen(
        table(pyproject, "project", "optional-dependencies") | table(poetry, "extras"), wishes.extras
    )
    optional = [name for name, group in table(poetry, "group").items() if table(group).get("optional")]
    groups = requirements.chosen(optional, wishes.groups)
    chosen = [*(f"--extras={name}" for name in extras), *(f"--with={name}" for name in groups)]
    full = shlex.join(["poetry", "install", "--no-root", *chosen])
    is_packaged = poetry.get("package-mode") is not False
    return [
        f"{full} ||",
        f"  {{ poetry lock && {full}; }} ||",
        f"  {{ {WITHOUT_DEVELOPMENT}; poetry install --no-root --only main; }}",
        *([f"poetry install --only-root || {WITHOUT_PROJECT}"] if is_packaged and not is_built else []),
    ]
