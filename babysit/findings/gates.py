"""What an investigation or a review must show before it counts. Each gate returns its objections."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from babysit.agents.symbols import Symbol
from babysit.findings.packs.values import Rule
from babysit.text import lines

SHORTEST_PART = 8  # characters; a shorter part of a line could be guessed
LONGEST_TITLE = 120
CONVENTION = re.compile(
    r"""(^|/)(
        [^/]*(contributing|conventions?|style|guidelines?|standards?)[^/]*\.(md|mdx|rst|txt|adoc)
        | contributing | agents\.md | claude\.md | copilot-instructions\.md | \.editorconfig | \.cursorrules
        | \.cursor/rules/.+ | \.babysit/packs/[^/]+\.toml
    )$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Cited:
    """A citation, beside what the engine knows of its file."""

    path: str
    line: int
    code: str
    source: str  # the file on the head commit
    symbol: Symbol
    read: Collection[int]  # the file's lines that this job has read

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


def echo(cited: Cited) -> list[str]:
    """The quote is on that line of the head, and was read in this job."""
    rows = lines(cited.source)
    quote = lines(cited.code.strip())
    actual = rows[cited.line - 1 : cited.line - 1 + len(quote)]
    if not _quotes(quote, actual):
        elsewhere = _line_of(quote, rows)
        hint = f"That code is on line {elsewhere}." if elsewhere else "Copy it exactly."
        return [f"Echo: the quoted code does not match {cited.place} on the head commit. {hint}"]
    if any(number not in cited.read for number in range(cited.line, cited.line + len(quote))):
        return [
            f"Echo: {cited.place} was not read in this job; a diff hunk or a search match is not enough. "
            f"Call read_file with that path and line, which gives the whole enclosing symbol."
        ]
    return []


def anchor(cited: Cited) -> list[str]:
    """The whole enclosing symbol was read, not only the hunk."""
    symbol = cited.symbol
    if all(number in cited.read for number in range(symbol.start, symbol.end + 1)):
        return []
    return [
        f"Anchor: only a part of the symbol enclosing {cited.place} was read. Read the whole of "
        f"{symbol.name}, lines {symbol.start} to {symbol.end}: call read_file with that path and line."
    ]


def evidence(citations: Sequence[object], artifacts: int) -> list[str]:
    """The verdict rests on something kept: a cited line, a search with its count, or a tool's output."""
    if citations or artifacts:
        return []
    return ["Evidence: the verdict rests on nothing that was kept. Cite a line that you read, or run a search."]


def confirmation(severity: str, *, has_artifact: bool) -> list[str]:
    """What is confirmed by reading is minor, and rests on something that a person can look at."""
    if severity != "minor":
        return [f"Severity: what is {severity} has a failure to run, so it is a candidate. Confirmed is minor."]
    if not has_artifact:
        return ["Evidence: no linter has a message at the claim's place. Cite a line that you read, or run a search."]
    return []


@dataclass(frozen=True, kw_only=True)
class Rating:
    """How a result rates a finding."""

    path: str
    is_fault: bool  # it says that the code is or may be wrong, as a candidate does
    severity: str = ""
    rule: str = ""
    style: bool = False


def severity(rating: Rating, rules: Mapping[str, Rule]) -> list[str]:
    """A fault has a severity, and whatever names a rule agrees with it."""
    rule = rules.get(rating.rule)
    if rating.rule and not rule:
        return [
            f"Severity: {rating.rule!r} is not a rule of the packs that fit this file. "
            f"Copy an id from the brief, or leave `rule` out."
        ]
    if rule and rule.valid and rating.is_fault:
        return [f"Severity: {rating.rule} describes sound code, so no fault can rest on it. Leave `rule` out."]
    if rule and rating.severity and rating.severity != rule.severity:
        return [f"Severity: {rating.rule} is {rule.severity}, not {rating.severity}. Agree with it, or leave it out."]
    if rating.is_fault and not rating.severity:
        return ["Severity: give critical, major or minor."]
    return []


def style(rating: Rating, rules: Mapping[str, Rule], linted: Collection[str], cited: Collection[str]) -> list[str]:
    """The Severity gate's other half: style is a fault only where the repository's tools or conventions say so."""
    is_style = rating.style or (rating.rule in rules and rules[rating.rule].style)
    if not rating.is_fault or not is_style:
        return []
    cites_a_convention = any(CONVENTION.search(path) for path in cited)
    if rating.path in linted or cites_a_convention:
        return []
    return [
        f"Severity: a matter of style counts only if `lint`, run in this job, reports {rating.path or 'the file'}, "
        f"or you cite a written convention, such as a line of CONTRIBUTING.md or a style guide. Otherwise skip it."
    ]


def form(path: str, line: int | None, title: str) -> list[str]:
    """The Format gate: an agent's own claim can be shown as `[FILE:LINE] TITLE`."""
    found = []
    title = title.strip()
    if not path or not path.isprintable() or not line or line < 1:
        found.append("Format: a claim is shown as [FILE:LINE] TITLE. Give its file and its line, counted from 1.")
    if not title or not title.isprintable() or len(title) > LONGEST_TITLE:
        found.append(f"Format: give a title of one line, with at most {LONGEST_TITLE} characters.")
    elif re.match(r"\[[^\]]+:\d+(-\d+)?\]", title):
        found.append("Format: leave [FILE:LINE] out of the title; it is put in front for you.")
    return found


def _line_of(quote: Sequence[str], rows: Sequence[str]) -> int | None:
    for index in range(len(rows)):
        if _quotes(quote, rows[index : index + len(quote)]):
            return index + 1
    return None


def _quotes(quote: Sequence[str], actual: Sequence[str]) -> bool:
    wanted = _evenly_spaced(quote)
    there = _evenly_spaced(actual)
    if not wanted or wanted not in there:
        return False
    return wanted == there or len(wanted) >= SHORTEST_PART


def _evenly_spaced(rows: Sequence[str]) -> str:
    return " ".join(" ".join(rows).split())
