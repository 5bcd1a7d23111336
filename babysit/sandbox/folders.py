"""Folders on the host that a run uses: whose they are, and how they go away."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from babysit import lease

NOBODY = 65534
_PREFIX = "babysit-run-"
_GRACE_SECONDS = 3600  # pulling an image is not part of a run's time


def guest() -> tuple[int, int]:
    """The uid and gid inside a sandbox: Babysit's own, so that it owns what is installed, but never root."""
    return (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), os.getegid() or NOBODY)


@contextmanager
def scratch(seconds: float) -> Iterator[Path]:
    """A private folder for one run."""
    folder = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{lease.issue(seconds + _GRACE_SECONDS)}-")).resolve()
    try:
        yield folder
    finally:
        remove(folder)


def abandoned() -> list[Path]:
    """The scratch folders that this user's killed processes left."""
    found = []
    for folder in Path(tempfile.gettempdir()).resolve().glob(f"{_PREFIX}*"):
        with suppress(FileNotFoundError):
            status = folder.lstat()
            ours = stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
            if ours and lease.lapsed(folder.name.removeprefix(_PREFIX).partition("-")[0]):
                found.append(folder)
    return found


def sweep() -> int:
    folders = abandoned()
    for folder in folders:
        remove(folder)
    return len(folders)


def remove(folder: Path) -> None:
    unlock(folder)
    shutil.rmtree(folder, ignore_errors=True)


def unlock(folder: Path) -> None:
    """Make a tree deletable again. Go, for one, write-protects the folders that it downloads."""
    for path in _tree(folder):
        with suppress(OSError):
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode) and mode & stat.S_IRWXU != stat.S_IRWXU:
                path.chmod(stat.S_IMODE(mode) | stat.S_IRWXU)


def hand_over(folder: Path) -> None:
    """Give a folder that root made to the guest, who could otherwise not write there, or even read."""
    if os.geteuid() == 0 and folder.stat().st_uid != NOBODY:
        for path in reversed(list(_tree(folder))):  # the top goes last, as the sign that all is done
            os.lchown(path, NOBODY, NOBODY)


def _tree(folder: Path) -> Iterator[Path]:
    """Every path in a folder, following no link. A folder is yielded before it is entered."""
    yield folder
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in folders + files)
