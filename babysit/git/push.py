"""Adding commits to a branch, and nothing else."""

import re

from babysit.git import command, history
from babysit.git.command import GitError, Remote
from babysit.git.mirror import Mirror

DENIED = re.compile(r"returned error: 40[134]|denied|Authentication failed|could not read Username|not found")


class PushRefused(GitError):
    """The server said no, so nothing changed."""


class BranchMoved(GitError):
    pass


def tip(mirror: Mirror, remote: Remote, branch: str) -> str:
    """Where the branch is now; empty if it is gone."""
    ref = f"refs/heads/{branch}"
    rows = (row.split("\t") for row in mirror.text("ls-remote", remote.url, ref, remote=remote).split("\n"))
    return next((row[0] for row in rows if row[-1] == ref), "")


def landed(mirror: Mirror, remote: Remote, branch: str, commit: str) -> bool:
    if now := tip(mirror, remote, branch):
        mirror.fetch(remote, now, f"refs/heads/{branch}")
    return bool(now) and history.contains(mirror, now, commit)


def push(mirror: Mirror, remote: Remote, branch: str, commit: str, *, onto: str) -> None:
    """Move the branch forward to `commit`, only if it is still at `onto`."""
    if not history.contains(mirror, commit, onto):
        raise ValueError(f"{commit} would rewrite {branch}")
    # A plain push would also succeed if someone had just moved the branch back, and undo that.
    lease = f"--force-with-lease=refs/heads/{branch}:{onto}"
    refspec = f"{commit}:refs/heads/{branch}"
    done = command.run(mirror.folder, "push", "--porcelain", lease, remote.url, refspec, remote=remote)
    if done.code == 0:
        return
    said = f"{done.err}\n{done.out.decode(errors='replace')}".strip()
    if "stale info" in said:  # git's own check, before it sends anything
        raise BranchMoved(f"{branch} moved before the push.")
    # After a dropped connection curl sends the push again, and the repeat is what gets rejected.
    if "[remote rejected]" in said and tip(mirror, remote, branch) != onto:
        raise GitError(f"{branch} moved during the push.")
    if "[remote rejected]" in said or DENIED.search(said):
        raise PushRefused(f"GitHub refused the push: {said}")
    raise GitError(f"The push did not finish: {said}")
