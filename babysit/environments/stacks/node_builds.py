"""What a JavaScript project must build before its packages can be imported."""

import graphlib
import re
from collections.abc import Iterator, Sequence

from babysit.environments.folder import Folder, table
from babysit.environments.stacks.node_installs import Manager
from babysit.environments.values import BuildStep

KINDS = ("dependencies", "devDependencies", "optionalDependencies")
TEST_FILE = re.compile(r"(^|[/._-])(tests?|specs?|__tests__)([/.].*)?\.[cm]?[jt]sx?$")
GENERATES = re.compile(r"\b(build|sync|prepare|generate|codegen|tsc|compile)\b")
SAMPLED_TESTS = 15


def dependencies(folder: Folder) -> set[str]:
    manifest = folder.data("package.json")
    return {name for kind in KINDS for name in table(manifest, kind)}


def script(folder: Folder, name: str) -> str:
    return str(table(folder.data("package.json"), "scripts").get(name, ""))


def name_of(package: Folder) -> str:
    return str(package.data("package.json").get("name", ""))


def unbuilt_entries(package: Folder) -> list[str]:
    """The files that it exports and that a build makes. A committed `dist/` is as stale as the last build."""
    manifest = package.data("package.json")
    entries = [path for key in ("main", "module", "exports", "bin") for path in _paths(manifest.get(key))]
    names = package.below()

    def is_built(path: str) -> bool:
        start = path.partition("*")[0]
        return path.startswith("dist/") or not any(name.startswith(start) for name in names)

    return list(filter(is_built, (path.removeprefix("./") for path in entries if path != ".")))


def steps(project: Folder, members: Sequence[Folder], manager: Manager) -> list[BuildStep]:
    """The packages that others import, each after those that it imports."""
    named = {name_of(member): member for member in members}
    imports = {name: sorted(dependencies(member) & named.keys() - {name}) for name, member in named.items()}
    try:
        order = list(graphlib.TopologicalSorter(imports).static_order())
    except graphlib.CycleError:
        order = list(named)
    needed = _needed(name_of(project), imports) | ({name_of(project)} if _tests_its_build(project) else set())
    built = [named[name] for name in order if name in needed and unbuilt_entries(named[name])]
    found = [BuildStep(package.command(manager.run("build"))) for package in built if script(package, "build")]
    if built and not found and script(members[0], "build"):  # the root builds them all
        found = [BuildStep(members[0].command(manager.run("build")))]
    addon = [BuildStep(project.command("npx --no node-gyp rebuild"))] if project.has("binding.gyp") else []
    return [*addon, *found] if project in built else [*addon, *found, *_lifecycle(project, manager)]


def _needed(start: str, imports: dict[str, list[str]]) -> set[str]:
    """What it imports, and what those that import it do: a proof may reach it through any of them."""
    importers = {name: [other for other, names in imports.items() if name in names] for name in imports}
    is_root = start == next(iter(imports))  # it runs everyone's tests
    users = list(imports) if is_root else _reachable([start], importers)
    return set(_reachable([name for user in users for name in imports.get(user, [])], imports))


def _reachable(starts: list[str], edges: dict[str, list[str]]) -> list[str]:
    found = list(starts)
    for name in found:  # grows as it is read
        found += [each for each in edges.get(name, []) if each not in found]
    return found


def _tests_its_build(package: Folder) -> bool:
    if GENERATES.search(script(package, "pretest")) or re.search(r"\bbuild\b", script(package, "test")):
        return True
    folders = {re.escape(path.partition("/")[0]) for path in unbuilt_entries(package)}
    own = "|".join([re.escape(name_of(package) or "."), r"\.\./?", *(rf"[./]+/{folder}(/.*)?" for folder in folders)])
    importing = re.compile(rf"""(from |require\(|import\()["']({own})["']""")
    tests = [name for name in package.below() if TEST_FILE.search(name)] if folders else []
    return any(importing.search(package.text(name)) for name in tests[:SAMPLED_TESTS])


def _lifecycle(package: Folder, manager: Manager) -> list[BuildStep]:
    """What an install would generate in the project's own folder. Prisma's client goes to node_modules instead."""
    scripts = {name: script(package, name) for name in ("postinstall", "prepare")}
    generating = [name for name, text in scripts.items() if GENERATES.search(text) and "prisma" not in text]
    return [BuildStep(package.command(manager.run(name)), vital=False) for name in generating]


def _paths(entry: object) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    for each in table(entry).values():
        yield from _paths(each)
