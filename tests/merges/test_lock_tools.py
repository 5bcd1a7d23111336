"""Each tool makes the lock files of both sides, and then that of their merge."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pytest

from babysit.environments import locks
from babysit.environments.subjects import Subject
from babysit.pulls.models import Pull
from tests.support.recipes import logs
from tests.support.shop import diverge, parents, resolve

pytestmark = pytest.mark.usefixtures("kept_tools")


@dataclass(frozen=True)
class Kind:
    lock: str
    files: Callable  # of a project with these dependencies
    packages: tuple[str, str, str]  # the ancestor's, the branch's and the base's; none needs another
    check: str  # a command that the merge must pass


def node(manager, names):
    manifest = {"name": "shop", "packageManager": manager, "dependencies": dict.fromkeys(names, "*")}
    return {"package.json": json.dumps(manifest, indent=2) + "\n"}


def python(tool, names):
    project = f'[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = {list(names)}\n'
    return {"pyproject.toml": f"{project}\n{tool}\n"}


def rust(names):
    crate = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\n'
    dependencies = "".join(f'{name} = {{ path = "{name}" }}\n' for name in names)
    files = {"Cargo.toml": crate.format("shop") + dependencies, "src/lib.rs": ""}
    for name in names:
        files |= {f"{name}/Cargo.toml": crate.format(name), f"{name}/src/lib.rs": ""}
    return files


NODE = ("escape-html", "is-number", "is-obj")
PYTHON = ("six", "inflection", "iniconfig")
HAS_NODES = "ls node_modules/is-number node_modules/is-obj"
HAS_PYTHONS = "python -c 'import inflection, iniconfig'"
KINDS = {
    "pnpm": Kind("pnpm-lock.yaml", partial(node, "pnpm@10.18.0"), NODE, HAS_NODES),
    "yarn-1": Kind("yarn.lock", partial(node, "yarn@1.22.22"), NODE, HAS_NODES),
    "yarn-4": Kind("yarn.lock", partial(node, "yarn@4.9.2"), NODE, HAS_NODES),
    "bun": Kind("bun.lock", partial(node, "bun@1.3.0"), NODE, HAS_NODES),
    "uv": Kind("uv.lock", partial(python, "[tool.uv]\ndev-dependencies = []"), PYTHON, HAS_PYTHONS),
    "poetry": Kind("poetry.lock", partial(python, "[tool.poetry]\npackage-mode = false"), PYTHON, HAS_PYTHONS),
    "cargo": Kind("Cargo.lock", rust, ("alpha", "beta", "gamma"), "cargo check --locked"),
}


def locked(babysit, repo, kind, names):
    files = kind.files(names)
    opened = repo.open_pull(f"Lock {' '.join(names)}", files)
    babysit.watch(opened)
    pull = Pull.objects.latest("pk")
    _, text = locks.remake(Subject.of_pull(pull, pull.head), kind.lock, locks.tool_for(kind.lock))
    assert text, logs()
    return files | {kind.lock: text}


@pytest.mark.parametrize("name", KINDS)
def test_the_merged_lock_file_has_the_packages_of_both_sides(babysit, hub, repo, approver, name):
    kind = KINDS[name]
    old, ours, theirs = kind.packages
    main, branch, base = (locked(babysit, repo, kind, names) for names in ([old], [old, ours], [old, theirs]))
    pull = diverge(hub, branch, base, main | {".babysit.toml": f"verify = {json.dumps([kind.check])}\n"})
    before = [pull.head, pull.repository.head]
    babysit.watch(pull)

    manifest = locks.tool_for(kind.lock).manifest
    answer = resolve(babysit, {manifest: kind.files(kind.packages)[manifest]})
    remade, merged, *_ = answer["runs"]
    assert remade.startswith("lock file: exit 0, from "), logs()
    assert merged == f"merge: exit 0, from {kind.check}", logs()
    approver.approve(pull, everything=True)
    babysit.sync()

    assert parents(pull) == before, babysit.reasons(pull)
    assert all(package in pull.file(kind.lock) for package in kind.packages)
    assert "<<<<<<<" not in pull.file(kind.lock)
