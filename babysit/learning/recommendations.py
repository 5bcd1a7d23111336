"""Which rules are rejected too often, and why."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from babysit.text import count, one_line

THRESHOLD = 30  # percent
FEWEST = 5  # verdicts; with fewer, a recommendation is tentative
LATEST = 200  # rejections of a rule whose rationales are read


@dataclass(frozen=True)
class Ground:
    name: str
    wording: str  # in a rationale
    advice: str


REASONS = (
    Ground(
        "The linter covers it",
        r"\blint|\b(ruff|mypy|pyright|eslint|clippy|credo|flake8|prettier|black|formatter|type.?checker|[EWF]\d{3})\b",
        "Leave to the project's linters what they check or have turned off.",
    ),
    Ground(
        "A valid framework pattern",
        r"framework|idiom|\bpattern|\b(docs|documentation) (show|say|recommend)|convention|standard|supported",
        "Check the framework's documentation before calling one of its patterns a fault.",
    ),
    Ground(
        "Intentional design",
        r"intention|intended|deliberate|by design|on purpose|design (choice|decision)|\bmeant\b",
        "Look for signs that the behaviour is deliberate before reporting it.",
    ),
    Ground(
        "A wrong assumption about the code path",
        r"not reproduced|assum|code path|unreachable|never (called|reach|happen|\w+ed)|can(no|.)t (happen|be|occur)"
        r"|already (handled|checked|validated|guarded)|caller|upstream",
        "Trace the callers, and name an input that reaches the fault, before reporting it.",
    ),
    Ground("Other", "", "Report it only with a concrete failing case."),
)


@dataclass(frozen=True)
class Recommendation:
    rule_source: str
    verdicts: int
    rejected: int
    rationales: tuple[str, ...]  # of the latest rejections

    @property
    def is_tentative(self) -> bool:
        return self.verdicts < FEWEST

    @cached_property
    def reasons(self) -> list[tuple[Ground, list[str]]]:
        """The commonest first."""
        grouped = defaultdict(list)
        for rationale in self.rationales:
            grouped[reason_for(rationale)].append(rationale)
        return sorted(grouped.items(), key=lambda pair: -len(pair[1]))

    @property
    def advice(self) -> str:
        """For a brief, and for the bot's own instructions."""
        examples = _distinct(rationale for _, rationales in self.reasons for rationale in rationales)[:3]
        lead = f"Claims under {self.rule_source} were rejected {count(self.rejected, 'time')} in {self.verdicts}."
        why = f" Reasons given: {'; '.join(examples)}" if examples else ""
        advice = " ".join(reason.advice for reason, _ in self.reasons[:2])
        return f"{lead} {advice}{why}"


def is_flagged(rejected: int, verdicts: int) -> bool:
    return 100 * rejected > THRESHOLD * verdicts


def reason_for(rationale: str) -> Ground:
    return next(reason for reason in REASONS if re.search(reason.wording, rationale, re.IGNORECASE))


def _distinct(rationales: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(f"“{one_line(rationale, 160)}”" for rationale in rationales if rationale))
