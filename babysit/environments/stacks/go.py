"""Go modules and workspaces."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from functools import partial

from babysit.environments import versions
from babysit.environments.folder import Folder
from babysit.environments.values import Language, Recipe, Tool, Wishes

LANGUAGE = Language.GO
IMAGE = "golang:1-bookworm"
SUFFIXES: tuple[str, ...] = (".go",)
MANIFESTS: tuple[str, ...] = ("go.mod", "go.sum", "go.work", "go.work.sum")


def is_project(folder: Folder) -> bool:
    return folder.has("go.mod")


def recipe(project: Folder, wishes: Wishes) -> Recipe:
    root = next((above for above in project.upwards() if above.has("go.work")), project)
    members = [root, *root.holding("go.mod")] if root.has("go.work") else [root]
    requires = any(re.search(r"(?m)^require\b", member.text("go.mod")) for member in members)
    has_tests = any(name.endswith("_test.go") for name in project.below())
    return Recipe(
        image=IMAGE,
        language=LANGUAGE,
        stack="Go",
        folder=root.path,
        tools=(_tool(root),),
        enter='export GOPATH="$HOME/go" GOMODCACHE="$DEPS/go"',
        setup=root.script(["go mod download"] if requires and not root.has("vendor/modules.txt") else []),
        manifests=tuple(path for member in members for path in member.present(*MANIFESTS)),
        verify=(project.command("go test ./..." if has_tests else "go build ./..."),),
        lint=(project.command("go vet ./..."),),
        test_runner=partial(_test_command, project),
    )


def _tool(root: Folder) -> Tool:
    least = re.search(r"(?m)^go (\S+)", root.text("go.work") or root.text("go.mod"))
    supported = f">={versions.series(least[1], 3) or 1}" if least else ""
    return Tool("go", supported, supported=supported)


def _test_command(project: Folder, paths: Sequence[str]) -> str:
    """Go runs whole packages."""
    packages = dict.fromkeys(f"./{posixpath.dirname(project.relative(path))}" for path in paths)
    return project.command(f"go test {shlex.join(packages)}")
