"""Cutting an Actions log down to its failure."""

import re

from babysit.text import clip, digest, lines, mask, plain, storable

KEPT = 300_000  # characters from the end of a log
EXCERPT = 12_000
STEP_LINES = 120
STAMP = re.compile(r"(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z ?")
ERROR = "##[error]"
TELLING = re.compile(r"(?i)error|fail|panic|exception|fatal|timed? ?out|not ok|✕|✗")
# Absolute folders, hashes, versions, timings, ports and the like. A small number may tell two tests apart.
VARYING = re.compile(
    r"(?<![\w./])(?:[A-Z]:)?[/\\](?:[\w.~@+-]+[/\\])+"
    r"|\b[0-9a-f]{7,}\b|\d+(?:\.\d+)+|\d+ ?m?s\b|\d{4,}|[=_\s-]+"
)


def clean(log: str) -> str:
    """Without times, colours, credentials, or the clearing up that follows the last error."""
    text = STAMP.sub("", plain(storable(log)))
    rows = [row[:1_000] for row in lines(text)]
    last = max((number for number, row in enumerate(rows) if row.startswith(ERROR)), default=len(rows))
    return mask("\n".join(rows[: last + 1])[-KEPT:])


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
    steps = [number for number, row in enumerate(rows) if row.startswith("##[group]Run ")]
    start = max((number for number in steps if number <= first_error), default=0)
    end = min((number for number in steps if number > first_error), default=len(rows))
    return rows[start:end]


def _shortened(step: list[str]) -> list[str]:
    errors = [row for row in step[1:-STEP_LINES] if TELLING.search(row)][:30]
    cut = len(step) - STEP_LINES - len(errors) - 1
    return [step[0], *errors, f"[… {cut:,} lines cut …]", *step[-STEP_LINES:]]
