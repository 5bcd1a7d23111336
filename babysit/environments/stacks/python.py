"""Python, with pip, uv or Poetry."""

import re
import shlex
from collections.abc import Callable, Sequence

from babysit.environments import catalog, versions
from babysit.environments.folder import Folder, strings, table
from babysit.environments.stacks import python_builds, python_installs, requirements
from babysit.environments.stacks.python_installs import Manager
from babysit.environments.values import Language, Recipe, Tool, Wishes

LANGUAGE = Language.PYTHON
IMAGE = "python:3.12-bookworm"
SUFFIXES: tuple[str, ...] = (".py", ".pyi", ".pyx", ".pxd", ".pxi")
MANIFESTS: tuple[str, ...] = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"),
    *("Pipfile", "uv.lock", "poetry.lock"),
)
SIDE_FOLDERS = ("test", "tests", "doc", "docs", "requirements")  # their requirements serve the project above
TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
PYTEST = "python -m pytest"
DJANGO = "python manage.py test"


def is_project(folder: Folder) -> bool:
    if folder.has("pyproject.toml", "setup.py", "Pipfile") or "[options]" in folder.text("setup.cfg"):
        return True
    listed = [name for name in requirements.files(folder) if not name.startswith(("test/", "tests/"))]
    return folder.name not in SIDE_FOLDERS and bool(listed)


def recipe(project: Folder, wishes: Wishes) -> Recipe:
    root = next((above for above in project.upwards() if _in_workspace(project, above)), project)
    members = [root, *(each for each in root.holding("pyproject.toml") if _in_workspace(each, root))]
    manager, linters = Manager.of(root), _linters(project) or _linters(root)
    tests = _test_files(project)
    neighbours = python_installs.neighbours(root, members, wishes)
    installs = python_installs.lines(root, members, wishes)
    with_pytest = bool(tests) and (bool(installs or linters) or not _plain_unittest(project, tests[0]))
    installs += python_installs.helpers(manager, ["pytest"] * with_pytest + list(linters))
    listed = [*root.present(*requirements.files(root)), *root.top.present(*wishes.files)]
    manifests = [path for each in [*members, *neighbours] for path in each.present(*MANIFESTS)]
    verify = tuple(map(project.command, _verify(project, tests, with_pytest)))
    packages = [each for each in [*members, *neighbours] if python_builds.generates_files(each)]
    return Recipe(
        image=IMAGE,
        language=LANGUAGE,
        stack=f"Python ({manager})",
        folder=root.path,
        tools=(_python(project), *(tool for each in packages for tool in python_builds.tools(each))),
        enter=f"export PYTHONPATH={_import_path([project, *members])}",
        bootstrap=python_installs.bootstrap(manager, wishes),
        setup=root.script(installs),
        build=(*map(python_builds.step, packages), *python_builds.static_files(project)),
        manifests=(*manifests, *requirements.with_includes(root, listed)),
        verify=verify,
        lint=tuple(map(project.command, linters.values())),
        test_runner=_test_runner(project, with_pytest) if tests else None,
    )


def _in_workspace(member: Folder, root: Folder) -> bool:
    workspace = table(root.data("pyproject.toml"), "tool", "uv", "workspace")
    left_out = [f"!{glob}" for glob in strings(workspace.get("exclude"))]
    return root.includes(member, [*strings(workspace.get("members")), *left_out])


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


def _test_files(project: Folder) -> list[str]:
    """Not those of the projects inside it, which are verified on their own."""
    inner = tuple(f"{project.relative(each.path)}/" for each in project.holding("pyproject.toml"))
    fixtures = ("test/", "tests/")
    others = tuple(folder for folder in inner if not folder.startswith(fixtures))
    return [name for name in project.below() if TEST_FILE.search(name) and not name.startswith(others)]


def _plain_unittest(project: Folder, test: str) -> bool:
    source = project.text(test)
    return "unittest" in source and "pytest" not in source + project.text("pyproject.toml")


def _uses_django_runner(project: Folder) -> bool:
    settings = project.present("pytest.ini", "tox.ini", *MANIFESTS, *requirements.files(project))
    return project.has("manage.py") and not any("pytest" in project.reader(path) for path in settings)


def _test_runner(project: Folder, with_pytest: bool) -> Callable[[Sequence[str]], str]:
    def modules(paths: Sequence[str]) -> str:
        names = (project.relative(path).removesuffix(".py").replace("/", ".") for path in paths)
        return project.command(f"{DJANGO} {shlex.join(names)}")

    return modules if _uses_django_runner(project) else project.runner(PYTEST if with_pytest else "python -m unittest")


def _verify(project: Folder, tests: Sequence[str], with_pytest: bool) -> list[str]:
    if not tests:
        return []
    if _uses_django_runner(project):
        return [DJANGO]
    if with_pytest:
        return [PYTEST]
    top, nested, _ = tests[0].partition("/")
    start = f" -s {shlex.quote(top)}" if nested and not project.has(f"{top}/__init__.py") else ""
    return [f"python -m unittest discover{start}"]


def _import_path(projects: Sequence[Folder]) -> str:
    roots = [each / "src" if _has_src_layout(each) else each for each in projects]
    return ":".join(dict.fromkeys(folder.in_sandbox for folder in [*roots, projects[0]]))


def _has_src_layout(project: Folder) -> bool:
    return not project.has("src/__init__.py") and any(name.endswith(".py") for name in (project / "src").below())


def _python(project: Folder) -> Tool:
    pyproject = project.data("pyproject.toml")
    poetry = table(pyproject, "tool", "poetry", "dependencies").get("python", "")
    legacy = re.search(
        r"""python_requires\s*=\s*["']?([^"'\n]*)""", project.text("setup.py") + project.text("setup.cfg")
    )
    declared = table(pyproject, "project").get("requires-python") or poetry or (legacy[1] if legacy else "")
    supported = versions.from_range(str(declared))
    pipfile = str(table(project.data("Pipfile"), "requires").get("python_version", ""))
    pin = project.pinned(".python-version", "runtime.txt") or versions.from_tool_files(project, "python") or pipfile
    pinned = catalog.pinned("python", pin) if re.match(r"(c?python[-@])?3\.", pin) else ""
    return Tool("python", versions.common(pinned, supported) or supported, supported=supported)
