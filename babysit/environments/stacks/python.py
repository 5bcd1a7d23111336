"""Python, with pip, uv or Poetry."""

import re
import shlex
from collections.abc import Sequence

from babysit.environments.stacks import requirements
from babysit.environments.values import Folder, Recipe, strings, table

IMAGE = "python:3.12-bookworm"
SUFFIXES: tuple[str, ...] = (".py", ".pyi", ".pyx")
MANIFESTS: tuple[str, ...] = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "uv.lock", "poetry.lock")
SIDE_FOLDERS = ("test", "tests", "doc", "docs", "requirements")  # their requirements serve the project above
TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
PYTEST = "python -m pytest"
VENV = '[ -d "$DEPS/venv" ] || python3 -m venv "$DEPS/venv"'
# In an environment of its own, where a sync can't remove it.
TOOL = """\
python3 -m venv "$DEPS/{0}" && "$DEPS/{0}/bin/pip" install --quiet {0}
mkdir -p "$DEPS/tools/bin" && ln -s "$DEPS/{0}/bin/{0}" "$DEPS/tools/bin/"\
"""


def is_project(folder: Folder) -> bool:
    if folder.has("pyproject.toml", "setup.py") or "[options]" in folder.text("setup.cfg"):
        return True
    listed = [name for name in requirements.files(folder) if not name.startswith(("test/", "tests/"))]
    return folder.name not in SIDE_FOLDERS and bool(listed)


def recipe(project: Folder) -> Recipe:
    root = next((above for above in project.upwards() if _in_workspace(project, above)), project)
    members = [root, *(each for each in root.holding("pyproject.toml") if _in_workspace(each, root))]
    manager, linters = _manager(root), _linters(project) or _linters(root)
    tests = [name for name in project.below() if TEST_FILE.search(name)]
    installs = _installs(root, manager)
    with_pytest = bool(tests) and (bool(installs or linters) or not _plain_unittest(project, tests[0]))
    if wanted := ["pytest"] * with_pytest + list(linters):
        installs.append(f"{'uv pip' if manager == 'uv' else 'pip'} install {' '.join(wanted)}")
    manifests = [path for member in members for path in member.present(*MANIFESTS)]
    return Recipe(
        image=_image(root),
        stack=f"Python ({manager})",
        folder=root.path,
        enter=f"export PYTHONPATH={_import_path([project, *members])}",
        tools=VENV if manager == "pip" else f"{VENV}\n{TOOL.format(manager.lower())}",
        setup=root.script(installs),
        manifests=(*manifests, *requirements.files_and_includes(root)),
        verify=tuple(map(project.command, _verify(project, tests, with_pytest))),
        lint=tuple(map(project.command, linters.values())),
        test_runner=project.runner(PYTEST if with_pytest else "python -m unittest") if tests else None,
    )


def _in_workspace(member: Folder, root: Folder) -> bool:
    workspace = table(root.data("pyproject.toml"), "tool", "uv", "workspace")
    left_out = [f"!{glob}" for glob in strings(workspace.get("exclude"))]
    return root.includes(member, [*strings(workspace.get("members")), *left_out])


def _manager(root: Folder) -> str:
    tools = table(root.data("pyproject.toml"), "tool")
    if root.has("uv.lock") or {"workspace", "sources", "dev-dependencies"} & table(tools, "uv").keys():
        return "uv"
    return "Poetry" if root.has("poetry.lock") or "poetry" in tools else "pip"


def _installs(root: Folder, manager: str) -> list[str]:
    pyproject, declared = root.data("pyproject.toml"), requirements.declared(root)
    extras = requirements.for_development(table(pyproject, "project", "optional-dependencies"))
    if manager == "uv":
        groups = requirements.for_development(table(pyproject, "dependency-groups"))
        wanted = declared or table(pyproject, "tool", "uv").keys() & {"workspace", "dev-dependencies"}
        return _with_uv(root, extras, groups) if wanted else []
    if manager == "Poetry":
        poetry = table(pyproject, "tool", "poetry")
        wanted = declared or table(poetry, "dependencies").keys() - {"python"}
        extras += requirements.for_development(table(poetry, "extras"))
        return _with_poetry(extras) if wanted or poetry.keys() & {"group", "dev-dependencies"} else []
    return _with_pip(root, declared) if declared else []


def _with_pip(root: Folder, declared: requirements.Declared) -> list[str]:
    def install(items: Sequence[Sequence[str]]) -> str:
        return f"pip install {shlex.join(word for item in items for word in item)}"

    needed = [install(declared.needed)] if declared.needed else []
    lines = needed
    if declared.optional:
        # One development tool that no longer installs must not take the others with it.
        singly = [f"{install([item])} || true" for item in declared.optional]
        lines = [f"{install(declared.needed + declared.optional)} || {{", *(f"  {x}" for x in singly + needed), "}"]
    if declared.computed:
        return [*lines, "pip install -e '.[test,tests,testing,dev]' || pip install -e . || true"]
    # For its metadata and entry points. Its code is found through PYTHONPATH either way.
    packaged = root.has("setup.py") or "build-system" in root.data("pyproject.toml")
    return [*lines, "pip install --no-deps -e . || true"] if packaged else lines


def _with_uv(root: Folder, extras: Sequence[str], groups: Sequence[str]) -> list[str]:
    sync = "uv sync --all-packages" + " --frozen" * root.has("uv.lock")
    chosen = [*(f"--extra={name}" for name in extras), *(f"--group={name}" for name in groups)]
    full = f"{sync} {shlex.join(chosen)}".strip()
    return [f"{full} ||", f"  {full} --no-install-workspace ||", f"  {sync} --no-install-workspace --no-default-groups"]


def _with_poetry(extras: Sequence[str]) -> list[str]:
    full = shlex.join(["poetry", "install", "--no-root", *(f"--extras={name}" for name in extras)])
    return [
        f"{full} ||",
        f"  {{ poetry lock && {full}; }} ||",
        "  poetry install --no-root --only main",
        "poetry install --only-root || true",
    ]


def _linters(project: Folder) -> dict[str, str]:
    """Those that the project has settings for, each with its command."""
    tools, found = table(project.data("pyproject.toml"), "tool"), {}
    if "ruff" in tools or project.has("ruff.toml", ".ruff.toml"):
        found["ruff"] = "ruff check --no-cache --output-format=concise ."
    settings = "".join(map(project.text, ("mypy.ini", ".mypy.ini", "setup.cfg")))
    if "mypy" in tools or "[mypy]" in settings:
        names_targets = table(tools, "mypy").keys() & {"files", "packages", "modules"}
        found["mypy"] = "mypy" if names_targets or re.search(r"(?m)^(files|modules)\s*=", settings) else "mypy ."
    return found


def _plain_unittest(project: Folder, test: str) -> bool:
    source = project.text(test)
    return "unittest" in source and "pytest" not in source + project.text("pyproject.toml")


def _verify(project: Folder, tests: Sequence[str], with_pytest: bool) -> list[str]:
    if not tests:
        return []
    if project.has("manage.py") and not any("pytest" in project.reader(path) for path in _settings(project)):
        return ["python manage.py test"]
    if with_pytest:
        return [PYTEST]
    top, nested, _ = tests[0].partition("/")
    start = f" -s {shlex.quote(top)}" if nested and not project.has(f"{top}/__init__.py") else ""
    return [f"python -m unittest discover{start}"]


def _settings(project: Folder) -> list[str]:
    return project.present("pytest.ini", "tox.ini", *MANIFESTS, *requirements.files(project))


def _import_path(projects: Sequence[Folder]) -> str:
    roots = [each / "src" if _has_src_layout(each) else each for each in projects]
    return ":".join(dict.fromkeys(folder.in_sandbox for folder in [*roots, projects[0]]))


def _has_src_layout(project: Folder) -> bool:
    return not project.has("src/__init__.py") and any(name.endswith(".py") for name in (project / "src").below())


def _image(root: Folder) -> str:
    """The pinned version; or the default, moved into the range that the project allows."""
    if pinned := re.match(r"3\.(\d{1,2})\b", root.text(".python-version")):
        minor = int(pinned[1])
    else:
        pyproject = root.data("pyproject.toml")
        poetry = table(pyproject, "tool", "poetry", "dependencies").get("python", "")
        allowed = str(table(pyproject, "project").get("requires-python", poetry))
        least = [int(each) for each in re.findall(r"(?:>=|~=|==|[~^])\s*3\.(\d{1,2})", allowed)]
        most = [int(each) - 1 for each in re.findall(r"<\s*3\.(\d{1,2})", allowed)]
        most += [int(each) for each in re.findall(r"(?:==|<=|~)\s*3\.(\d{1,2})", allowed)]
        minor = min([max([12, *least]), *most])
    return f"python:3.{minor}-bookworm" if minor >= 8 else IMAGE
