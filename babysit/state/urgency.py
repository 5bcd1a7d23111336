"""The order in which jobs are worked: the serious first, and people before bots. A lower rank goes first."""

import re
from enum import IntEnum, auto
from typing import assert_never

from babysit.agents.questions import RoleName
from babysit.state.facts import FindingFacts
from babysit.state.needs import JobNeed


class Level(IntEnum):
    GROUPING = 0  # it can replace other jobs
    PREPARING = auto()  # other jobs depend on it
    CRITICAL = auto()
    MAJOR = auto()
    MEDIUM = auto()  # also what has no label
    MINOR = auto()
    LAST = auto()


# The scales that reviewers and investigations rate on.
LABELS = {
    Level.CRITICAL: {"critical", "blocker", "p0"},
    Level.MAJOR: {"major", "high", "p1", "important", "required", "error", "🔴"},
    Level.MEDIUM: {"medium", "p2"},
    Level.MINOR: {"minor", "low", "p3", "p4", "nit", "nitpick", "trivial", "info", "note"},
}


def rank(need: JobNeed, finding: FindingFacts | None) -> int:
    if not finding:
        return 2 * _of_role(need.question.role)
    from_a_person = any(claim.comment and not claim.comment.is_bot for claim in finding.claims)
    return 2 * _of_finding(finding) + (0 if from_a_person else 1)


def rated(finding: FindingFacts) -> Level | None:
    """None where nobody has rated it on a known scale."""
    return min(filter(None, map(_of_label, _labels(finding))), default=None)


def _of_finding(finding: FindingFacts) -> Level:
    return min((_of_label(label) or Level.MEDIUM for label in _labels(finding)), default=Level.MEDIUM)


def _labels(finding: FindingFacts) -> list[str]:
    investigation = finding.investigation
    if investigation and investigation.severity:
        return [investigation.severity]
    return [claim.severity for claim in finding.claims]


def _of_label(label: str) -> Level | None:
    words = re.findall(r"\w+|\S", label.lower())
    return next((level for level, names in LABELS.items() if not names.isdisjoint(words)), None)


def _of_role(role: RoleName) -> Level:
    """For a job that is about no finding."""
    match role:
        case RoleName.GROUP:
            return Level.GROUPING
        case RoleName.SETUP | RoleName.REVIEW:
            return Level.PREPARING
        case RoleName.DIAGNOSE | RoleName.FIX | RoleName.INVESTIGATE | RoleName.PROVE:
            return Level.MAJOR  # a check has failed
        case RoleName.RESOLVE:
            return Level.MAJOR  # no CI runs meanwhile
        case RoleName.JUDGE:
            return Level.LAST
        case _:
            assert_never(role)
