"""The tools that Babysit knows by name. Any other name is taken for a conda-forge package and its program."""

import re
import shlex
from dataclasses import dataclass

from babysit.environments import versions
from babysit.environments.values import Tool


@dataclass(frozen=True, kw_only=True)
class Offering:
    title: str
    packages: tuple[str, ...]  # the version applies to the first
    probe: str  # a command that prints its version, and fails if it is not there
    favourites: tuple[str, ...] = ()  # where several versions will do, those that most packages support
    image: str = ""  # the Docker image for one of the favourites
    enter: str = ""  # shell lines for a supplied one, whose folder is {prefix}


ENTRIES = {
    "python": Offering(
        title="Python",
        packages=("python", "pip"),
        probe="python3 --version",
        favourites=("3.12", "3.13", "3.11", "3.14", "3.10", "3.9", "3.8"),
        image="python:{}-bookworm",
    ),
    "node": Offering(
        title="Node",
        packages=("nodejs",),
        probe="command -v npm >/dev/null && node --version",
        favourites=("22", "24", "20", "26", "18", "16"),
        image="node:{}-bookworm",
        enter="export npm_config_nodedir={prefix}",  # or node-gyp would download the headers
    ),
    "bun": Offering(title="Bun", packages=("bun",), probe="bun --version"),
    "go": Offering(
        title="Go",
        packages=("go-nocgo",),
        probe="go version",
        enter="unset GOROOT; ! command -v gcc >/dev/null || export CC=gcc CXX=g++ CGO_ENABLED=1",
    ),
    "java": Offering(
        title="JDK",
        packages=("openjdk",),
        probe="javac -version 2>&1 | sed 's/ 1\\.\\([0-9]\\)/ \\1/' | grep '^javac [0-9]'",
        favourites=("21", "17", "25"),
        enter="export JAVA_HOME={prefix}/lib/jvm",
    ),
    # The official image has no Clippy, and Clippy works only with the compiler that it was built with.
    "rust": Offering(title="Rust with Clippy", packages=("rust",), probe="cargo clippy -V >/dev/null && rustc -V"),
    "gettext": Offering(title="gettext", packages=("gettext",), probe="msgfmt --version"),
    "graphviz": Offering(title="Graphviz", packages=("graphviz",), probe="dot -V"),
    "maven": Offering(title="Maven", packages=("maven",), probe="mvn --version"),
    "redis-server": Offering(title="Redis", packages=("redis-server",), probe="redis-server --version"),
}
ALIASES = {
    "nodejs": "node",
    "python3": "python",
    "golang": "go",
    "jdk": "java",
    "openjdk": "java",
    "chrome": "chromium",
    "chromium-browser": "chromium",
    "ninja-build": "ninja",
}
LANGUAGES = ("python", "node", "bun", "go", "java", "rust")
NAME = re.compile(r"[a-z0-9][a-z0-9_.+-]{0,60}")


def entry(name: str) -> Offering:
    program = shlex.quote(name)
    probe = f"command -v {program} >/dev/null && {{ {program} --version || echo 0; }}"
    return ENTRIES.get(name) or Offering(title=name, packages=(name,), probe=probe)


def choices(tool: Tool) -> list[str]:
    """The versions to ask the channel for, best first."""
    favoured = (versions.common(each, tool.versions) for each in entry(tool.name).favourites)
    return [*filter(None, favoured), tool.versions]


def image(tool: Tool) -> str:
    """An image that has it, or "" where none is known."""
    known = entry(tool.name)
    return "".join(known.image.format(favourite) for favourite in known.favourites[rank(tool) :][:1])


def rank(tool: Tool) -> int:
    """How good a choice its versions are; the lower the better."""
    favourites = entry(tool.name).favourites
    fitting = (place for place, each in enumerate(favourites) if versions.common(each, tool.versions))
    return next(fitting, len(favourites))


def pinned(name: str, text: str) -> str:
    """The versions that a pin such as "20.18.1" or "3.x" stands for. A patch release is never insisted on."""
    text = text.strip().lower()
    if name == "node" and text.startswith(("lts", "latest", "node", "current")):
        codenames = {"lts/hydrogen": "18", "lts/iron": "20", "lts/jod": "22", "lts/krypton": "24", "lts/-1": ">=20"}
        return codenames.get(text, ">=22")
    if name != "bun" and text.startswith((">", "<", "^", "~")):
        return versions.from_range(text)
    major, minor = versions.series(text, 1), versions.series(text, 2)
    if name == "node" and minor != major:
        return f">={minor},<{int(major) + 1}"
    if name == "java":
        return versions.series(text.removeprefix("1."), 1)
    if name in ("node", "bun"):
        return major
    return minor if minor != major else ""
