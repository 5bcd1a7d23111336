"""A bare copy of a repository. Files are read from git's objects and never checked out on the host,
so no symlink, hook or filter in them can act."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from babysit import home, limits
from babysit.errors import Problem
from babysit.git import command
from babysit.git.command import GitError, Remote
from babysit.text import storable

SYMLINK, SUBMODULE, EXECUTABLE, REGULAR = "120000", "160000", "100755", "100644"
# Overrides a repository's .gitattributes, which could otherwise drop or rewrite files in an archive.
ATTRIBUTES = "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding !diff\n"


@dataclass(frozen=True)
class TreeEntry:
    mode: str
    blob: str
    size: int


@dataclass(frozen=True)
class Mirror:
    folder: Path

    @classmethod
    def open(cls, folder: Path) -> Self:
        mirror, attributes = cls(folder), folder / "info" / "attributes"
        if not attributes.exists():
            with home.locked(folder / "fetch.lock"):
                mirror.git("init", "--bare", "--template=")
                attributes.parent.mkdir(exist_ok=True)
                attributes.with_suffix(".new").write_text(ATTRIBUTES)
                attributes.with_suffix(".new").replace(attributes)
        return mirror

    def git(self, *args: str, **options: Any) -> bytes:
        done = command.run(self.folder, *args, **options)
        if done.code:
            raise GitError(f"git {args[0]} failed: {done.err}")
        return done.out

    def text(self, *args: str, **options: Any) -> str:
        return storable(self.git(*args, **options).decode(errors="replace")).removesuffix("\n")

    def has(self, commit: str) -> bool:
        """Whether the commit is here with all its history; a killed fetch can leave only a part."""
        unreferenced = command.run(self.folder, "rev-list", "-n1", commit, "--not", "--all", "--")
        return unreferenced.code == 0 and not unreferenced.out

    def fetch(self, remote: Remote, commit: str, ref: str = "") -> None:
        """Get a commit, through `ref` if that still leads to it, and keep it past any force-push."""
        if self.has(commit):
            return
        with home.locked(self.folder / "fetch.lock"):
            for stale in self.folder.glob("refs/**/*.lock"):  # only a killed fetch leaves these
                stale.unlink()
            options = ("fetch", "--quiet", "--no-write-fetch-head", remote.url)
            if ref:  # with the tags in its history, which a project's version may come from
                command.run(self.folder, *options, f"+{ref}:refs/fetched", remote=remote)
            if self.has(commit):
                self.git("update-ref", f"refs/kept/{commit}", commit)
            else:
                self.git(*options, "--no-tags", f"+{commit}:refs/kept/{commit}", remote=remote)

    def tree(self, revision: str) -> str:
        return _tree(self, revision)

    def files(self, revision: str) -> Mapping[str, TreeEntry]:
        return _files(self, revision)

    def read(self, revision: str, path: str) -> bytes:
        entry = self.files(revision).get(path)
        if entry is None or entry.mode == SUBMODULE:
            raise Problem(f"There is no file {path}. Paths start at the repository's root.")
        if entry.size > limits.FILE:
            raise Problem(f"{path} has {entry.size:,} bytes; the limit is {limits.FILE:,}. Search it instead.")
        return self.git("cat-file", "blob", entry.blob)

    def read_text(self, revision: str, path: str) -> str:
        content = self.read(revision, path)
        if self.files(revision)[path].mode == SYMLINK:
            raise Problem(f"{path} is a symbolic link to {content.decode(errors='replace')}; it is not followed.")
        if b"\0" in content:
            raise Problem(f"{path} is not a text file.")
        return content.decode("utf-8-sig", errors="replace")

    def search(self, revision: str, pattern: str, within: str = "") -> list[tuple[str, int, str]]:
        """Path, line number and text of each line that matches an extended regular expression."""
        paths = [within] if within else []
        done = command.run(self.folder, "grep", "-nIzE", "-e", pattern, revision, "--", *paths)
        if done.code > 1:
            raise GitError(f"The search failed: {done.err}")
        rows = (row.split("\0", 2) for row in done.out.decode(errors="replace").split("\n"))
        return [(row[0].partition(":")[2], int(row[1]), storable(row[2])) for row in rows if len(row) == 3]

    def archive(self, revision: str, to: Path) -> None:
        if (size := sum(entry.size for entry in self.files(revision).values())) > limits.TREE:
            raise Problem(f"The repository's files have {size:,} bytes; the limit is {limits.TREE:,}.")
        self.git("-c", "tar.umask=022", "archive", "--format=tar", f"--output={to}", f"{revision}^{{tree}}")


@functools.lru_cache(maxsize=64)
def _tree(mirror: Mirror, revision: str) -> str:
    return mirror.text("rev-parse", "--verify", f"{revision}^{{tree}}")


@functools.lru_cache(maxsize=8)
def _files(mirror: Mirror, revision: str) -> dict[str, TreeEntry]:
    entries = {}
    for row in mirror.git("ls-tree", "-rlz", revision).decode(errors="replace").split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        mode, _, blob, size = facts.split()
        entries[path] = TreeEntry(mode, blob, int(size) if size.isdecimal() else 0)
    return entries
