"""What everything on the local GitHub shares: its address, its one account, its clock and its numbers."""

import itertools
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

FIRST_NUMBER = 2**33  # GitHub's ids have outgrown 32 bits


class Host:
    def __init__(self, folder: Path | str, port: int) -> None:
        self.folder = Path(folder).resolve()
        self.port = port
        self.viewer = "sample-maintainer"
        self.fine_grained = False  # the kind of the viewer's token
        self.now: Callable[[], datetime] = lambda: datetime.now(UTC)
        self.lock = threading.RLock()  # never held while a callback runs
        self._numbers = itertools.count(FIRST_NUMBER)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def next_number(self) -> int:
        return next(self._numbers)
