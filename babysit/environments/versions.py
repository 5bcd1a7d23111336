"""The versions of a tool that will do.

They are written as alternatives with "|" between. Each is a series, such as 3.12, or a range in Python's
notation, such as >=20.5,<21. No alternative at all means any version.
"""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from babysit.environments.folder import Folder
from babysit.environments.values import unique

NUMBER = re.compile(r"\d+(?:\.\d+)*")
COMPARISON = re.compile(r"([<>]=?|[=!~]=|[=^~]|)\s*v?(\d+(?:\.\d+)*)(\.[x*])*")


def allows(versions: str, version: str) -> bool:
    return any(SpecifierSet(_as_range(each)).contains(version) for each in _alternatives(versions))


def is_valid(versions: str) -> bool:
    try:
        return all(re.fullmatch(r"[\d.*<>=!~, ]*", str(SpecifierSet(_as_range(e)))) for e in _alternatives(versions))
    except InvalidSpecifier:
        return False


def common(first: str, second: str) -> str | None:
    """The versions that both allow, or None if there are none."""
    shared = [_overlap(one, other) for one in _alternatives(first) for other in _alternatives(second)]
    kept = unique(each for each in shared if each is not None)
    return "|".join(kept) if kept else None


def for_conda(versions: str) -> str:
    ranges = (_as_range(each).replace(" ", "") for each in _alternatives(versions))
    return "|".join(re.sub(r"==(?=[\d.]+\*)", "", each) or "*" for each in ranges)


def in_words(versions: str) -> str:
    return " or ".join(_alternatives(versions))


def series(text: str, parts: int) -> str:
    """The start of the first version in a text: 3.12 for "python-3.12.4" and two parts."""
    found = NUMBER.search(text)
    return ".".join(found[0].split(".")[:parts]) if found else ""


def from_range(text: str) -> str:
    """A range as Python, Poetry or npm writes it. What cannot be read allows any version."""
    alternatives = []
    for alternative in re.split(r"\|\|?", text):
        spanned = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2.999", alternative)
        bounds = [_bound(operator, number) for operator, number, _ in COMPARISON.findall(spanned)]
        alternatives.append(",".join(bounds))
    versions = "|".join(alternatives)
    return versions if all(alternatives) and is_valid(versions) else ""


def from_tool_files(folder: Folder, *names: str) -> str:
    """What asdf's or mise's file pins for a tool that goes by one of these names."""
    for above in folder.upwards():
        texts = "\n".join(map(above.text, (".tool-versions", "mise.toml", ".mise.toml")))
        if found := re.search(rf"""(?m)^(?:{"|".join(names)})[ \t=]+["']?([\w.+-]+)""", texts):
            return found[1]
    return ""


def _bound(operator: str, number: str) -> str:
    parts = number.split(".")
    match operator:
        case "^":
            return f">={number},<{int(parts[0]) + 1}"
        case "~":
            return f">={number},=={'.'.join(parts[:2])}.*"
        case "" | "=" | "==":
            return f"=={'.'.join(parts[:2])}.*"  # conda-forge does not have every patch release
        case "!=":
            return f"!={number}.*"
    return f"{operator}{number}"


def _alternatives(versions: str) -> list[str]:
    return [each.strip() for each in versions.split("|")]


def _as_range(alternative: str) -> str:
    return f"=={alternative}.*" if NUMBER.fullmatch(alternative) else alternative


def _overlap(one: str, other: str) -> str | None:
    """Two ranges can only begin or cease to agree at a version that one of them names."""
    named = NUMBER.findall(f"{one} {other}")
    samples = ["0", "9999", *named, *(f"{number}.999" for number in named)]
    in_one = {sample for sample in samples if allows(one, sample)}
    in_other = {sample for sample in samples if allows(other, sample)}
    if not in_one & in_other:
        return None
    if in_one <= in_other:
        return one
    return other if in_other <= in_one else f"{_as_range(one)},{_as_range(other)}"
