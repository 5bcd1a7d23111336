"""Conflict markers in a text, in the style that also shows the common ancestor."""

import re
from collections import Counter
from dataclasses import dataclass

# Git labels the sides with commits. These stay the same when a branch moves, so a resolution still applies then.
BRANCH = "this branch"
ANCESTOR = "common ancestor"
BASE = "base branch"
MARKER = re.compile(r"(?m)^(?:(?:<{7,}|\|{7,}|>{7,})(?: [^\r\n]*)?|={7})(?=\r?$)")


@dataclass(frozen=True)
class Hunk:
    line: int  # of its first marker
    branch: str
    ancestor: str
    base: str


def relabelled(text: str, head: str, base: str) -> str:
    """For what git wrote when it merged these two commits."""

    def relabel(found: re.Match[str]) -> str:
        end = "\r\n" if found[0].endswith("\r\n") else "\n"
        return (
            f"<<<<<<< {BRANCH}{end}{found['branch']}||||||| {ANCESTOR}{end}{found['ancestor']}"
            f"======={end}{found['base']}>>>>>>> {BASE}{end}"
        )

    return _hunk_between(head, base).sub(relabel, text)


def hunks(text: str) -> list[Hunk]:
    return [
        Hunk(text.count("\n", 0, found.start()) + 1, found["branch"], found["ancestor"], found["base"])
        for found in _hunk_between(BRANCH, BASE).finditer(text)
    ]


def left_in(resolved: str, conflicted: str) -> list[str]:
    """The markers that neither side has as its own text, as the rule under a heading can be."""
    both_sides = _hunk_between(BRANCH, BASE).sub(r"\g<branch>\g<base>", conflicted)
    return list(Counter(MARKER.findall(resolved)) - Counter(MARKER.findall(both_sides)))


def changes_only_hunks(resolved: str, conflicted: str) -> bool:
    """Whether all that git merged by itself is still there, in its order."""
    first, *others = _hunk_between(BRANCH, BASE).split(conflicted)[::4]
    if not others:
        return resolved == conflicted
    *between, last = others
    if not resolved.startswith(first):
        return False
    rest = resolved.removeprefix(first)
    for merged in filter(None, between):
        _, found, rest = rest.partition(merged)
        if not found:
            return False
    return rest.endswith(last)


def _hunk_between(ours: str, theirs: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?ms)^<{{7}} {ours}[^\n]*\n(?P<branch>.*?)^\|{{7}} [^\n]*\n(?P<ancestor>.*?)"
        rf"^={{7}}\r?\n(?P<base>.*?)^>{{7}} {theirs}[^\n]*\n"
    )
