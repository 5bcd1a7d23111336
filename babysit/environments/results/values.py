"""What one run of a command says about its tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class Results:
    passed: frozenset[str] = frozenset()  # names, where the runner gives them
    failed: frozenset[str] = frozenset()  # also errors, and what could not be loaded or compiled
    passed_count: int = 0  # at least len(passed)
    failed_count: int = 0  # what the runner itself counted
    complaints: tuple[str, ...] = ()  # linters' errors as "path: message", sorted, with repeats

    @property
    def names_every_failure(self) -> bool:
        return len(self.failed) >= self.failed_count

    def as_json(self) -> dict[str, Any]:
        data = {
            "passed": sorted(self.passed),
            "failed": sorted(self.failed),
            "passed_count": self.passed_count,
            "failed_count": self.failed_count,
            "complaints": list(self.complaints),
        }
        return {key: value for key, value in data.items() if value}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            passed=frozenset(data.get("passed", ())),
            failed=frozenset(data.get("failed", ())),
            passed_count=data.get("passed_count", 0),
            failed_count=data.get("failed_count", 0),
            complaints=tuple(data.get("complaints", ())),
        )
