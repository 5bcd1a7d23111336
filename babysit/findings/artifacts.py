"""What a job saw besides cited lines, kept so that a confirmed finding can show what it rests on."""

import re
from collections.abc import Sequence
from typing import Any

from babysit.agents.models import Job
from babysit.findings.models import Claim

MOST_SEARCHES = 5
MOST_MATCHES = 10
MOST_LINTED = 2_000  # characters
NEARBY = 2  # lines; a comment is seldom on the very line that a linter names
LINE_NUMBER = re.compile(r"(?:^\s*|[:(]|\bline )(\d+)(?=[:,)\s]|$)")


def searches(job: Job) -> list[dict[str, Any]]:
    """The last few, each with its count."""
    return [
        {
            "pattern": call.arguments["pattern"],
            "path": call.arguments.get("path", ""),
            "count": call.answer["count"],
            "matches": call.answer["matches"][:MOST_MATCHES],
        }
        for call in list(job.own_calls.filter(tool="search"))[-MOST_SEARCHES:]
    ]


def linted(job: Job, claims: Sequence[Claim]) -> str:
    """What the repository's linters said at the claims' places."""
    said = {call.answer["path"]: call.answer.get("about_this_file", "") for call in job.own_calls.filter(tool="lint")}
    rows = [row for claim in claims for row in messages_at(said.get(claim.path, ""), claim.line, claim.end_line)]
    return "\n".join(dict.fromkeys(rows))[:MOST_LINTED]


def messages_at(output: str, first: int | None, last: int | None) -> list[str]:
    """`output` is about one file. A message that gives no line, as a formatter's does, is about all of it."""
    rows = [row for row in output.splitlines() if row.strip()]
    numbers = [LINE_NUMBER.search(row) for row in rows]
    if not first or not any(numbers):
        return rows
    place = range(first - NEARBY, (last or first) + NEARBY + 1)
    kept = []
    for index, number in enumerate(numbers):
        if not number or int(number[1]) not in place:
            continue
        follows_its_message = rows[index].lstrip().startswith("-->")  # as Ruff and Clippy print it
        kept += rows[max(0, index - 1) : index + 1] if follows_its_message else [rows[index]]
    return kept
