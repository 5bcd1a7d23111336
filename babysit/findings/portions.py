"""How much one group job is given, so that its brief holds all of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from babysit.findings import paragraphs
from babysit.findings.models import Claim
from babysit.text import json_size

# Characters
ROOM = 15_000
EXCERPT = 1_200  # of a claim that the engine has read
HEADINGS = 200  # around one claim
NUMBER = 10  # before one paragraph
THREAD = 1_100  # what a reply answers


@dataclass(frozen=True)
class Portion:
    claims: list[int]
    paragraphs: list[int] | None = None  # where it is only a part of one claim


def first(findings: Iterable[Sequence[Claim]]) -> Portion:
    """As many findings as fit, each given as its claims. A whole claim that is too long comes alone, in part."""
    taken: list[int] = []
    used = 0
    for claims in findings:
        used += sum(map(_size, claims))
        if used > ROOM and taken:
            break
        if used > ROOM and claims[0].whole:
            return Portion([claims[0].pk], _next_part(claims[0]))
        taken += [claim.pk for claim in claims]
    return Portion(taken)


def fitting(claim: Claim, numbers: Iterable[int], room: int) -> list[int]:
    """The first of these paragraphs, and as many more as fit."""
    taken: list[int] = []
    for number in numbers:
        room -= _size_of(claim, [number])
        if room < 0 and taken:
            break
        taken.append(number)
    return taken


def _next_part(claim: Claim) -> list[int]:
    """It ends before a heading if it can, so that a problem is not cut in two."""
    left = claim.unsorted
    taken = fitting(claim, left, ROOM - _frame(claim))
    every = paragraphs.numbered(claim.text)
    ends = [end for end in range(len(taken) // 2 + 1, len(taken) + 1) if end < len(left)]
    before_headings = [end for end in ends if every[left[end]].startswith("#")]
    return taken[: max(before_headings, default=len(taken))]


def _size(claim: Claim) -> int:
    shown = claim.unsorted if claim.whole else fitting(claim, claim.unsorted, EXCERPT)
    return _frame(claim) + _size_of(claim, shown)


def _frame(claim: Claim) -> int:
    return HEADINGS + len(claim.path) + (THREAD if claim.whole and claim.is_reply else 0)


def _size_of(claim: Claim, numbers: Iterable[int]) -> int:
    every = paragraphs.numbered(claim.text)
    return sum(json_size(every[number]) + NUMBER for number in numbers)
