"""Sorts a command's output into the lines of each package of a monorepo."""

import re
from collections import defaultdict

from babysit import text

LONGEST_LINE = 2000
GAP = re.compile(r"\[(?:\.\.\.|…) [\d,]+ [a-z ]+ dropped (?:\.\.\.|…)\]")

# pnpm and Bun put "package script: " before each line, turbo "package:script: ".
PREFIXED = re.compile(r"(?P<label>(?P<package>[\w@./-]{1,200})[ :](?P<script>[\w:.-]{1,60})):(?: |$)(?P<rest>.*)")
USUAL_SCRIPT = re.compile(r"(?:test|lint|check|typecheck)(?:[:-].*)?")
# Much else looks like a prefix, so another script has to be announced by its tool.
ANNOUNCEMENT = re.compile(
    r"(?P<label>[\w@./-]{1,200}[ :][\w:.-]{1,60})(?:\$ |: cache (?:miss|hit|bypass)|: Exited with code \d)"
)


def split(output: str) -> dict[str, list[list[str]]]:
    """Each package's lines ("" for those of none), in stretches from which nothing was dropped."""
    stretches = _stretches(output)
    announced = {match["label"] for lines in stretches for line in lines if (match := ANNOUNCEMENT.match(line))}
    streams = defaultdict(list)
    for lines in stretches:
        for package, own in _by_package(lines, announced).items():
            streams[package].append(own)
    return streams


def _stretches(output: str) -> list[list[str]]:
    stretches: list[list[str]] = [[]]
    after_gap = False
    for line in text.lines(text.plain(text.storable(output))):
        is_gap = GAP.fullmatch(line) is not None
        if is_gap:
            del stretches[-1][-1:]  # the lines on both sides of a gap are cut short
            stretches.append([])
        elif not after_gap:
            shown = line.rstrip().rpartition("\r")[2]
            stretches[-1].append(shown[:LONGEST_LINE])
        after_gap = is_gap
    return stretches


def _by_package(lines: list[str], announced: set[str]) -> dict[str, list[str]]:
    packages: dict[str, str] = {}
    scripts = defaultdict(list)  # apart, because the lines of two scripts may alternate
    for line in lines:
        match = PREFIXED.match(line)
        if match and (match["label"] in announced or USUAL_SCRIPT.fullmatch(match["script"])):
            packages[match["label"]] = match["package"]
            scripts[match["label"]].append(match["rest"])
        else:
            scripts[""].append(line)
    streams: dict[str, list[str]] = defaultdict(list)
    for label, own in scripts.items():
        streams[packages.get(label, "")] += own
    return streams
