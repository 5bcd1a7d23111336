"""JavaScript and TypeScript, with npm, pnpm, Yarn or Bun."""

import contextlib
import re
from collections.abc import Callable, Sequence

from babysit.environments import catalog, versions
from babysit.environments.folder import Folder, strings, table
from babysit.environments.stacks import node_builds, node_installs
from babysit.environments.stacks.node_builds import TEST_FILE, dependencies, script
from babysit.environments.stacks.node_installs import LOCKS, TITLES, Manager
from babysit.environments.values import GENERAL_IMAGE, Language, Recipe, Tool, Wishes, unique
from babysit.environments.workflows import documents
from babysit.errors import Problem

LANGUAGE = Language.NODE
IMAGE = GENERAL_IMAGE
SUFFIXES: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
MANIFESTS: tuple[str, ...] = ("package.json", *(name for names in LOCKS.values() for name in names))
SETTINGS = (".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml")
RUNNERS = {"vitest": "vitest run", "jest": "jest --runTestsByPath", "mocha": "mocha", "ava": "ava"}
TYPE_CHECKS = ("typecheck", "type-check", "check-types", "check:types", "types", "lint:types", "test:types")
LAUNCHERS = {"puppeteer", "karma-chrome-launcher"}  # they start the browser that a variable names
NEEDS_BROWSER = re.compile(r"playwright test|cypress|karma")


def is_project(folder: Folder) -> bool:
    """A package.json that only says how its folder's modules are loaded marks no project."""
    return bool(folder.data("package.json").keys() & {"name", "scripts", "workspaces", *node_builds.KINDS})


def recipe(project: Folder, wishes: Wishes) -> Recipe:
    root = next((above for above in project.upwards() if above.includes(project, _workspaces(above))), project)
    globs = _workspaces(root)
    members = [root, *(each for each in root.holding("package.json") if root.includes(each, globs))]
    manager = Manager.of(root, wishes)
    bootstrap = node_installs.bootstrap(manager, wishes)
    installs = any(map(dependencies, members)) or len(members) > 1 or bool(bootstrap)
    patches = [f"{folder}/{name}" for folder in ("patches", ".yarn/patches") for name in (root / folder).below()]
    schemas = [name for name in root.below() if name.endswith(".prisma")]  # an install generates a client from them
    nearest_first = [project] if project == root else [project, root]
    programs = ":".join((each / "node_modules/.bin").in_sandbox for each in nearest_first)
    manifests = [path for member in members for path in member.present(*MANIFESTS)]
    tests = [each.command(manager.run("test")) for each in nearest_first if _has_tests(each)][:1]
    if not tests and manager.name == "bun" and any("bun:test" in project.text(n) for n in _test_files(project)[:3]):
        tests = [project.command("bun test")]
    type_checks = [project.command(manager.run(name)) for name in TYPE_CHECKS if script(project, name)][:1]
    return Recipe(
        image=IMAGE,
        language=LANGUAGE,
        stack="Bun" if manager.name == "bun" else f"Node ({TITLES[manager.name]})",
        folder=root.path,
        tools=(
            _node(project, root, manager),
            *([Tool("bun")] if manager.name == "bun" or "bun" in wishes.programs else []),
            *([Tool("chromium", optional=True)] if LAUNCHERS & set(dependencies(project)) else []),
        ),
        enter=f'export PATH={programs}:"$PATH"',
        bootstrap=bootstrap,
        setup=root.script(node_installs.lines(root, manager) if installs else []),
        build=tuple(node_builds.steps(project, members, manager)),
        unbuilt=any(map(node_builds.unbuilt_entries, members)),
        manifests=(*manifests, *root.present(*SETTINGS, *patches, *schemas)),
        verify=unique([*tests, *type_checks]),
        lint=tuple(each.command(manager.run("lint")) for each in nearest_first if _has_eslint(each))[:1],
        test_runner=_test_runner(nearest_first, manager),
    )


def _workspaces(folder: Folder) -> list[str]:
    with contextlib.suppress(Problem):
        if packages := strings(documents.load(folder, "pnpm-workspace.yaml").get("packages")):
            return packages
    declared = folder.data("package.json").get("workspaces")
    return strings(declared) or strings(table(declared).get("packages"))


def _test_files(folder: Folder) -> list[str]:
    return list(filter(TEST_FILE.search, folder.below()))


def _has_tests(folder: Folder) -> bool:
    text = script(folder, "test")
    return bool(text and _test_files(folder)) and "no test specified" not in text and not NEEDS_BROWSER.search(text)


def _has_eslint(folder: Folder) -> bool:
    return bool(re.search(r"eslint|next lint", script(folder, "lint")))


def _test_runner(folders: Sequence[Folder], manager: Manager) -> Callable[[Sequence[str]], str] | None:
    starter = "npx " if manager.name == "npm" else ""  # npx refuses a project that asks for another manager
    for folder in folders:
        text = script(folder, "test")
        if built_in := re.search(r"node --test|bun test", text):
            return folder.runner(built_in[0])
        for name in [*re.findall(r"\w+", text), *sorted(dependencies(folder))]:
            if name in RUNNERS:
                return folder.runner(starter + RUNNERS[name])
    return folders[0].runner("bun test") if manager.name == "bun" else None


def _node(project: Folder, root: Folder, manager: Manager) -> Tool:
    manifest, runtime = root.data("package.json"), node_installs.dev_engine(root, "runtime")
    supported = versions.from_range(str(table(manifest, "engines").get("node", "")))
    developed_on = versions.from_range(str(runtime.get("version", ""))) if runtime.get("name") == "node" else ""
    for needed in (developed_on, manager.node):
        supported = versions.common(supported, needed) or needed or supported
    volta = str(table(manifest, "volta").get("node", ""))
    pin = project.pinned(".nvmrc", ".node-version") or versions.from_tool_files(project, "node", "nodejs") or volta
    return Tool("node", versions.common(catalog.pinned("node", pin), supported) or supported, supported=supported)
