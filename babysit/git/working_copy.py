"""The .git folder of a sandbox's working copy: one tree, no history, no remote and no credential."""

import tarfile
from datetime import UTC, datetime
from pathlib import Path

from babysit import process
from babysit.git import command, trees
from babysit.git.mirror import Mirror

BRANCH = "main"
NAME, EMAIL = trees.BABYSIT
DATE = datetime(2020, 1, 1, tzinfo=UTC)  # fixed, so that the same tree always gets the same commit
CONFIG = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n[gc]\n\tauto = 0\n"


def nearest_tag(git_folder: Path, commit: str) -> str:
    """The release that a commit follows, for projects that take their version from git."""
    done = command.run(git_folder, "describe", "--tags", "--abbrev=0", "--match=*[0-9]*", commit)
    return done.out.decode(errors="replace").strip() if done.code == 0 else ""


def archive_git(mirror: Mirror, tree: str, tag: str, to: Path) -> None:
    """A tag goes on an empty parent, since the tree is not that release."""
    release = _commit(mirror, mirror.text("mktree"), "") if tag else ""
    commit = _commit(mirror, tree, release)
    with process.scratch() as folder:
        for name in ("objects/pack", "refs/heads", "refs/tags", "hooks", "info"):
            (folder / name).mkdir(parents=True)
        pack = str(folder / "objects" / "pack" / "pack")
        mirror.git("pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", pack, stdin=commit.encode())
        mirror.git("read-tree", tree, env={"GIT_INDEX_FILE": str(folder / "index")})
        (folder / "HEAD").write_text(f"ref: refs/heads/{BRANCH}\n")
        (folder / "config").write_text(CONFIG)
        (folder / "refs" / "heads" / BRANCH).write_text(f"{commit}\n")
        (folder / "packed-refs").write_text(f"{release} refs/tags/{tag}\n" if tag else "", encoding="utf-8")
        with tarfile.open(to, "w") as tar:
            tar.add(folder, ".git")
    to.chmod(0o644)


def _commit(mirror: Mirror, tree: str, parent: str) -> str:
    return trees.commit(
        mirror, tree, parent, "The working copy", author=trees.BABYSIT, committer=trees.BABYSIT, at=DATE
    )
