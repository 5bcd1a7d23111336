"""A tox command, as the shell script that it stands for. tox itself would install, which a run cannot."""

import configparser
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from babysit.environments.folder import Folder, strings, table
from babysit.environments.workflows.shell import Words, option_values

SUBSTITUTION = re.compile(r"(?<!\$)\{([^{}]*)\}")
CONDITION = re.compile(r"([\w.!{}-]+(?:,\s*[\w.!{}-]+)*):\s+(.*)")
SCRATCH = ("envtmpdir", "tempdir", "toxworkdir", "workdir", "envdir", "envlogdir", "distdir")
MOST_ENVIRONMENTS = 200


def scripts(words: Words, folder: Folder, env: Mapping[str, str], python: str) -> list[str]:
    """One for each environment that it runs."""
    sections = _sections(folder)
    own, posargs = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, ())
    if not sections or {"--notest", "-l", "list", "config"} & set(own):
        return []
    attached = [word[2:] for word in own if re.match(r"-e\w", word)]
    named = ",".join(option_values(own, "-e") + attached) or env.get("TOXENV", "")
    interpreter = f"py{python.replace('.', '')}"
    names = _expanded(named) if named and "$" not in named else [_usual(sections, interpreter)]
    return [_Environment(sections, name, interpreter, folder, posargs).script() for name in names]


@dataclass(frozen=True)
class _Environment:
    sections: Mapping[str, Mapping[str, str]]
    name: str
    interpreter: str
    folder: Folder
    posargs: Words

    def script(self) -> str:
        installs = [
            *(word for line in self.lines("deps") for word in _requirement(line)),
            *(f".[{line}]" for line in self.lines("extras")),
            *(f"--group={line}" for line in self.lines("dependencygroups")),
        ]
        variables = [map(str.strip, line.split("=", 1)) for line in self.lines("setenv") if re.match(r"\w+\s*=", line)]
        commands = [line for line in self.lines("commandspre") + self.lines("commands") if not line.startswith("-")]
        return "\n".join(
            [
                f"pip install {shlex.join(installs)}",
                *(f'export {name}="{value}"' for name, value in variables if '"' not in value),
                *(f"cd {line}" for line in self.lines("changedir")),
                *commands,
            ]
        )

    def lines(self, key: str, section: str = "", depth: int = 8) -> list[str]:
        own = [name for name in self.sections if self.name in _expanded(name.removeprefix("testenv:"))]
        places = [section] if section else [*own, "testenv"]
        text = next((self.sections[each][key] for each in places if key in self.sections.get(each, {})), "")
        kept = filter(None, map(self._if_it_applies, re.sub(r" *\\\n\s*", " ", text).splitlines()))
        filled = (line.strip() for each in kept for line in self._filled(each, depth).splitlines())
        return [line for line in filled if line and not SUBSTITUTION.search(line)]

    def _if_it_applies(self, line: str) -> str:
        if not (found := CONDITION.fullmatch(line.strip())):
            return line
        factors = {*self.name.split("-"), *([self.interpreter] if self.name == "py" else [])}
        applies = any(
            all((factor.lstrip("!") in factors) != factor.startswith("!") for factor in alternative.split("-"))
            for alternative in _expanded(found[1])
        )
        return found[2] if applies else ""

    def _filled(self, line: str, depth: int) -> str:
        for _ in range(3):  # they nest: {posargs:{toxinidir}/tests}
            line = SUBSTITUTION.sub(lambda found: self._value(found, depth), line)
        return line

    def _value(self, found: re.Match[str], depth: int) -> str:
        name, _, default = found[1].partition(":")
        if reference := re.fullmatch(r"\[(.+)\](\w+)", found[1]):
            return "\n".join(self.lines(_key(reference[2]), reference[1], depth - 1)) if depth else ""
        values = {
            "posargs": shlex.join(self.posargs) or default,
            "env": default.partition(":")[2],
            "tty": default.partition(":")[2],
            "envpython": "python",
            "envname": self.name,
            "envbindir": "$VIRTUAL_ENV/bin",
            "/": "/",
            **dict.fromkeys(("toxinidir", "toxroot"), f"$WORK/{self.folder.path}".rstrip("/")),
            **dict.fromkeys(SCRATCH, "/tmp"),
        }
        return ":" if found[1] == ":" else values.get(_key(name), found[0])


def _sections(folder: Folder) -> dict[str, dict[str, str]]:
    pyproject = table(folder.data("pyproject.toml"), "tool", "tox")
    legacy = folder.text("setup.cfg") if "[tox:tox]" in folder.text("setup.cfg") else pyproject.get("legacy_tox_ini")
    if not (text := folder.text("tox.ini") or legacy):
        return _from_toml(folder.data("tox.toml") or pyproject)
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#", strict=False)
    try:
        parser.read_string(str(text))
    except configparser.Error:
        return {}
    return {name: {_key(key): value for key, value in parser[name].items()} for name in parser.sections()}


def _from_toml(document: dict[str, Any]) -> dict[str, dict[str, str]]:
    tables = {f"testenv:{name}": table(each) for name, each in table(document, "env").items()}
    tables |= {"testenv": table(document, "env_run_base"), "tox": {"envlist": document.get("env_list")}}
    sections = {name: {_key(key): _as_ini(value) for key, value in each.items()} for name, each in tables.items()}
    return sections if document else {}


def _as_ini(value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}={each}" for name, each in value.items() if isinstance(each, str))
    if not isinstance(value, list):
        return value if isinstance(value, str) else ""
    return "\n".join(
        _as_command(each) if isinstance(each, list) else str(each) for each in value if type(each) is not dict
    )


def _as_command(words: list[object]) -> str:
    def spelled(word: object) -> str:
        if isinstance(word, str):
            return word if "{" in word else shlex.quote(word)
        is_posargs = table(word).get("replace") == "posargs"
        return f"{{posargs:{' '.join(strings(table(word).get('default')))}}}" if is_posargs else ""

    return " ".join(map(spelled, words))


def _usual(sections: Mapping[str, Mapping[str, str]], interpreter: str) -> str:
    """With none named: the last one listed for this Python, which has the newest dependencies."""
    listed = _expanded((sections.get("tox") or sections.get("tox:tox") or {}).get("envlist", ""))
    numbered = [name for name in listed if re.match(r"(py)?\d", name)]
    fitting = [name for name in numbered if name.split("-")[0].replace(".", "").lstrip("py") == interpreter[2:]]
    return (fitting or numbered or ["py"])[-1]


def _expanded(listing: str) -> list[str]:
    """py{311,312}-a, lint is three names."""
    pending, names = re.findall(r"(?:[^\s,{}]|\{[^{}]*\})+", listing), list[str]()
    while pending and len(names) + len(pending) < MOST_ENVIRONMENTS:
        name = pending.pop(0)
        if braces := SUBSTITUTION.search(name):
            pending[:0] = [name.replace(braces[0], choice, 1) for choice in _choices(braces[1])]
        else:
            names.append(name)
    return names


def _choices(text: str) -> list[str]:
    span = re.fullmatch(r"(\d{1,3})-(\d{1,3})", text)
    return [str(n) for n in range(int(span[1]), int(span[2]) + 1)] if span else [e.strip() for e in text.split(",")]


def _requirement(line: str) -> list[str]:
    option = re.match(r"(-[rce])\s*(.+)", line)
    return list(option.groups()) if option else [line]


def _key(name: str) -> str:
    return name.replace("_", "")  # tox 4 spells them with underscores, and takes both
