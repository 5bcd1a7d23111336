"""What is kept of an Actions log. It is cut as it arrives, since it can be of any size."""

import re
from collections import deque

from babysit.checks.cutting import CUT, ERROR, STEP, TELLING, is_between_steps
from babysit.text import lines, mask, plain, storable

STEP_KEPT = 150_000  # characters from the end of the first step that failed
AROUND_KEPT = 50_000  # of what precedes it, and of what leads up to later errors
MOST_TELLING = 100  # lines that look like errors, from the part that is cut
WIDEST = 1_000  # characters of one line
WIDEST_RAW = 8_000  # bytes of one line, with its colours
STAMP = re.compile(r"(?m)^\ufeff?(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?)?")


class Stretch:
    """Lines that follow each other: the first, the last ones, and the first errors between."""

    def __init__(self, size: int) -> None:
        self._room = size
        self._start: list[str] = []
        self._end: deque[str] = deque()
        self._is_cut = False

    def add(self, row: str) -> None:
        if not self._start:
            self._start.append(row)
            return
        self._end.append(row)
        self._room -= len(row) + 1
        while self._room < 0:
            dropped = self._end.popleft()
            self._room += len(dropped) + 1
            self._is_cut = True
            if len(self._start) <= MOST_TELLING and TELLING.search(dropped):
                self._start.append(dropped)

    def extend(self, other: "Stretch") -> None:
        for row in other.rows():
            self.add(row)

    def rows(self) -> list[str]:
        return [*self._start, *([CUT] if self._is_cut else []), *self._end]


class Keeper:
    """Keeps the first step that failed, whatever surrounds it. With no error, that is the last step."""

    def __init__(self) -> None:
        self._before = Stretch(AROUND_KEPT)
        self._step = Stretch(STEP_KEPT)
        self._after = Stretch(AROUND_KEPT)
        self._since_error = Stretch(STEP_KEPT)  # only clearing up, unless another error follows
        self._has_failed = False
        self._step_is_over = False
        self._previous = ""
        self._unfinished = b""

    def receive(self, chunk: bytes) -> None:
        finished, newline, rest = (self._unfinished + chunk).rpartition(b"\n")
        self._unfinished = rest[:WIDEST_RAW]
        if newline:
            text = plain(storable((finished + newline).decode(errors="replace")))
            for row in lines(STAMP.sub("", text)):
                self._add(row[:WIDEST])

    def text(self) -> str:
        """Without times, colours, credentials, or the clearing up that follows the last error."""
        if self._unfinished:
            self.receive(b"\n")
        parts = (stretch.rows() for stretch in (self._before, self._step, self._after))
        return "\n".join(mask("\n".join(rows)) for rows in parts if rows)

    def _add(self, row: str) -> None:
        if self._has_failed:
            self._add_after_an_error(row)
        else:
            if row.startswith(STEP):
                self._before.extend(self._step)
                self._step = Stretch(STEP_KEPT)
            self._step.add(row)
            self._has_failed = row.startswith(ERROR)
        self._previous = row

    def _add_after_an_error(self, row: str) -> None:
        if not self._step_is_over and is_between_steps(self._previous, row):
            self._step_is_over = True
            self._since_error = Stretch(AROUND_KEPT)
        self._since_error.add(row)
        if row.startswith(ERROR):
            stretch = self._after if self._step_is_over else self._step
            stretch.extend(self._since_error)
            self._since_error = Stretch(AROUND_KEPT if self._step_is_over else STEP_KEPT)
