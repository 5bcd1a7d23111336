"""Dates as people and spreadsheets spell them. An ambiguous one is never guessed."""

import contextlib
import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

from babysit.errors import Problem
from babysit.text import one_line

Order = Literal["", "day-first", "month-first"]
TIME = re.compile(r"(?i)(?:T|,?\s+)\d{1,2}:\d\d(?::[\d.]+)?\s*(?:[ap]m)?\s*(?:Z|UTC|[+-]\d\d:?\d\d)?$")
NUMERIC = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
SPELLED = (
    "%Y %m %d",
    "%Y%m%d",
    *(f"{form} {year}" for form in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y")),
)
SPREADSHEET_ZERO = date(1899, 12, 30).toordinal()


def order_of(texts: Iterable[str]) -> Order:
    """What a file's other dates show: 25/12/2026 settles 03/04/2026."""
    found = [match for text in texts if (match := NUMERIC.fullmatch(TIME.sub("", text)))]
    day_first, month_first = (any(int(match[part]) > 12 for match in found) for part in (1, 3))
    return "" if day_first == month_first else "day-first" if day_first else "month-first"


def parse(text: str, order: Order) -> date:
    plain = TIME.sub("", text[:100])
    with contextlib.suppress(ValueError):
        if found := NUMERIC.fullmatch(plain):
            return _numeric(found, order)
        if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", plain):  # a spreadsheet's count of days
            return date.fromordinal(SPREADSHEET_ZERO + int(float(plain)))
    words = re.sub(r"(?i)^[a-z]+day\b|^(mon|tue|wed|thu|fri|sat|sun)\b|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b", "", plain)
    for form in SPELLED if not found else ():
        with contextlib.suppress(ValueError):
            return datetime.strptime(re.sub(r"[\s,./-]+", " ", words).strip(), form).date()  # noqa: DTZ007
    raise Problem(f"{one_line(text, 40)!r} is no date. Write it as 2026-12-31.")


def _numeric(found: re.Match[str], order: Order) -> date:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if not order and (found[2] == "." or first > 12 or first == second):  # with dots, the day always leads
        order = "day-first"
    if not order and second <= 12:
        raise Problem(
            f"the date {found[0]} is ambiguous. Write it as 2026-12-31, or say whether the day or the month "
            "comes first (`--dates day-first` or `--dates month-first`)."
        )
    day, month = (first, second) if order == "day-first" else (second, first)
    return date(year + 2000 * (year < 100), month, day)
