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
    matches = [NUMERIC.fullmatch(TIME.sub("", text)) for text in texts]
    day_first = any(int(match[1]) > 12 for match in matches if match)
    month_first = any(int(match[3]) > 12 for match in matches if match)
    if day_first == month_first:
        return ""
    return "day-first" if day_first else "month-first"


def parse(text: str, order: Order) -> date:
    plain = TIME.sub("", text[:100])
    numeric = NUMERIC.fullmatch(plain)
    with contextlib.suppress(ValueError):
        if numeric:
            return _numeric(numeric, order)
        if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", plain):  # a spreadsheet's count of days
            return date.fromordinal(SPREADSHEET_ZERO + int(float(plain)))
        return _spelled(plain)
    raise Problem(f"{one_line(text, 40)!r} is no date. Write it as 2026-12-31.")


def _spelled(text: str) -> date:
    # Drop the weekday, an ordinal's ending and the t of "Sept".
    words = re.sub(r"(?i)^[a-z]+day\b|^(mon|tue|wed|thu|fri|sat|sun)\b|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b", "", text)
    words = re.sub(r"[\s,./-]+", " ", words).strip()
    for form in SPELLED:
        with contextlib.suppress(ValueError):
            return datetime.strptime(words, form).date()  # noqa: DTZ007
    raise ValueError(text)


def _numeric(found: re.Match[str], order: Order) -> date:
    first = int(found[1])
    second = int(found[3])
    year = int(found[4])
    if year < 100:
        year += 2000
    if not order and (found[2] == "." or first > 12 or first == second):  # with dots, the day always leads
        order = "day-first"
    if not order and second <= 12:
        raise Problem(
            f"the date {found[0]} is ambiguous. Write it as 2026-12-31, or say whether the day or the month "
            "comes first (`--dates day-first` or `--dates month-first`)."
        )
    if order == "day-first":
        return date(year, month=second, day=first)
    return date(year, month=first, day=second)
