"""The brake: when review and fixes do not converge, stop for a person."""

from collections.abc import Iterable, Mapping
from typing import Any

from babysit.git.patches import is_test

MOST_PASSES = 5
MOST_GROWTH = 200  # lines


def size(changes: Iterable[Mapping[str, Any]]) -> int:
    """The lines that a pull request changes outside tests."""
    return sum(change["added"] + change["removed"] for change in changes if not is_test(change["path"]))


def reason(*, passes: int, size_then: int, size_now: int, undoing: bool) -> str:
    """Why to stop, or nothing. The counts run from the start, or from when a person last let it go on."""
    if passes >= MOST_PASSES:
        return f"Babysit has pushed {passes} rounds of fixes, and more keep coming."
    has_ballooned = size_now >= 2 * size_then and size_now - size_then >= MOST_GROWTH
    if passes and has_ballooned:
        return f"The diff outside tests has grown from {size_then} to {size_now} lines."
    if undoing:
        return "A fix would undo an earlier one."
    return ""
