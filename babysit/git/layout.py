"""A text's layout: its line ends, last newline and byte order mark. Nobody sees them, so an edit must keep them."""

import re
from difflib import SequenceMatcher

BOM = "\ufeff"
LINE = re.compile(r"[^\n]*\n|[^\n]+")
MOST_ALIGNED = 1_000  # lines; past this, matching the common ones too would take minutes


def with_lf(text: str) -> str:
    """As a reader is shown it: no byte order mark, and LF."""
    return "".join(_body(row) + "\n" if _end(row) else row for row in LINE.findall(text.removeprefix(BOM)))


def bare(text: str) -> str:
    """The same for texts that differ only in layout."""
    shown = with_lf(text)
    return shown if not shown or shown.endswith("\n") else shown + "\n"


def kept(old: str, new: str) -> str:
    """The new text in the old one's layout."""
    if not bare(old):
        return old + new.removeprefix(old)
    rows = LINE.findall(line_ends_kept(old.removeprefix(BOM), bare(new)))
    if rows and not old.endswith("\n"):
        rows[-1] = _body(rows[-1]) or rows[-1]  # an empty line is nothing but its end
    mark = BOM if old.startswith(BOM) else ""
    return mark + "".join(rows)


def line_ends_kept(old: str, new: str) -> str:
    """A line that stays keeps its end. Another gets that of the line that it replaces, or follows."""
    old_rows = LINE.findall(old)
    new_rows = LINE.findall(new)
    ends = [_end(row) for row in old_rows if _end(row)] or ["\n"]
    if len(set(ends)) == 1:
        origins = [0] * len(new_rows)
    else:
        origins = _origins([_body(row) for row in old_rows], [_body(row) for row in new_rows])
    new_ends = (ends[min(origin, len(ends) - 1)] for origin in origins)
    return "".join(_body(row) + end if _end(row) else row for row, end in zip(new_rows, new_ends, strict=True))


def _origins(old: list[str], new: list[str]) -> list[int]:
    """For each new line, the number of the old one that it stands for."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    old_middle = old[start : len(old) - end]
    new_middle = new[start : len(new) - end]
    matcher = SequenceMatcher(None, old_middle, new_middle, autojunk=len(new_middle) > MOST_ALIGNED)
    origins = list(range(start))
    for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        for offset in range(new_to - new_from):
            origins.append(max(0, start + min(old_from + offset, old_to - 1)))
    return [*origins, *range(len(old) - end, len(old))]


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (number for number, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(differing, min(len(one), len(other)))


def _body(row: str) -> str:
    return row[:-1].rstrip("\r") if row.endswith("\n") else row


def _end(row: str) -> str:
    return row[len(_body(row)) :]
