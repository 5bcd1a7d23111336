"""What a run left in a folder on the host. Untrusted code wrote it, so no link is followed."""

import hashlib
import os
import stat
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from babysit import limits
from babysit.environments.prelude import BUILT
from babysit.git.mirror import SUBMODULE, SYMLINK, TreeEntry
from babysit.sandbox import folders

MOST_REPORTS = 2_000
REPORT_BYTES = 64 * limits.MB  # together


def pack(work: Path, tracked: Mapping[str, TreeEntry], archive: Path) -> list[str]:
    """Archives what differs from the tree. Returns the files of the tree that are gone."""
    present = dict(_entries(work))
    changed = [name for name, status in present.items() if not _is_unchanged(work / name, status, tracked.get(name))]
    # In the order of their making, which unpacking keeps: `make` must find each newer than its sources.
    # Links go last, so that nothing is unpacked through one.
    changed.sort(key=lambda name: (_turn(present[name].st_mode), present[name].st_mtime_ns))
    with tarfile.open(archive, "w") as tar:
        for name in changed:
            tar.add(work / name, name, recursive=False)
    archive.chmod(0o644)
    return [name for name, entry in tracked.items() if name not in present and entry.mode != SUBMODULE]


def reports(folder: Path) -> list[bytes]:
    found, room = [], REPORT_BYTES
    for path in sorted(folder.iterdir())[:MOST_REPORTS]:
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= room:
            found.append(path.read_bytes())
            room -= status.st_size
    return found


def _entries(work: Path) -> Iterator[tuple[str, os.stat_result]]:
    for path in map(Path, folders.tree(work)):
        name, status = str(path.relative_to(work)), path.lstat()
        is_gits = name == ".git" or (name.startswith(".git/") and not f"{name}/".startswith(f"{BUILT}/"))
        if name != "." and not is_gits and stat.S_IFMT(status.st_mode) in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK):
            yield name, status


def _turn(mode: int) -> int:
    return (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK).index(stat.S_IFMT(mode))


def _is_unchanged(path: Path, status: os.stat_result, entry: TreeEntry | None) -> bool:
    if not entry or entry.mode == SYMLINK or not stat.S_ISREG(status.st_mode) or status.st_size != entry.size:
        return False
    if bool(status.st_mode & stat.S_IXUSR) != entry.mode.endswith("755"):
        return False
    with path.open("rb") as file:
        header = b"blob %d\0" % status.st_size
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest() == entry.blob
