"""The feedback log as a CSV file, in the format of the Beagle review skills."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from babysit import limits
from babysit.errors import Problem
from babysit.learning import dates
from babysit.text import one_line, storable


class LogVerdict(StrEnum):
    """What a person made of a claim."""

    ACCEPT = "ACCEPT"
    REJECT = "REJECT"
    DEFER = "DEFER"
    ACKNOWLEDGE = "ACKNOWLEDGE"


VERDICTS = tuple(LogVerdict)
# The older header's verdicts. "N/A" says nothing against a rule, so it must not count as a rejection.
OLDER_VERDICTS = {"ACCEPTED": LogVerdict.ACCEPT, "REJECTED": LogVerdict.REJECT, "N/A": LogVerdict.ACKNOWLEDGE}
OLDER_NAMES = {"source": "rule_source", "action": "rationale"}
REQUIRED = {"date", "file", "line", "rule_source", "severity", "issue", "verdict", "rationale"}
FORMULA = re.compile(r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
LINES = re.compile(r"\d+(-\d+)?(,\d+(-\d+)?)*")
MOST_FAULTS = 10


class Row(NamedTuple):
    date: date
    file: str
    line: str
    rule_source: str
    category: str
    severity: str
    issue: str
    verdict: str
    rationale: str


def cell(text: str) -> str:
    """The form in which text is kept, so that it comes back from a file unchanged."""
    return re.sub(r"\r\n?", "\n", storable(text)).strip()


def write(rows: Iterable[Row]) -> str:
    """A leading apostrophe stops a spreadsheet from running a cell; `read` takes it off again."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(Row._fields)
    for row in rows:
        writer.writerow([_escaped(str(value)) for value in row])
    return output.getvalue()


def read(content: bytes, order: dates.Order = "") -> list[Row]:
    """All of the rows, or a Problem that names the lines at fault."""
    records = list(_records(_decoded(content)))
    order = order or dates.order_of(record["date"] for _, record in records if isinstance(record, dict))
    rows = []
    faults = []
    for number, record in records:
        if isinstance(record, str):
            faults.append(f"Line {number}: {record}")
            continue
        try:
            rows.append(_row(record, order))
        except Problem as fault:
            faults.append(f"Line {number}: {fault}")
    if faults:
        more = [f"And {len(faults) - MOST_FAULTS} more."] if len(faults) > MOST_FAULTS else []
        raise Problem("\n".join(["Nothing was imported.", *faults[:MOST_FAULTS], *more]))
    return rows


def other_columns(content: bytes) -> list[str]:
    """Those that `read` leaves out."""
    _, _, names = _header(io.StringIO(_decoded(content), newline=None).readlines())
    return [name for name in names if name and name not in Row._fields]


def _escaped(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def _unescaped(text: str) -> str:
    return text.removeprefix("'") if FORMULA.match(text) else text


def _decoded(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Problem("This is a spreadsheet's own format. Save it as CSV, and import that.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif content[:200].count(0) > 10:  # UTF-16 without its mark: every other byte of ASCII text is zero
        encodings = ["utf-16-le" if content[0] else "utf-16-be"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            return content.decode(encoding).rstrip("\x1a\0")
        except UnicodeDecodeError:
            continue
    raise Problem("The file's encoding is not known. Save it as CSV in UTF-8.")


def _names(cells: Iterable[str]) -> list[str]:
    names = (re.sub(r"[\s_-]+", "_", name.strip().strip("\ufeff").lower()) for name in cells)
    return [OLDER_NAMES.get(name, name) for name in names]


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Where the header is, the delimiter, and the columns. Titles may stand above it."""
    for index, line in enumerate(lines[:100]):
        for delimiter in ",;\t|":
            names = _names(next(csv.reader([line[:2_000]], delimiter=delimiter, skipinitialspace=True), []))
            if len(REQUIRED.intersection(names)) < 4:
                continue
            faults = [f"lacks {name}" for name in sorted(REQUIRED - set(names))]
            faults += [f"has {name} twice" for name in Row._fields if names.count(name) > 1]
            if faults:
                raise Problem(f"Line {index + 1}: the header {' and '.join(faults)}. Use: {','.join(Row._fields)}")
            return index, delimiter, names
    raise Problem(f"The file has no header. It needs this one: {','.join(Row._fields)}")


def _records(text: str) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Each with the line that it starts on. One that cannot be read is a text that says why."""
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter, names = _header(lines)
    csv.field_size_limit(limits.UPLOAD)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        number = start + 2 + reader.line_num
        try:
            cells = [cell(each) for each in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            yield number, 'a quotation mark is not closed, or text follows it. Inside a quoted cell, write " as "".'
            return
        if not any(cells) or _names(cells) == names:
            continue
        if _fits(cells, names):
            given = dict(zip(names, map(_unescaped, cells), strict=False))
            yield number, dict.fromkeys(Row._fields, "") | given
        else:
            advice = f"Put quotation marks around text with {delimiter!r}."
            yield number, f"it has {len(cells)} cells, not {len(names)}. {advice}"


def _fits(cells: list[str], names: list[str]) -> bool:
    """No text stands outside the named columns, and only a rationale at the end may be left off."""
    under_no_name = any(text for name, text in zip(names, cells, strict=False) if not name)
    past_the_header = any(cells[len(names) :])
    last_named = max(index for index, name in enumerate(names) if name)
    fewest = last_named if names[last_named] == "rationale" else last_named + 1
    return not under_no_name and not past_the_header and len(cells) >= fewest


def _row(record: dict[str, str], order: dates.Order) -> Row:
    written = record["verdict"].upper()
    verdict = OLDER_VERDICTS.get(written, written)
    if verdict not in VERDICTS:
        raise Problem(f"{one_line(record['verdict'], 40)!r} is no verdict. Use one of: {', '.join(VERDICTS)}.")
    if len(record["rule_source"]) > 300:
        raise Problem("the rule_source has more than 300 characters. Shorten it.")
    return Row(
        date=dates.parse(record["date"], order),
        file=record["file"],
        line=_lines(record["line"]),
        rule_source=record["rule_source"],
        category=record["category"].lower(),
        severity=record["severity"].lower(),
        issue=record["issue"],
        verdict=verdict,
        rationale=record["rationale"],
    )


def _lines(text: str) -> str:
    plain = re.sub(r"(?i)\s|\bl(?=\d)|[.,]0+$", "", text).replace("\u2013", "-").replace("\u2014", "-")
    if plain.lower() in ("", "-", "n/a"):
        return ""
    if not LINES.fullmatch(plain):
        hint = " A spreadsheet may have made a date of it." if re.search(r"\d.*[a-zA-Z/]|[a-zA-Z]-\d", text) else ""
        raise Problem(f"{one_line(text, 40)!r} is no line. Use a number, or a range such as 10-12.{hint}")
    return plain
