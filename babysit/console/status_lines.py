"""The status document, for a terminal."""

from typing import Any

from babysit.readiness.values import READY, Code, State
from babysit.text import count


def of(document: dict[str, Any]) -> list[str]:
    state = document["readiness"]["state"]
    reasons = document["readiness"]["reasons"]
    lines = [f"{document['url']}: {READY if state is State.READY else state}"]
    lines += [f"  - {reason['text']}" for reason in reasons]
    for found in document["findings"]:
        lines += [f"{found['id']:>5}  {found['outcome']:<15} {found['label']}", f"{'':<23}{found['summary']}"]
    lines += [f"{count(len(document['ignored']), 'comment')} ignored or held."]
    if any(reason["code"] is Code.APPROVAL_NEEDED for reason in reasons):
        lines += [f"A person approves the fixes and replies at {document['authorize_url']}"]
    return [_printable(line) for line in lines]


def _printable(line: str) -> str:
    """Titles are other people's text, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
