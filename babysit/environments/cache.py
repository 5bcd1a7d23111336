"""Tools, installed dependencies and builds on disk.

cache/SHELF/KEY/files          what was made
cache/SHELF/KEY/complete       written last, with what is known about it as JSON
cache/SHELF/KEY.lock           shared while in use; hold it alone to remove the folder
cache/SHELF/KEY.install.lock   held by the one process that fills it
"""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from django.conf import settings

from babysit import home
from babysit.sandbox import folders


class Shelf(StrEnum):
    TOOLS = "tools"
    DEPENDENCIES = "deps"
    BUILDS = "builds"


@dataclass(frozen=True)
class Slot:
    folder: Path

    @classmethod
    def named(cls, shelf: Shelf, key: str) -> Self:
        return cls(settings.HOME / "cache" / shelf / key)

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @contextlib.contextmanager
    def filled(self, fill: Callable[[], Any]) -> Iterator[Any]:
        """Keep the folder from being removed, having called `fill` unless that was done before.
        Gives what `fill` returned then, which must be fit for JSON."""
        with home.locked(self.folder.with_suffix(".lock"), shared=True):
            with home.locked(self.folder.with_suffix(".install.lock")):
                if not self._marker.exists():
                    self._fill(fill)
                known = json.loads(self._marker.read_text())
            os.utime(self.folder)  # the cache drops what was used longest ago
            yield known

    def discard(self) -> None:
        """Waits for the runs that are using it."""
        with home.locked(self.folder.with_suffix(".lock")):
            self._marker.unlink(missing_ok=True)

    def _fill(self, fill: Callable[[], Any]) -> None:
        # In place, since a virtual environment can't be moved.
        folders.remove(self.folder)
        self.files.mkdir(parents=True)
        self.files.chmod(0o755)  # whatever the umask: a sandbox's user may be another one
        try:
            known = fill()
        except BaseException:
            folders.remove(self.folder)
            raise
        unfinished = self._marker.with_suffix(".new")
        unfinished.write_text(json.dumps(known))
        unfinished.replace(self._marker)

    @property
    def _marker(self) -> Path:
        return self.folder / "complete"
