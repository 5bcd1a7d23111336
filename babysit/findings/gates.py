"""What an investigation or a review must show before it counts. Each gate returns its objections."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from babysit.agents.symbols import Symbol
from babysit.text import lines

SHORTEST_PART = 8  # characters; a shorter part of a line could be guessed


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
    rows, quote = lines(cited.source), lines(cited.code.strip())
    actual = rows[cited.line - 1 : cited.line - 1 + len(quote)]
    if not _quotes(quote, actual):
        starts = (n for n in range(len(rows)) if _quotes(quote, rows[n : n + len(quote)]))
        hint = f"That code is on line {n + 1}." if (n := next(starts, None)) is not None else "Copy it exactly."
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


def severity(given: str | None) -> list[str]:
    return [] if given else ["Severity: give critical, major or minor."]


def _quotes(quote: Sequence[str], actual: Sequence[str]) -> bool:
    wanted, there = (" ".join(" ".join(rows).split()) for rows in (quote, actual))
    return bool(wanted) and wanted in there and (wanted == there or len(wanted) >= SHORTEST_PART)
