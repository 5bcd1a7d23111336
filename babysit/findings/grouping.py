"""The engine's proposal of which claims share a cause. It needs no model, and errs towards keeping
claims apart, since a wrong merge can hide a bug."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

ALIKE = 0.25
REPEAT = 0.8


@dataclass(frozen=True)
class Item:
    text: str
    author: str = ""
    path: str = ""
    line: int | None = None
    occasion: str = ""  # the review that it was raised in


def propose(items: Sequence[Item], groups: Sequence[Sequence[int]] = ()) -> list[list[int]]:
    """Group the items, by index. The given groups may grow, and are never split or joined."""
    result = [list(group) for group in groups]
    for index in sorted(set(range(len(items))) - {member for group in groups for member in group}):
        home = next((g for g in result if all(_alike(items[index], items[other]) for other in g)), None)
        if home is None:
            result.append([index])
        else:
            home.append(index)
    return result


def is_repeat(one: Item, other: Item) -> bool:
    """Whether two claims say the same thing in nearly the same words."""
    return one.path == other.path and _overlap(one, other) >= REPEAT


def _alike(one: Item, other: Item) -> bool:
    return one.path == other.path and one.author != other.author and _overlap(one, other) >= ALIKE


def _overlap(one: Item, other: Item) -> float:
    ours, theirs = (set(re.findall(r"\w{3,}", item.text.lower())) for item in (one, other))
    return len(ours & theirs) / max(1, len(ours | theirs))
