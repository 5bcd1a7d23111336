"""Node, with npm, pnpm or Yarn."""

import re
from collections.abc import Callable, Sequence

from babysit.environments.values import GENERAL_IMAGE, Folder, Recipe, strings, table

IMAGE = GENERAL_IMAGE
SUFFIXES: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json")
MANIFESTS: tuple[str, ...] = ("package.json", *NPM_LOCKS, "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock")
SETTINGS = (".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs")
KINDS = ("dependencies", "devDependencies", "optionalDependencies")
TEST_FILE = re.compile(r"(^|[/._-])(tests?|specs?|__tests__)[/.](.*\.)?[cm]?[jt]sx?$")
RUNNERS = {"vitest": "npx vitest run", "jest": "npx jest --runTestsByPath", "mocha": "npx mocha", "ava": "npx ava"}
PNPM_FOR_LOCK = {"5": "7", "6": "8"}


def is_project(folder: Folder) -> bool:
    """A package.json that only sets the module type marks no project."""
    return bool(folder.data("package.json").keys() - {"type", "sideEffects"})


def recipe(project: Folder) -> Recipe:
    root = next((above for above in project.upwards() if above.includes(project, _workspaces(above))), project)
    globs = _workspaces(root)
    members = [root, *(each for each in root.holding("package.json") if root.includes(each, globs))]
    manager, package = _manager(root)
    has_dependencies = any(map(_dependencies, members)) or len(members) > 1
    patches = [f"{folder}/{name}" for folder in ("patches", ".yarn/patches") for name in (root / folder).below()]
    nearest_first = [project, root]
    programs = ":".join(dict.fromkeys((each / "node_modules/.bin").in_sandbox for each in nearest_first))
    manifests = [path for member in members for path in member.present(*MANIFESTS)]
    return Recipe(
        image=_image(root),
        stack=f"Node ({manager})",
        folder=root.path,
        enter=f'export PATH={programs}:"$PATH"',
        tools=f'npm install --global --prefix "$DEPS/tools" {package}' if package else "",
        setup=root.script(_installs(root, package) if has_dependencies else []),
        manifests=(*manifests, *root.present(*SETTINGS, *patches)),
        # npm runs any manager's scripts, and never tries to install first.
        verify=tuple(each.command("npm test") for each in nearest_first if _has_tests(each))[:1],
        lint=tuple(each.command("npm run lint") for each in nearest_first if _has_eslint(each))[:1],
        test_runner=_test_runner(nearest_first),
    )


def _workspaces(folder: Folder) -> list[str]:
    if packages := re.search(r"(?ms)^packages:(.*?)(?=^\w|\Z)", folder.text("pnpm-workspace.yaml")):
        listed = re.sub(r"(?m)#.*|^\s*- ", "", packages[1])
        return re.findall(r"""[^\s'",\[\]]+""", listed)
    declared = folder.data("package.json").get("workspaces")
    return strings(declared) or strings(table(declared).get("packages"))


def _dependencies(folder: Folder) -> set[str]:
    manifest = folder.data("package.json")
    return {name for kind in KINDS for name in table(manifest, kind)}


def _manager(root: Folder) -> tuple[str, str]:
    """Its name, and the package that provides it."""
    pinned = re.match(r"(npm|pnpm|yarn)@(\d+\.\d+\.\d+)", str(root.data("package.json").get("packageManager")))
    name, version = pinned.groups() if pinned else ("", "")
    if name == "pnpm" or (not name and root.has("pnpm-lock.yaml", "pnpm-workspace.yaml")):
        lock = re.match(r"lockfileVersion: '?(\d+)", root.text("pnpm-lock.yaml"))
        return "pnpm", f"pnpm@{version or PNPM_FOR_LOCK.get(lock[1] if lock else '', '10')}"
    if name == "yarn" or (not name and root.has("yarn.lock") and not root.has(*NPM_LOCKS)):
        version = version or ("4" if root.has(".yarnrc.yml") or "__metadata:" in root.text("yarn.lock") else "1")
        return "Yarn", f"yarn@{version}" if version.partition(".")[0] == "1" else f"@yarnpkg/cli-dist@{version}"
    return "npm", ""


def _installs(root: Folder, package: str) -> list[str]:
    """The project's own scripts may build it, and that may fail: none of them is allowed to fail the install."""
    match package.rpartition("@")[0]:
        case "pnpm":
            install = "pnpm install --ignore-scripts --config.engine-strict=false"
            return [f"{install} --frozen-lockfile ||", f"  {install} --no-frozen-lockfile", "pnpm rebuild -r || true"]
        case "yarn":
            install = "yarn install --ignore-scripts --ignore-engines"
            return [f"{install} --frozen-lockfile ||", f"  {install}", "npm rebuild || true"]
        case "@yarnpkg/cli-dist":
            return ["yarn install --no-immutable || yarn install --no-immutable --mode=skip-build"]
    install = "npm install --ignore-scripts"
    return [
        f"{'npm ci --ignore-scripts' if root.has(*NPM_LOCKS) else install} ||",
        f"  {install} --legacy-peer-deps ||",
        # --omit=dev alone would still resolve them.
        f"  {{ npm pkg delete devDependencies && {install} --legacy-peer-deps --omit=dev; }}",
        "npm rebuild || true",
    ]


def _script(folder: Folder, name: str) -> str:
    return str(table(folder.data("package.json"), "scripts").get(name, ""))


def _has_tests(folder: Folder) -> bool:
    script = _script(folder, "test")
    return bool(script) and "no test specified" not in script and any(map(TEST_FILE.search, folder.below()))


def _has_eslint(folder: Folder) -> bool:
    return bool(re.search(r"eslint|next lint", _script(folder, "lint")))


def _test_runner(folders: Sequence[Folder]) -> Callable[[Sequence[str]], str] | None:
    for folder in folders:
        script = _script(folder, "test")
        if "node --test" in script:
            return folder.runner("node --test")
        for name in [*re.findall(r"\w+", script), *sorted(_dependencies(folder))]:
            if name in RUNNERS:
                return folder.runner(RUNNERS[name])
    return None


def _image(root: Folder) -> str:
    pinned = re.match(r"v?(\d\d)\b", root.text(".nvmrc") or root.text(".node-version"))
    return f"node:{pinned[1]}-bookworm" if pinned and int(pinned[1]) >= 16 else IMAGE
