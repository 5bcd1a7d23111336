"""The errors of linters, formatters and type checkers, without their positions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from babysit.environments.results import compiled, python
from babysit.environments.results.scoresheet import matches

LONGEST_PATH = 300
PATH = rf"(?P<path>[^\s:][^:]{{0,{LONGEST_PATH}}})"
PYTHON = rf"(?P<path>[^\s:]{{1,{LONGEST_PATH}}}\.(?:pyi?|ipynb))"
RUFF_MESSAGE = r"[A-Z]+\d+ .+|(?:[a-z]+(?:-[a-z]+)+|unformatted): .+"

ON_ONE_LINE = [
    re.compile(pattern)
    for pattern in (
        rf"{PYTHON}(?::\d+){{0,4}}: error: (?P<message>.+)",  # mypy
        rf"{PYTHON}:\d+:\d+: (?P<message>error\[.+)",  # ty
        rf"{PYTHON}:\d+:\d+: (?P<message>{RUFF_MESSAGE})",  # ruff, flake8
        rf"{PYTHON}:\d+:\d+: (?P<message>[EF]\d{{4}}: .+)",  # pylint
        rf"::error title=[Rr]uff [^:]*::{PATH}:\d+:\d+: (?P<message>.+?)(?:%0A.*)?",
        rf"  {PYTHON}:\d+:\d+ - error: (?P<message>.+)",  # pyright
        rf"(?P<message>[Ww]ould reformat):? {PATH}",  # black, ruff format
        rf"error: (?P<message>cannot (?:format|parse)):? {PATH}:.*",  # black
        rf"{PATH}\(\d+,\d+\): error (?P<message>TS\d+: .+)",
        rf"{PATH}:\d+:\d+ - error (?P<message>TS\d+: .+)",
        r"(?:vet: )?(?P<path>[^\s:]+\.go):\d+:\d+: (?P<message>.+)",
    )
]
# ruff, ty and rustc give the place under the message.
HEADLINE = re.compile(rf"error: (?P<bare>.+)|error\[.+|{RUFF_MESSAGE}")
ARROW = re.compile(rf" *--> {PATH}:.*")

ESLINT_FILE = re.compile(r"/.*\.\w+")
ESLINT_ERROR = re.compile(r" +\d+:\d+ +error +(?P<message>\S.*)")
BIOME_PLACE = re.compile(r"(?P<path>[^\s:]+)(?::\d+:\d+)? (?P<rule>[\w/]+) +(?:FIXABLE +)?━+")
BIOME_ERROR = re.compile(r"  [\N{MULTIPLICATION SIGN}✖] (?P<message>.+)")
PRETTIER = re.compile(r"\[(?:warn|error)\] (?P<path>[^\s:]+\.\w+)(?:: (?P<message>.+))?")

POSITION = re.compile(r" (?:on|from|at) line \d+| \(\d+:\d+\)$| \[\*\]")
# Where runners start and stop quoting failed tests, which may have printed anything.
QUOTATIONS = (
    (re.compile(r"=+ (?:FAILURES|ERRORS|PASSES|short test summary info) =+"), python.PYTEST_SUMMARY),
    (python.UNITTEST_FAILURE, python.UNITTEST_RAN),
    (re.compile(r"⎯+ Failed (?:Suites|Tests) \d+ ⎯+"), re.compile(r" +Test Files .*")),
    (re.compile(r"---- .+ stdout ----"), compiled.CARGO_SUMMARY),
)


def find(lines: list[str]) -> Iterator[str]:
    lines = [line for line in _outside_quotations(lines) if line]
    for reader in (_on_one_line, _on_two_lines, _eslint, _prettier):
        for path, message in reader(lines):
            words = POSITION.sub("", message).split()
            yield f"{path.removeprefix('./')[:LONGEST_PATH]}: {' '.join(words)}"


def _outside_quotations(lines: list[str]) -> Iterator[str]:
    end = None
    for line in lines:
        if end is None:
            end = next((stop for start, stop in QUOTATIONS if start.fullmatch(line)), None)
            yield line
        elif end.fullmatch(line):
            end = None


def _on_one_line(lines: list[str]) -> Iterator[tuple[str, str]]:
    for pattern in ON_ONE_LINE:
        for match in matches(pattern, lines):
            yield match["path"], match["message"]


def _on_two_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    for first, second in pairwise(lines):
        if (arrow := ARROW.fullmatch(second)) and (headline := HEADLINE.fullmatch(first)):
            yield arrow["path"], headline["bare"] or first
        elif (error := BIOME_ERROR.fullmatch(second)) and (place := BIOME_PLACE.fullmatch(first)):
            yield place["path"], f"{place['rule']} {error['message']}"


def _eslint(lines: list[str]) -> Iterator[tuple[str, str]]:
    path = ""
    for line in lines:
        if ESLINT_FILE.fullmatch(line):
            path = line
        elif path and (error := ESLINT_ERROR.fullmatch(line)):
            yield path, error["message"]


def _prettier(lines: list[str]) -> Iterator[tuple[str, str]]:
    """It calls them warnings, but they are what fails its check."""
    if "Checking formatting..." in lines:
        for match in matches(PRETTIER, lines):
            yield match["path"], match["message"] or "not formatted"
