"""What the readers of the runners' reports share."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

LONGEST_NAME = 400
NUMBER_OF = re.compile(r"\b(\d{1,9}) ([a-z]+)")


@dataclass
class Scoresheet:
    """One runner's names, and the counts of its summaries."""

    passed: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    passed_count: int = 0
    failed_count: int = 0
    repeats: Counter[str] = field(default_factory=Counter)

    def record(self, test: str, *, passed: bool) -> None:
        (self.passed if passed else self.failed).add(test)

    def fail_distinct(self, test: str) -> None:
        """For a runner that prints each failure once, so that a repeated name is another test."""
        self.repeats[test] += 1
        self.failed.add(test if self.repeats[test] == 1 else f"{test} ({self.repeats[test]})")

    def fail_uncounted(self, test: str) -> None:
        """A failure that the summary leaves out. Unless it is counted, its name would stand in for a missing one."""
        self.failed_count += test not in self.failed
        self.failed.add(test)


class Outline:
    """The headings above a line, by their indentation."""

    def __init__(self) -> None:
        self.headings: dict[int, str] = {}

    def above(self, indent: str) -> list[str]:
        """Also closes the headings that are indented as far or further."""
        self.headings = {depth: title for depth, title in self.headings.items() if depth < len(indent)}
        return list(self.headings.values())

    def open(self, indent: str, title: str) -> None:
        self.above(indent)
        self.headings[len(indent)] = name(title)


def name(*parts: str) -> str:
    """A test's name from its file, its suites and its title."""
    whole = " > ".join(part.strip() for part in parts if part.strip())
    if len(whole) <= LONGEST_NAME:
        return whole
    half = LONGEST_NAME // 2
    return f"{whole[: half - 1]}…{whole[-half:]}"


def number(summary: str, *words: str) -> int:
    """The sum of the numbers before these words, as in "2 failed, 1 error"."""
    return sum(int(digits) for digits, word in NUMBER_OF.findall(summary) if word in words)


def matches(pattern: re.Pattern[str], lines: Iterable[str]) -> list[re.Match[str]]:
    return [match for line in lines if (match := pattern.fullmatch(line))]
