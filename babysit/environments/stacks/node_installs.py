"""The set-up of a JavaScript project. Whatever it has to go without, it reports."""

import re
import shlex
from dataclasses import dataclass

from babysit.environments import versions
from babysit.environments.folder import Folder, table
from babysit.environments.values import Wishes

LOCKS = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    "yarn": ("yarn.lock",),
}
TITLES = {"npm": "npm", "pnpm": "pnpm", "yarn": "Yarn", "bun": "Bun"}
PNPM_FOR_LOCK = {"5": "7", "6": "8"}
NODE_FOR_PNPM = ((11, ">=22.13"), (9, ">=18.12"))  # from this major version on
PACKAGE = re.compile(r"(@[\w.-]+/)?\w[\w.-]*(@[\w.^~-]+)?")
WITHOUT_SCRIPTS = "report 'An install script failed, so a package may lack its binary'"
WITHOUT_LOCK = "report 'The lock file could not be followed, so the versions may differ from it'"


@dataclass(frozen=True)
class Manager:
    name: str
    version: str = ""

    @classmethod
    def of(cls, root: Folder, wishes: Wishes) -> "Manager":
        wished = dict(program.partition("@")[::2] for program in sorted(wishes.programs, key=len))
        name, version = _declared(root)
        locked = [name for name, files in LOCKS.items() if root.has(*files)]
        used = [each for each in locked or LOCKS if each in wished]
        name = name or next(iter(used + locked), "npm")
        return cls(name, version or versions.series(wished.get(name, ""), 3) or _usual_version(name, root))

    @property
    def major(self) -> int:
        return int(versions.series(self.version, 1) or 0)

    @property
    def is_modern_yarn(self) -> bool:
        return self.name == "yarn" and self.major > 1

    @property
    def node(self) -> str:
        """The versions of Node that it runs on."""
        return next((needs for major, needs in NODE_FOR_PNPM if self.name == "pnpm" and self.major >= major), "")

    def run(self, script: str) -> str:
        is_short = script == "test" and self.name != "bun"  # `bun test` is Bun's own runner
        return f"{self.name} test" if is_short else f"{self.name} run {shlex.quote(script)}"


def bootstrap(manager: Manager, wishes: Wishes) -> str:
    packages = {program.partition("@")[0] or program: program for program in wishes.programs}
    packages[manager.name] = f"{'@yarnpkg/cli-dist' if manager.is_modern_yarn else manager.name}@{manager.version}"
    not_from_npm = ("npm", "bun", "corepack", "uv", "poetry")
    wanted = [spec for name, spec in packages.items() if name not in not_from_npm and PACKAGE.fullmatch(spec)]
    # From another folder, or npm would obey the project's `devEngines`.
    return f'(cd "$DEPS" && npm install --global --prefix "$DEPS/tools" {shlex.join(wanted)})' if wanted else ""


def lines(root: Folder, manager: Manager) -> list[str]:
    """The project's own scripts may build it, and that may fail: none of them is allowed to fail the install."""
    is_locked = root.has(*(name for name in LOCKS[manager.name] if name != "pnpm-workspace.yaml"))

    def installing(locked: str, unlocked: str) -> str:
        return f"{locked} || {{ {WITHOUT_LOCK}; {unlocked}; }}" if is_locked else unlocked

    if manager.is_modern_yarn:
        return [
            f"yarn install --no-immutable || {{ {WITHOUT_SCRIPTS}; yarn install --no-immutable --mode=skip-build; }}"
        ]
    match manager.name:
        case "pnpm":
            install = "pnpm install --ignore-scripts --config.engine-strict=false"
            first = installing(f"{install} --frozen-lockfile", f"{install} --no-frozen-lockfile")
            return [first, f"pnpm rebuild -r || {WITHOUT_SCRIPTS}"]
        case "yarn":
            install = "yarn install --ignore-scripts --ignore-engines"
            return [installing(f"{install} --frozen-lockfile", install), f"npm rebuild --force || {WITHOUT_SCRIPTS}"]
        case "bun":
            return [f"bun install || {{ {WITHOUT_SCRIPTS}; bun install --ignore-scripts; }}"]
    install = "npm install --ignore-scripts"
    return [
        f"{'npm ci --ignore-scripts' if is_locked else install} ||",
        f"  {install} --legacy-peer-deps || {{",
        "  report 'The development dependencies were left out'",
        # --omit=dev alone would still resolve them.
        f"  npm pkg delete devDependencies && {install} --legacy-peer-deps --omit=dev",
        "}",
        f"npm rebuild || {WITHOUT_SCRIPTS}",
    ]


def dev_engine(root: Folder, kind: str) -> dict[str, object]:
    """The first that `devEngines` names."""
    given = table(root.data("package.json"), "devEngines").get(kind)
    return table(given[0] if isinstance(given, list) and given else given)


def _declared(root: Folder) -> tuple[str, str]:
    pinned = re.match(r"(npm|pnpm|yarn|bun)@[\^~]?(\d[\d.]*)", str(root.data("package.json").get("packageManager")))
    if pinned:
        return pinned[1], pinned[2]
    engine = dev_engine(root, "packageManager")
    name, version = str(engine.get("name")), str(engine.get("version", ""))
    return (name, versions.series(version, 3 if version[:1].isdigit() else 1)) if name in LOCKS else ("", "")


def _usual_version(name: str, root: Folder) -> str:
    if name == "pnpm":
        lock = re.match(r"lockfileVersion: '?(\d+)", root.text("pnpm-lock.yaml"))
        return PNPM_FOR_LOCK.get(lock[1] if lock else "", "10")
    if name == "yarn":
        return "4" if root.has(".yarnrc.yml") or "__metadata:" in root.text("yarn.lock") else "1"
    return ""
