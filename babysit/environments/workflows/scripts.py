"""Looking inside a command that only names others: a package's script, a make target, a shell script, tox."""

import fnmatch
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from babysit.environments.folder import Folder, table
from babysit.environments.values import Language
from babysit.environments.workflows import programs, tox
from babysit.environments.workflows.shell import Words, from_first_operand, operands, option_values

MANAGERS = ("npm", "pnpm", "yarn", "bun")
SOME_PACKAGES = ("--filter", "-F", "--workspace", "-w", "--scope", "--from", "--exclude")
ORCHESTRATORS = ("turbo", "nx", "lerna", "wireit")
MAKE_VARIABLE = re.compile(r"(?<!\$)\$[({](\w+)[)}]")


@dataclass(frozen=True, kw_only=True)
class Inside:
    name: str  # of the script or the target
    folder: Folder
    scripts: tuple[str, ...] = ()  # each runs in a shell of its own; none if they cannot be told
    language: Language = Language.UNKNOWN
    only_inlined: bool = False  # the command itself cannot be run


def inside(words: Words, folder: Folder, env: Mapping[str, str], python: str) -> Inside | None:
    """Of a command that is unwrapped already."""
    if moved := programs.elsewhere(words):
        folder, words = folder / moved[0], moved[1]
    program = words[0]
    if program in MANAGERS:
        return _package_script(words, folder)
    if program in ORCHESTRATORS:
        tasks = option_values(words, "-t", "--target", "--targets") or [w for w in operands(words[1:]) if w != "run"]
        return Inside(name="test" if "test" in tasks else "".join(tasks[:1]), folder=folder, language=Language.NODE)
    if program in ("run-s", "run-p", "npm-run-all"):
        names = [name for glob in operands(words[1:]) for name in fnmatch.filter(_scripts(folder), glob)]
        return Inside(name="", folder=folder, scripts=tuple(f"npm run {shlex.quote(name)}" for name in names))
    if program == "make":
        return _make_targets(words, folder)
    if program.partition("@")[0] == "tox":
        found = tuple(tox.scripts(words, folder, env, python))
        return Inside(name="", folder=folder, scripts=found, language=Language.PYTHON, only_inlined=True)
    file = "".join(operands(words[1:])[:1]) if program in ("bash", "sh") else program
    text = folder.text(file) if "/" in file or file != program else ""
    is_shell = file.endswith(".sh") or re.match(r"#!.*\b(ba)?sh\b", text)
    return Inside(name="", folder=folder, scripts=(text,)) if text and is_shell else None


def _scripts(folder: Folder) -> dict[str, str]:
    return {name: str(text) for name, text in table(folder.data("package.json"), "scripts").items()}


def _package_script(words: Words, folder: Folder) -> Inside | None:
    valued = tuple(option for option in SOME_PACKAGES if (words[0], option) != ("pnpm", "-w"))
    rest = from_first_operand(words[1:], valued)
    in_members = bool({"-r", "--recursive", "--workspaces", "-ws"} & set(words) or option_values(words, *SOME_PACKAGES))
    if rest[:1] in (("workspace",), ("workspaces",)):
        rest, in_members = from_first_operand(rest[2:], valued), True
    if rest[:1] in (("run",), ("run-script",)):
        rest = from_first_operand(rest[1:], valued)
    if not rest:
        return None
    name, scripts = "test" if rest[0] == "t" else rest[0], _scripts(folder)
    if in_members:
        return Inside(name=name, folder=folder, language=Language.NODE)
    if name not in scripts:  # then the manager runs the program of that name
        return Inside(name="", folder=folder, scripts=(shlex.join(rest),), language=Language.NODE)
    own = f"{scripts[name]} {shlex.join(word for word in rest[1:] if word != '--')}".strip()
    found = (scripts.get(f"pre{name}", ""), own, scripts.get(f"post{name}", ""))
    return Inside(name=name, folder=folder, scripts=tuple(filter(None, found)), language=Language.NODE)


def _make_targets(words: Words, folder: Folder) -> Inside:
    text = re.sub(r"\\\r?\n\s*", " ", folder.text("Makefile") or folder.text("makefile") or folder.text("GNUmakefile"))
    given = operands(words[1:], ("-j", "-f"))
    variables = {"MAKE": "make", "CURDIR": "."} | dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*([^#\r\n]*)", text))
    variables |= dict(word.split("=", 1) for word in given if "=" in word)
    rules: dict[str, tuple[list[str], list[str]]] = {}
    for targets, needs, body in re.findall(r"(?m)^([\w.%/][^:=\n#]*):(?!=)([^\n#]*).*((?:\n(?:\t.*|#.*|\r?$))*)", text):
        lines = [line.strip().lstrip("@+") for line in body.splitlines() if line.startswith("\t")]
        for target in targets.split():
            before = rules.get(target, ([], []))
            rules[target] = ([*before[0], *needs.split()], lines or before[1])
    targets = [word for word in given if "=" not in word] or [name for name in rules if name[0] != "."][:1]
    seen: set[str] = set()

    def commands(target: str) -> list[str]:
        if target in seen or len(seen) > 100:
            return []
        seen.add(target)
        needs, lines = rules.get(target, ([], []))
        return [*(line for need in needs for line in commands(need)), *lines]

    lines = [_expanded(line, variables) for target in targets for line in commands(target) if line[:1] != "-"]
    return Inside(name="".join(targets[-1:]), folder=folder, scripts=tuple(lines))


def _expanded(line: str, variables: Mapping[str, str]) -> str:
    for _ in range(4):  # one variable may name another
        line = MAKE_VARIABLE.sub(lambda found: variables.get(found[1], "").strip(), line)[:10_000]
    return line.replace("$$", "$")
