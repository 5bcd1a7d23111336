"""Which of a table's rows a page shows, in what order, and which are open. All of it is in the page's address."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, assert_never
from urllib.parse import urlencode

from django.http import QueryDict

from babysit.console.rows import Row
from babysit.outcomes import Outcome
from babysit.state.urgency import Level

ALL = "all"  # in place of a row's id
FILTERS = ("q", "outcome", "severity", "reviewer", "mine")
OUTCOMES = list(Outcome)


class Sort(StrEnum):
    SEVERITY = "severity"
    FILE = "file"
    REVIEWER = "reviewer"
    OUTCOME = "outcome"
    SIZE = "size"


@dataclass(frozen=True, kw_only=True)
class Listing:
    q: str = ""
    outcome: str = ""
    severity: str = ""
    reviewer: str = ""
    mine: str = ""
    sort: Sort = Sort.SEVERITY
    opened: Collection[str] = ()

    @classmethod
    def asked(cls, query: QueryDict) -> "Listing":
        filters = {name: query.get(name, "").strip() for name in FILTERS}
        sort = next((each for each in Sort if each == query.get("sort")), Sort.SEVERITY)
        return cls(**filters, sort=sort, opened=set(query.getlist("open")))

    @property
    def is_filtered(self) -> bool:
        return bool(self.filters)

    @property
    def filters(self) -> str:
        return urlencode({name: getattr(self, name) for name in FILTERS if getattr(self, name)})

    @property
    def query(self) -> str:
        """Without the open rows, and ready for one more parameter."""
        sort = "" if self.sort is Sort.SEVERITY else f"sort={self.sort}"
        return "".join(f"{part}&" for part in (self.filters, sort) if part)

    def address(self, page: str, more: str = "") -> str:
        """Of a page with these filters and this order."""
        return f"{page}?{self.query}{more}".rstrip("?&")

    def arrange(self, rows: Sequence[Row]) -> list[Row]:
        """A combined reply is shown with any finding that it answers. Writes that are no one finding's come last."""
        findings = sorted((row for row in rows if row.state and self._lets_through(row)), key=self._order)
        answering = {each for row in findings for each in row.answered_in}
        others = [row for row in rows if not row.state and (row.id in answering or self._lets_through(row))]
        return findings + others

    def opens(self, row: Row) -> bool:
        return row.must_be_read or row.id in self.opened or ALL in self.opened

    def _lets_through(self, row: Row) -> bool:
        words = " ".join([row.title, row.path, *row.reviewers]).casefold()
        return all(
            (
                all(word in words for word in self.q.casefold().split()),
                not self.outcome or (row.state is not None and row.state.outcome == self.outcome),
                not self.severity or (row.severity is not None and row.severity.name.lower() == self.severity),
                not self.reviewer or self.reviewer in row.reviewers,
                not self.mine or row.needs_me,
            )
        )

    def _order(self, row: Row) -> Any:
        assert row.state
        severity = row.severity or Level.MEDIUM
        match self.sort:
            case Sort.SEVERITY:
                return severity
            case Sort.FILE:
                return not row.path, row.path, row.state.finding.line or 0
            case Sort.REVIEWER:
                return [name.casefold() for name in row.reviewers], severity
            case Sort.OUTCOME:
                return OUTCOMES.index(row.state.outcome), severity
            case Sort.SIZE:
                return -sum(row.size), severity
            case _:
                assert_never(self.sort)


def choices(rows: Sequence[Row]) -> dict[str, list[str]]:
    """What there is to filter by."""
    outcomes = {row.state.outcome for row in rows if row.state}
    return {
        "outcomes": [outcome for outcome in Outcome if outcome in outcomes],
        "severities": [level.name.lower() for level in sorted({row.severity for row in rows if row.severity})],
        "reviewers": sorted({name for row in rows for name in row.reviewers}, key=str.casefold),
    }


def after(rows: Sequence[Row], acted_on: str) -> Row | None:
    """The next row that needs the person, going round; failing that, the one below."""
    place = next((place for place, row in enumerate(rows) if row.id == acted_on), -1)
    below = list(rows[place + 1 :])
    above = rows[: max(place, 0)]
    needing = [row for row in (*below, *above) if row.needs_me]
    return next(iter(needing or below), None)
