"""Folders on the host that a run uses: whose they are, and how they go away."""

import os
import shutil
import stat
import subprocess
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
def scratch(seconds: float, root: Path | None = None) -> Iterator[Path]:
    """A private folder for one run, in `root` or else in the system's temporary folder."""
    if root:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
    prefix = f"{_PREFIX}{lease.issue(seconds + _GRACE_SECONDS)}-"
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=root)).resolve()
    try:
        yield folder
    finally:
        remove(folder)


def abandoned(root: Path | None = None) -> list[Path]:
    """The scratch folders that this user's killed processes left."""
    found = []
    for folder in Path(root or tempfile.gettempdir()).resolve().glob(f"{_PREFIX}*"):
        with suppress(FileNotFoundError):
            status = folder.lstat()
            ours = stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
            if ours and lease.lapsed(folder.name.removeprefix(_PREFIX).partition("-")[0]):
                found.append(folder)
    return found


def sweep(root: Path | None = None) -> int:
    folders = abandoned(root)
    for folder in folders:
        remove(folder)
    return len(folders)


def remove(folder: Path) -> None:
    unlock(folder)
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():  # it may be deeper than Python can go
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, folder.absolute()], stderr=subprocess.DEVNULL, check=False)


def unlock(folder: Path) -> None:
    """Make a tree readable and deletable again. Go, for one, write-protects the folders that it downloads."""
    _grant(folder, to_folders=stat.S_IRWXU, to_files=stat.S_IRUSR)


def open_up(folder: Path) -> None:
    """Let any user who can reach a tree read it."""
    _grant(folder, to_folders=0o755, to_files=0o444)


def is_open(folder: Path) -> bool:
    return folder.stat().st_mode & 0o755 == 0o755


def _grant(folder: Path, *, to_folders: int, to_files: int) -> None:
    rights = {stat.S_IFDIR: to_folders, stat.S_IFREG: to_files}
    for path in tree(folder):
        with suppress(OSError):
            mode = os.lstat(path).st_mode
            needed = rights.get(stat.S_IFMT(mode), 0)
            if mode & needed != needed:
                Path(path).chmod(stat.S_IMODE(mode) | needed)


def hand_over(folder: Path) -> None:
    """Give a folder that root made to the guest, who could otherwise not write there, or even read."""
    if os.geteuid() == 0 and folder.stat().st_uid != NOBODY:
        for path in reversed(list(tree(folder))):  # the top goes last, as the sign that all is done
            os.lchown(path, NOBODY, NOBODY)


def tree(folder: Path) -> Iterator[str]:
    """Every path in a folder, following no link. A folder is yielded before it is entered."""
    yield str(folder)
    waiting = [str(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                yield entry.path
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
