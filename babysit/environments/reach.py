"""The projects that a change can reach: its own, those around it, and those that depend on it."""

import posixpath
import re
from collections.abc import Iterable

from babysit.environments import detection
from babysit.environments.detection import STACKS, Stack
from babysit.environments.folder import Folder, table
from babysit.environments.values import Language, Wishes, unique

RELATIVE_PATH = re.compile(r"(?<![\w./])\.\.?/[\w./@-]+")
LOCK = re.compile(r"lock|shrinkwrap|\.sum$")
FIXTURES = re.compile(r"(^|/)(node_modules|fixtures?|__fixtures__|testdata|templates?|tests?)/")
ASIDE = re.compile(r"(^|/)(examples?|docs?|benchmarks?|\.\w+)/")
MOST_PROJECTS = 300


def reached(root: Folder, paths: Iterable[str]) -> tuple[str, ...]:
    """A path inside each of those projects."""
    found: dict[object, str] = {}
    for path in paths:
        stack, project = detection.locate(root, path)
        if stack and project and (stack, project.path) not in found:
            found[stack, project.path] = path
            for other_stack, other in [*_dependents(stack, project), *_around(stack, project)]:
                found.setdefault((other_stack, other.path), other.locate(other_stack.MANIFESTS[0]))
        # A folder may have settings of its own.
        found.setdefault((posixpath.dirname(path), stack), path)
    return unique(found.values())


def projects(folder: Folder) -> list[str]:
    """A manifest of each project at or beneath a folder, the outermost first."""
    found = [(stack, each) for stack in STACKS for each in _candidates(stack, folder) if stack.is_project(each)]
    found.sort(key=lambda pair: len(pair[1].upwards()))
    at_the_top = [(stack, each) for stack, each in found if each == folder]
    wanted = [
        (stack, each) for stack, each in found if not (at_the_top and ASIDE.search(f"{folder.relative(each.path)}/"))
    ]
    return [each.locate(stack.MANIFESTS[0]) for stack, each in wanted]


def _candidates(stack: Stack, folder: Folder) -> list[Folder]:
    holders = {each.path: each for name in stack.MANIFESTS for each in folder.holding(name)}
    real = [each for each in holders.values() if not FIXTURES.search(f"{folder.relative(each.path)}/")]
    return [folder, *real][:MOST_PROJECTS]


def _around(stack: Stack, project: Folder) -> list[tuple[Stack, Folder]]:
    """A crate may be the compiled part of a Python or JavaScript package."""
    stacks = STACKS if stack.LANGUAGE is Language.RUST else (stack,)
    return [(each, above) for above in project.upwards() for each in stacks if each.is_project(above)]


def _dependents(stack: Stack, project: Folder) -> list[tuple[Stack, Folder]]:
    candidates = _candidates(stack, project.top)
    found = [project]
    for dependency in found:  # grows as it is read
        workspace = project.top / stack.recipe(dependency, Wishes()).folder
        new = (each for each in candidates if each not in found)
        found += [each for each in new if _depends(stack, each, dependency, workspace) and stack.is_project(each)]
    return [(stack, each) for each in found[1:]]


def _depends(stack: Stack, folder: Folder, dependency: Folder, workspace: Folder) -> bool:
    """By its path, or by its name inside one workspace."""
    text = "\n".join(folder.text(name) for name in stack.MANIFESTS if not LOCK.search(name))
    if any(folder.locate(path) == dependency.path for path in RELATIVE_PATH.findall(text)):
        return True
    name = _name(dependency)
    if not (name and workspace.contains(folder.path) and re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w/-])", text)):
        return False
    return stack.recipe(folder, Wishes()).folder == workspace.path


def _name(project: Folder) -> str:
    module = re.search(r"(?m)^module (\S+)", project.text("go.mod"))
    names = (
        project.data("package.json").get("name"),
        table(project.data("pyproject.toml"), "project").get("name"),
        table(project.data("Cargo.toml"), "package").get("name"),
        module[1] if module else None,
    )
    return next((name for name in names if isinstance(name, str)), "")
