"""Follows one run, in any sandbox, and turns what it saw into a result."""

import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from babysit.sandbox.disk import Meter
from babysit.sandbox.output import Output
from babysit.sandbox.values import Limits, Result, SandboxError, Stop

TICK_SECONDS = 0.05


class Every:
    """Says "now" at most once in so many seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last = time.monotonic()

    def due(self) -> bool:
        if time.monotonic() - self._last < self._seconds:
            return False
        self._last = time.monotonic()
        return True


class Watch:
    def __init__(self, limits: Limits, written: Sequence[Path], on_output: Callable[[str], None] | None) -> None:
        self.limits = limits
        self.output = Output()  # the command's
        self.reports = Output()  # launch.sh's, and the errors of whatever starts it
        self._disk = Meter(written, limits.disk)
        self._on_output = on_output
        self._progress = Every(1)
        self._shown = 0
        self._began = time.monotonic()
        self._seconds = 0.0

    def tick(self) -> Stop:
        """Pass on new output, and check the limits that every sandbox enforces alike."""
        if self._on_output and self.output.size > self._shown and self._progress.due():
            self._shown = self.output.size
            self._on_output(self.output.text())
        if self._flooded():
            return "output"
        if self._disk.seems_full():
            return "disk"
        return "time" if time.monotonic() - self._began > self.limits.seconds else ""

    def end(self) -> None:
        """Stop the clock: tidying up is not part of a run's time."""
        self._seconds = time.monotonic() - self._began

    def reported_exit(self) -> int | None:
        codes = re.findall(r"^babysit: exit (\d{1,3})$", self.reports.text(), re.MULTILINE)
        return int(codes[-1]) if codes else None

    def result(self, exit_code: int | None, stopped: Stop) -> Result:
        stopped = stopped or self._reported_stop() or self._excess_at_the_end()
        if not stopped and not self._reported("started"):
            cause = re.sub(r"(?m)^babysit: .*", "", self.reports.text()).strip()[-2000:]
            raise SandboxError(f"The sandbox could not start the command: {cause or 'it gave no reason.'}")
        return Result(
            exit_code=None if stopped else exit_code,
            output=self.output.text(),
            seconds=self._seconds,
            stopped=stopped,
            truncated=self.output.dropped > 0,
        )

    def _excess_at_the_end(self) -> Stop:
        if self._flooded():
            return "output"
        return "disk" if self._disk.ended_full() else ""

    def _flooded(self) -> bool:
        return self.output.size > self.limits.output or self.reports.dropped > 0

    def _reported_stop(self) -> Stop:
        if self._reported("stopped memory"):
            return "memory"
        return "processes" if self._reported("stopped processes") else ""

    def _reported(self, event: str) -> bool:
        return f"babysit: {event}\n" in self.reports.text()
