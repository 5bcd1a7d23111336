"""Supplying the tools that a sandbox lacks, from conda-forge."""

import contextlib
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from django.conf import settings

from babysit.environments import browser, catalog, services, versions
from babysit.environments.browser import Browser, NoBrowser
from babysit.environments.cache import Shelf, Slot
from babysit.environments.values import Part, Recipe, Service, Tool
from babysit.errors import Problem
from babysit.sandbox import conda
from babysit.sandbox.kit import TOOLS
from babysit.sandbox.values import Limits, Request, Sandbox, SandboxError
from babysit.text import digest

OFF = "off"
PLATFORMS = {
    "Linux x86_64": "linux-64",
    "Linux aarch64": "linux-aarch64",
    "Darwin x86_64": "osx-64",
    "Darwin arm64": "osx-arm64",
}
SYSTEM_PROBES = {"system": "uname -sm", "glibc": "getconf GNU_LIBC_VERSION", "macos": "sw_vers -productVersion"}

_probed: dict[tuple[str, str], Mapping[str, str]] = {}


class Lacking(Problem):
    def __init__(self, text: str, part: Part) -> None:
        super().__init__(text)
        self.part = part


@dataclass
class Supplies:
    """What a recipe's tools and services came to in one sandbox."""

    mounts: dict[str, Path] = field(default_factory=dict)
    enter: list[str] = field(default_factory=list)  # shell lines
    present: list[str] = field(default_factory=list)  # in words: "Python 3.12.4 (supplied)"
    notes: list[str] = field(default_factory=list)
    servers: dict[Service, Path] = field(default_factory=dict)  # each one's folder, as the sandbox sees it
    browser: Browser | None = None


def provide(recipe: Recipe, sandbox: Sandbox, in_use: contextlib.ExitStack) -> Supplies:
    """Raises Lacking. What is supplied stays on disk while `in_use` is open."""
    if not (recipe.tools or recipe.services):
        return Supplies()
    supplier = _Supplier(sandbox, _probe(sandbox, recipe), in_use)
    for service in recipe.services:
        supplier.add_service(service)
    for tool in reversed(recipe.tools):  # each goes to the front of PATH, and the first must win
        if tool.name == browser.NAME:
            supplier.add_browser(tool, recipe.image)
        else:
            supplier.add_tool(tool)
    return supplier.supplies


@dataclass
class _Supplier:
    sandbox: Sandbox
    found: Mapping[str, str]
    in_use: contextlib.ExitStack
    supplies: Supplies = field(default_factory=Supplies)

    def add_tool(self, tool: Tool) -> None:
        entry = catalog.entry(tool.name)
        own = versions.series(self.found.get(tool.name, ""), 3)
        if own and versions.allows(tool.versions, own):
            self.supplies.present.insert(0, f"{entry.title} {own}")
            return
        try:
            prefix, version = self._install(entry.packages, catalog.choices(tool))
        except Problem as problem:
            asked = f"{entry.title} {versions.in_words(tool.versions)}".strip()
            has = f"has {entry.title} {own}" if own else "has none"
            text = f"The project needs {asked}, and the sandbox {has}. {problem}"
            if not tool.optional:
                raise Lacking(text, Part.TOOLS) from problem
            self.supplies.notes.append(text)
            return
        self.supplies.enter.append(entry.enter.format(prefix=shlex.quote(str(prefix))))
        self.supplies.present.insert(0, f"{entry.title} {version} (supplied)")

    def add_browser(self, tool: Tool, image: str) -> None:
        """Whatever version there is, since conda-forge has none to choose from."""
        try:
            found = browser.provide(self.sandbox, image, self.in_use)
        except NoBrowser as problem:
            text = f"The project needs Chromium. {problem}"
            if not tool.optional:
                raise NoBrowser(text) from problem
            self.supplies.notes.append(text)
            return
        self.supplies.browser = found
        self.supplies.mounts |= found.mounts
        self.supplies.enter.append(found.enter)
        self.supplies.present.insert(0, str(found))

    def add_service(self, service: Service) -> None:
        kind = services.KINDS[service.server]
        try:
            choices = [service.version or kind.usual_version, ""]
            prefix, version = self._install((*kind.packages, *service.extensions), choices)
        except Problem as problem:
            raise Lacking(f"The project needs {kind.title}. {problem}", Part.SERVICES) from problem
        if not versions.allows(service.version, versions.series(version, 3)):
            self.supplies.notes.append(f"{kind.title} {service.version} could not be had, so {version} is used.")
        self.supplies.servers[service] = prefix
        self.supplies.present.append(f"{kind.title} {version} (supplied)")

    def _install(self, packages: Sequence[str], choices: Sequence[str]) -> tuple[Path, str]:
        """Puts its programs on PATH. Returns its folder as the sandbox sees it, and its version."""
        if settings.TOOLS == OFF:
            raise Problem("Supplying tools is turned off. Use an image that has it, or change BABYSIT_TOOLS.")
        first, *others = packages
        *preferred, last = ([f"{first} {versions.for_conda(choice)}", *others] for choice in choices)
        for specs in preferred:
            with contextlib.suppress(conda.NoMatch):
                return self._use(specs)
        return self._use(last)

    def _use(self, specs: list[str]) -> tuple[Path, str]:
        platform, system = _platform(self.found)
        isolated = self.sandbox.name != "process"
        key = digest(specs, platform, system, isolated)
        slot, name = Slot.named(Shelf.TOOLS, key), f"{specs[0].split()[0]}-{key[:8]}"
        prefix = TOOLS / name if isolated else slot.files.resolve()
        order = conda.Order(
            channel=settings.TOOLS,
            platform=platform,
            system=system,
            specs=specs,
            folder=str(slot.files),
            seen_at=str(prefix),
            index_cache=str(settings.HOME / "cache" / "conda" / "index"),
        )
        version = self.in_use.enter_context(slot.filled(partial(_download, order)))
        self.supplies.mounts[name] = slot.files
        self.supplies.enter.append(f'export PATH={shlex.quote(str(prefix / "bin"))}:"$PATH"')
        return prefix, version


def _download(order: conda.Order) -> str:
    try:
        return conda.install(order)
    except conda.NoMatch:
        raise conda.NoMatch(
            f"conda-forge has no such version for {order.platform}. "
            "Name another under Tools on the repository's page, or use an image that has it."
        ) from None
    except Problem as problem:
        raise Problem(
            f"It could not be downloaded ({problem}). Check the network, or set BABYSIT_TOOLS to a mirror."
        ) from problem


def _platform(found: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    platform = PLATFORMS.get(found.get("system", ""))
    if platform and "macos" in found:
        return platform, {"__unix": "0", "__osx": versions.series(found["macos"], 2)}
    if platform and "glibc" in found:
        return platform, {"__unix": "0", "__linux": "5", "__glibc": versions.series(found["glibc"], 2)}
    raise Problem("Supplied tools need glibc on x86-64 or Arm, which Alpine lacks. Use an image that has it.")


def _probe(sandbox: Sandbox, recipe: Recipe) -> Mapping[str, str]:
    """The first line that each probe printed, for those that succeeded."""
    names = [tool.name for tool in recipe.tools if tool.name != browser.NAME]
    probes = SYSTEM_PROBES | {name: catalog.entry(name).probe for name in names}
    script = "\n".join(
        f"said=$({{ {probe}; }} 2>&1 </dev/null) && printf '%s=%s\\n' {shlex.quote(name)} \"$said\" | head -n 1"
        for name, probe in probes.items()
    )
    key = (sandbox.identity(recipe.image), script)
    if key not in _probed:
        result = sandbox.run(Request(command=script, archives=(), image=recipe.image, limits=Limits(seconds=60)))
        if result.stopped:
            raise SandboxError(f"Asking the sandbox for its tools reached the limit on {result.stopped}. Try again.")
        _probed[key] = dict(line.split("=", 1) for line in result.output.splitlines() if "=" in line)
    return _probed[key]
