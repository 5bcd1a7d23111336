"""Cutting an Actions log down to its failure."""

import re

from babysit.text import clip, digest, lines

EXCERPT = 12_000
STEP_LINES = 120
ERROR = "##[error]"
STEP = "##[group]Run "
EXIT = f"{ERROR}Process completed with exit code"
# How the runner opens its own last steps, which have no group.
CLEARING_UP = ("Post job cleanup.", "Print service container logs", "Stop and remove container")
CUT = "[… lines cut …]"
TELLING = re.compile(r"(?i)error|fail|panic|exception|fatal|timed? ?out|not ok|✕|✗")
# Absolute folders, hashes, versions, timings, ports and the like. A small number may tell two tests apart.
VARYING = re.compile(
    r"(?<![\w./])(?:[A-Z]:)?[/\\](?:[\w.~@+-]+[/\\])+"
    r"|\b[0-9a-f]{7,}\b|\d+(?:\.\d+)+|\d+ ?m?s\b|\d{4,}|[=_\s-]+"
)


def is_between_steps(previous: str, row: str) -> bool:
    return previous.startswith(EXIT) or row.startswith((STEP, *CLEARING_UP))


def excerpt(text: str) -> str:
    """The first step that failed: its command, its end, and the errors before that."""
    step = _failed_step(lines(text))
    if len(step) > STEP_LINES:
        step = _shortened(step)
    return clip("\n".join(step), EXCERPT)


def cause(excerpt: str) -> str:
    """Names a failure apart from the versions, folders and timings that differ across a matrix."""
    rows = [row for row in lines(excerpt) if row.strip() and "Process completed with exit code" not in row]
    telling = [row for row in rows if TELLING.search(row)] or rows[-5:]
    return digest(sorted({VARYING.sub("", row) for row in telling}))


def _failed_step(rows: list[str]) -> list[str]:
    """The step with the first error; with no error, the last step."""
    first_error = next((number for number, row in enumerate(rows) if row.startswith(ERROR)), len(rows) - 1)
    start = max((number for number in range(first_error + 1) if rows[number].startswith(STEP)), default=0)
    following = range(first_error + 1, len(rows))
    end = next((number for number in following if is_between_steps(rows[number - 1], rows[number])), len(rows))
    return rows[start:end]


def _shortened(step: list[str]) -> list[str]:
    errors = [row for row in step[1:-STEP_LINES] if TELLING.search(row)][:30]
    return [step[0], *errors, CUT, *step[-STEP_LINES:]]
