"""Lays cached node_modules folders into a working copy, as real folders full of links.

Tools can then write their caches there, and a workspace's relative links lead into the working copy.
An install wrote what is read here, so no link is followed and no file is opened.
"""

import os
import tarfile
from collections.abc import Iterator
from pathlib import Path


def pack(harvest: Path, seen_at: Path, archive: Path) -> None:
    """`seen_at` is where a sandbox finds `harvest`. With no node_modules folder, no archive is written."""
    folders = list(_module_folders(harvest))
    if not folders:
        return
    with tarfile.open(archive, "w") as tar:
        for entry in (entry for folder in folders for entry in _entries(folder)):
            name = entry.relative_to(harvest)
            member = tarfile.TarInfo(str(name))
            member.type = tarfile.SYMTYPE
            member.linkname = str(entry.readlink() if entry.is_symlink() else seen_at / name)
            tar.addfile(member)
    archive.chmod(0o644)


def _module_folders(harvest: Path) -> Iterator[Path]:
    if not _is_folder(harvest):
        return
    for parent, folders, _ in os.walk(harvest):
        if "node_modules" in folders:
            folders.remove("node_modules")
            yield from filter(_is_folder, [Path(parent, "node_modules")])


def _entries(modules: Path) -> Iterator[Path]:
    for entry in sorted(modules.iterdir()):
        if (entry.name == ".bin" or entry.name.startswith("@")) and _is_folder(entry):
            yield from sorted(entry.iterdir())
        else:
            yield entry


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()
