"""Checking a job's citations against the head commit and the job's own transcript."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from babysit.agents import symbols
from babysit.agents.models import Job
from babysit.agents.roles import Shape
from babysit.errors import Problem
from babysit.findings import gates, lint
from babysit.findings.models import Investigation
from babysit.git.command import GitError
from babysit.git.mirror import Mirror
from babysit.pulls import access
from babysit.text import lines

SHOWN = 80  # lines on each side that are kept for the page
WIDEST = 500  # characters that are kept of each


class Citation(Shape):
    path: str
    line: int = Field(ge=1)
    code: str = Field(description="That line exactly, without its number; or several lines starting there.")


def check(job: Job, citations: Sequence[Citation]) -> tuple[list[dict[str, Any]], list[str]]:
    """The citations with the code around them, to keep; and the gates' objections."""
    mirror = access.mirror(job.pull, job.head)
    reads = [call.answer for call in job.own_calls.filter(tool="read_file")]
    kept = []
    objections = []
    for citation in citations:
        path = citation.path.removeprefix("./")
        line = citation.line
        try:
            source = mirror.read_text(job.head, path)
        except Problem as problem:
            objections.append(f"Echo: {problem}")
            continue
        rows = lines(source)
        if line > len(rows):
            objections.append(f"Echo: {path} has {len(rows)} lines on the head commit, so no line {line}.")
            continue
        symbol = symbols.enclosing(path, source, line)
        cited = gates.Cited(path, line, citation.code, source, symbol, _lines_read(reads, path))
        objections += gates.echo(cited) or gates.anchor(cited)
        kept.append(_with_surroundings(cited, rows))
    artifacts = job.own_calls.filter(tool="search").count() + lint.finished(job)
    return kept, objections + gates.evidence(citations, artifacts)


def outdated(mirror: Mirror, head: str, investigations: Iterable[Investigation]) -> dict[Investigation, str]:
    """Those that cite code which this head does not have as it was, each with such a file. It may have moved in it."""

    @functools.cache
    def present(path: str) -> str:
        try:
            return mirror.read_text(head, path)
        except GitError:
            raise
        except Problem:  # it is gone, or is no longer text
            return ""

    return {
        investigation: cited["path"]
        for investigation in investigations
        for cited in investigation.citations
        if not stands(cited, present(cited["path"]))
    }


def stands(cited: Mapping[str, Any], source: str) -> bool:
    """Whether the file has the kept lines, and the symbol around the cited one has not grown past them."""
    kept = cited["source"].split("\n")
    rows = [row[:WIDEST] for row in lines(source)]
    for index in (index for index, row in enumerate(rows) if row == kept[0]):
        if rows[index : index + len(kept)] != kept:
            continue
        start = index + 1
        line = start + cited["line"] - cited["start"]
        symbol = symbols.enclosing(cited["path"], source, line)
        if start <= max(symbol.start, line - SHOWN) and min(symbol.end, line + SHOWN) < start + len(kept):
            return True
    return False


def _lines_read(reads: Sequence[dict[str, Any]], path: str) -> set[int]:
    numbers: set[int] = set()
    for read in reads:
        if read["path"] == path:
            numbers.update(range(read["start"], read["end"] + 1))
    return numbers


def _with_surroundings(cited: gates.Cited, rows: Sequence[str]) -> dict[str, Any]:
    symbol = cited.symbol
    context = 0 if symbol.is_function else 3
    start = max(1, symbol.start - context, cited.line - SHOWN)
    end = min(symbol.end + context, cited.line + SHOWN)
    return {
        "path": cited.path,
        "line": cited.line,
        "code": cited.code,
        "symbol": symbol.name,
        "start": start,
        "source": "\n".join(row[:WIDEST] for row in rows[start - 1 : end]),
    }
