"""Installed dependencies on disk.

cache/deps/KEY/files          what the install wrote; the only part that a sandbox sees
cache/deps/KEY/links.tar      node_modules, for the working copy
cache/deps/KEY/complete       written last
cache/deps/KEY.lock           shared while in use; hold it alone to remove the folder
cache/deps/KEY.install.lock   held by the one process that installs
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from django.conf import settings

from babysit import home
from babysit.environments import links
from babysit.sandbox import folders
from babysit.sandbox.kit import ISOLATED


@dataclass(frozen=True)
class Slot:
    folder: Path
    isolated: bool

    @classmethod
    def named(cls, key: str, *, isolated: bool) -> Self:
        return cls(settings.HOME / "cache" / "deps" / key, isolated)

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def archives(self) -> tuple[Path, ...]:
        return (self._links,) if self._links.exists() else ()

    @contextlib.contextmanager
    def filled(self, install: Callable[[Path], None]) -> Iterator[None]:
        """Keep the folder from being removed, having called `install` unless that was done before."""
        with home.locked(self.folder.with_suffix(".lock"), shared=True):
            with home.locked(self.folder.with_suffix(".install.lock")):
                if not self._marker.exists():
                    self._fill(install)
            os.utime(self.folder)  # the cache drops what was used longest ago
            yield

    def discard(self) -> None:
        """Waits for the runs that are using it."""
        with home.locked(self.folder.with_suffix(".lock")):
            self._marker.unlink(missing_ok=True)

    def _fill(self, install: Callable[[Path], None]) -> None:
        # In place, since a virtual environment can't be moved.
        folders.remove(self.folder)
        self.files.mkdir(parents=True)
        try:
            install(self.files)
            seen_at = ISOLATED.deps if self.isolated else self.files.resolve()
            links.pack(self.files / "node", seen_at / "node", self._links)
        except BaseException:
            folders.remove(self.folder)
            raise
        self._marker.touch()

    @property
    def _marker(self) -> Path:
        return self.folder / "complete"

    @property
    def _links(self) -> Path:
        return self.folder / "links.tar"
