"""The archives from which a sandbox unpacks a working copy."""

import io
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from babysit.environments.subjects import Subject
from babysit.git import working_copy

KEPT = 2  # a bisection would otherwise keep a copy of every commit that it tries

Files = Mapping[str, tuple[bytes, bool]]  # each one's content, and whether it is executable


@dataclass
class Copies:
    subject: Subject
    scratch: Path
    made: list[str] = field(default_factory=list)  # trees, the last used last

    def of(self, revision: str) -> tuple[Path, ...]:
        tree = self.subject.mirror.tree(revision)
        files, git = self._paths(tree)
        if tree in self.made:
            self.made.remove(tree)
        else:
            self._make_room()
            self.subject.mirror.archive(revision, files)
            working_copy.archive_git(self.subject.mirror, tree, self.subject.tag, git)
        self.made.append(tree)
        return files, git

    def overlay(self, files: Files) -> Path:
        """Valid until the next call."""
        archive = self.scratch / "overlay.tar"
        archive.unlink(missing_ok=True)
        with tarfile.open(archive, "w") as tar:
            for path, (content, executable) in files.items():
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(content), 0o755 if executable else 0o644
                tar.addfile(member, io.BytesIO(content))
        return archive

    def _make_room(self) -> None:
        while len(self.made) >= KEPT:
            for archive in self._paths(self.made.pop(0)):
                archive.unlink()

    def _paths(self, tree: str) -> tuple[Path, Path]:
        return self.scratch / f"{tree}.tar", self.scratch / f"{tree}.git.tar"
