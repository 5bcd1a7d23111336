"""What a workflow's commands install. The set-up installs it, in the stack's own way, and names what fails."""

import re

from babysit.environments import catalog
from babysit.environments.folder import Folder
from babysit.environments.values import Tool, Wishes
from babysit.environments.workflows.programs import UV_VALUED
from babysit.environments.workflows.shell import Words, from_first_operand, operands, option_values

PIP_VALUED = (
    *("-r", "--requirement", "--requirements", "-c", "--constraint", "-i", "--index-url", "--extra-index-url"),
    *("-f", "--find-links", "--group", "--extra", "--no-binary", "--only-binary", "--upgrade-strategy"),
    *("--python", "-p", "--resolution", "-C", "--config-settings", "--with", "-t", "--target"),
)
REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)(\[[\w,. -]*\])?\s*([<>=!~;].*)?")
LOCAL = re.compile(r"(\.[\w./-]*|[\w.-]+/[\w./-]*)(?:\[([\w,. -]*)\])?")
# They run or publish the project, and are no part of it.
NOT_WANTED = re.compile(
    r"(?i)pip|uv|poetry.*|pipenv|pdm|hatch|flit|tox.*|nox|virtualenv|pre-commit.*|prek|codecov|coveralls|twine|build"
)
MANAGERS = ("uv", "poetry", "pnpm", "yarn", "bun")
# Debian's packages that can be supplied.
SYSTEM_TOOLS = ("gettext", "graphviz", "redis-server", "ffmpeg", "pandoc", "jq", "cmake", "ninja", "chromium")


def of_wrapper(words: Words) -> Wishes:
    """What it takes to start a command, whatever that goes on to run."""
    wishes = Wishes(programs=words[:1] if words[0] in MANAGERS else ())
    start = next((n for n in (1, 2, 3) if " ".join(words[:n]) in ("uvx", "uv run", "uv tool run", "pipx run")), 0)
    if not start:
        return wishes
    command = from_first_operand(words[start:], UV_VALUED)
    options = words[start : len(words) - len(command)]
    fetched = () if words[:2] == ("uv", "run") else option_values(options, "--from", "--spec") or command[:1]
    packages = [spec.replace("@latest", "").replace("@", "==") for spec in fetched]
    return wishes | _selected(options) | Wishes(packages=_wanted([*packages, *option_values(options, "--with")]))


def of_install(words: Words, folder: Folder) -> Wishes:
    """Of a command that is unwrapped already."""
    verb = next((place for place, word in enumerate(words[:3]) if word in ("install", "sync", "i", "add")), 0)
    rest = words[verb + 1 :]
    if words[0] in ("npm", "pnpm", "yarn", "bun"):
        is_global = verb and {"-g", "--global"} & set(rest)
        return Wishes(programs=tuple(name for name in operands(rest) if is_global and not name.startswith("npm")))
    if not verb or words[:2] == ("uv", "python"):
        return Wishes()
    if words[0] == "poetry":
        groups = _split(option_values(rest, "--with", "--only"))
        return _selected(rest) | Wishes(groups=groups)
    if words[0] in ("pdm", "pipenv", "flit") or words[:2] == ("uv", "sync"):
        return _selected(rest)
    named = operands(rest, PIP_VALUED)
    local = [found for word in named if (found := LOCAL.fullmatch(word)) and not word.endswith((".whl", ".gz"))]
    files = option_values(rest, "-r", "--requirement", "--requirements") + [w[2:] for w in rest if re.match(r"-r.", w)]
    return _selected(rest) | Wishes(
        packages=_wanted([word for word in named if not word.endswith((".whl", ".txt"))]),
        files=tuple(folder.locate(name) for name in files if name.endswith((".txt", ".in", ".lock", ".pip"))),
        projects=tuple(folder.locate(found[1]) for found in local),
        extras=_split([found[2] or "" for found in local]),
    )


def tools(given: Words, words: Words) -> list[Tool]:
    """`words` is what `given` runs in the end."""
    asked = (
        option_values(given[: len(given) - len(words)] or given, "--python", "-p") if given[0] in ("uv", "uvx") else []
    )
    asked += operands(given[3:]) if given[:3] in (("uv", "python", "install"), ("uv", "python", "pin")) else ()
    pythons = [Tool("python", catalog.pinned("python", version)) for version in asked if re.match(r"3\.\d+", version)]
    return [*pythons[:1], *_of_system(words), *([Tool("make")] if words[0] == "make" else [])]


def _of_system(words: Words) -> list[Tool]:
    installs = {"apt", "apt-get"} & set(words[:2]) and "install" in words
    named = {catalog.ALIASES.get(word, word) for word in words}
    return [Tool(name, optional=True) for name in SYSTEM_TOOLS if installs and name in named]


def _selected(options: Words) -> Wishes:
    extras = _split(option_values(options, "--extra", "--extras", "-E"))
    groups = _split(option_values(options, "--group", "--only-group", "-G"))
    return Wishes(
        extras=("*",) if "--all-extras" in options else extras,
        groups=("*",) if "--all-groups" in options else groups,
    )


def _wanted(specs: list[str]) -> tuple[str, ...]:
    found = (REQUIREMENT.fullmatch(spec) for spec in specs if "$" not in spec)
    return tuple(each[0] for each in found if each and not NOT_WANTED.fullmatch(each[1]))


def _split(values: list[str]) -> tuple[str, ...]:
    return tuple(name for value in values for name in re.findall(r"[\w.-]+", value))
