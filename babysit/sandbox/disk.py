"""How much a run has written on the host's disk."""

import errno
import itertools
import os
import stat
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from babysit.sandbox import folders

_ENTRIES_AT_ONCE = 5000  # a long walk is made in steps, so that the other limits are watched meanwhile
_REST_PER_SECOND_WALKED = 12
_SHORTEST_REST_SECONDS = 0.1
_SMALLEST_ENTRY = 4096  # or empty files could use up the disk's inodes for nothing


class Meter:
    def __init__(self, written: Sequence[Path], limit: int) -> None:
        self._written = written
        self._limit = limit
        self._walk = self._totals()
        self._resting_until = time.monotonic() + _SHORTEST_REST_SECONDS

    def seems_full(self) -> bool:
        """Take the next step of a walk, if one is due. Cheap enough to ask at any time."""
        began = time.monotonic()
        if began < self._resting_until:
            return False
        totals = list(itertools.islice(self._walk, _ENTRIES_AT_ONCE))
        if len(totals) < _ENTRIES_AT_ONCE:
            self._walk = self._totals()
        ended = time.monotonic()
        self._resting_until = ended + max(_SHORTEST_REST_SECONDS, _REST_PER_SECOND_WALKED * (ended - began))
        return any(total > self._limit for total in totals)

    def ended_full(self) -> bool:
        """Count everything, once the run is over. Only then is it safe to open the folders that it locked."""
        for folder in self._written:
            folders.unlock(folder)
        return any(total > self._limit for total in self._totals())

    def _totals(self) -> Iterator[int]:
        """The running total of one walk."""
        seen = set()  # a file counts once, though it has several names or moves during the walk
        total = 0
        for path in itertools.chain.from_iterable(map(folders.tree, self._written)):
            try:
                status = os.lstat(path)
            except OSError as error:
                if error.errno == errno.ENAMETOOLONG:  # anything could lie below
                    yield self._limit + 1
                continue
            if (status.st_dev, status.st_ino) not in seen:
                seen.add((status.st_dev, status.st_ino))
                total += _size(status)
            yield total


def _size(status: os.stat_result) -> int:
    # A sparse file counts in full, as it would once it is copied.
    length = status.st_size if stat.S_ISREG(status.st_mode) else 0
    return max(length, status.st_blocks * 512, _SMALLEST_ENTRY)
