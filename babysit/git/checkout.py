"""Taking a folder on this machine into a mirror, as it is now. The folder itself is only read."""

from dataclasses import dataclass
from pathlib import Path

from babysit import limits, process
from babysit.errors import Problem
from babysit.git import command, working_copy
from babysit.git.mirror import Mirror


@dataclass(frozen=True)
class Checkout:
    top: Path
    git_folder: Path | None

    @classmethod
    def holding(cls, path: Path) -> "Checkout":
        """A folder that is in no repository is taken as it is."""
        folder = path if path.is_dir() else path.parent
        top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)
        if not top:
            return cls(folder, None)
        dot_git = top / ".git"
        linked = dot_git.read_text().removeprefix("gitdir:").strip() if dot_git.is_file() else ".git"  # a worktree's
        return cls(top, top / linked)

    @property
    def tag(self) -> str:
        return working_copy.nearest_tag(self.git_folder, "HEAD") if self.git_folder else ""

    def tree(self, mirror: Mirror) -> str:
        """Of the files that are tracked or not ignored, with changes that are not committed."""
        with process.scratch() as scratch:
            work_tree = {"GIT_WORK_TREE": str(self.top)}
            env = work_tree | {"GIT_INDEX_FILE": str(scratch / "index")}
            there = ("-C", str(self.top), "-c", "core.fsmonitor=false")
            listing = (*there, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            listed = command.run(self.git_folder or mirror.folder, *listing, env=work_tree)
            if listed.code:
                raise Problem(f"The files of {self.top} cannot be listed. {listed.err}")
            names = [name for name in listed.out.split(b"\0") if name and self._is_file(name)]
            if sum(self._path(name).lstat().st_size for name in names) > limits.TREE:
                raise Problem(f"{self.top} has more than {limits.TREE:,} bytes of files. Name a project's folder.")
            mirror.git(*there, "update-index", "--add", "-z", "--stdin", stdin=b"\0".join([*names, b""]), env=env)
            return mirror.text("write-tree", env=env)

    def _is_file(self, name: bytes) -> bool:
        """Not one that was deleted, nor a submodule."""
        return self._path(name).is_symlink() or self._path(name).is_file()

    def _path(self, name: bytes) -> Path:
        return self.top / name.decode(errors="surrogateescape")
