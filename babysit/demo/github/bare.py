"""A bare git repository, driven without a working tree and without the user's configuration."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

Files = Mapping[str, str | bytes | None]  # None deletes the file

_CONFIG = """\
[core]
bare = true
repositoryformatversion = 0
[gc]
auto = 0
[http]
receivepack = true
[receive]
autogc = false
denyNonFastForwards = true
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
"""


class GitFailed(Exception):
    pass


class Bare:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._texts: dict[tuple[str, str], str | None] = {}
        shutil.rmtree(path, ignore_errors=True)  # the state that went with an earlier one was only in memory
        for folder in ("objects", "refs"):
            (path / folder).mkdir(parents=True)
        (path / "HEAD").write_text("ref: refs/heads/main\n")
        (path / "config").write_text(_CONFIG)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, check: bool = True) -> bytes:
        isolated = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(self.path),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        done = subprocess.run(
            ["git", *args], input=stdin, capture_output=True, env={**isolated, **(env or {})}, timeout=120
        )
        if check and done.returncode:
            raise GitFailed(f"git {' '.join(args)}: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def git(self, *args: str) -> str:
        return self.run(*args).decode(errors="replace").strip()

    def branches(self) -> dict[str, str]:
        lines = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
        return dict(line.split() for line in lines.splitlines())

    def text(self, commit: str, path: str) -> str | None:
        if (commit, path) not in self._texts:
            try:
                found = self.run("cat-file", "blob", f"{commit}:{path}").decode(errors="replace")
            except GitFailed:
                found = None
            self._texts[commit, path] = found
        return self._texts[commit, path]

    def commit(self, ref: str, parent: str, files: Files, message: str, author: str, time: datetime) -> str:
        """Make a commit on top of `parent`, if there is one, and point `ref` at it."""
        who = f"{author} <{_email(author)}> {int(time.timestamp())} +0000"
        script = [
            f"commit {ref}\nmark :1\ncommitter {who}\n".encode(),
            _data(f"{message}\n".encode()),
            f"from {parent}\n".encode() if parent else b"",
            *(_change(path, content) for path, content in files.items()),
            b"\nget-mark :1\n",
        ]
        return self.run("fast-import", "--quiet", "--force", stdin=b"".join(script)).decode().strip()

    def tree_with(self, parent: str, files: Files) -> str:
        """Each file that is written is a plain one, as through GitHub's API."""
        script = [
            f"commit refs/scratch\ncommitter sample <{_email('sample')}> 0 +0000\ndata 0\nfrom {parent}\n".encode(),
            *(_change(path, content, may_run=False) for path, content in files.items()),
        ]
        self.run("fast-import", "--quiet", "--force", stdin=b"".join(script))
        return self.git("rev-parse", "refs/scratch^{tree}")

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.git("rev-list", "-1", ancestor, f"^{commit}")

    def merged_tree(self, ours: str, theirs: str) -> str | None:
        """None if the two conflict. Needs git 2.38."""
        try:
            return self.git("merge-tree", "--write-tree", ours, theirs)
        except GitFailed:
            return None

    def replayed(self, since: str, until: str, onto: str) -> str:
        """The last of the new commits. Each patch must apply as it is."""
        index = {"GIT_INDEX_FILE": str(self.path / "replay-index")}
        for commit in self.git("rev-list", "--reverse", "--no-merges", f"{since}..{until}").split():
            self.run("read-tree", onto, env=index)
            self.run("apply", "--cached", stdin=self.run("diff", "--binary", f"{commit}^", commit), env=index)
            tree = self.run("write-tree", env=index).decode().strip()
            author, time, message = self.git("log", "-1", "--format=%cn%n%cI%n%B", commit).split("\n", 2)
            onto = self.commit_tree(tree, [onto], message, author, datetime.fromisoformat(time))
        return onto

    def commit_tree(self, tree: str, parents: Sequence[str], message: str, author: str, time: datetime) -> str:
        who = {"NAME": author, "EMAIL": _email(author), "DATE": f"{int(time.timestamp())} +0000"}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        made = self.run(
            "commit-tree", tree, *(word for each in parents for word in ("-p", each)), "-m", message, env=env
        )
        return made.decode().strip()


def _email(login: str) -> str:
    return f"{login}@example.com"


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _change(path: str, content: str | bytes | None, may_run: bool = True) -> bytes:
    quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    if content is None:
        return f'D "{quoted}"\n'.encode()
    raw = content.encode() if isinstance(content, str) else content
    mode = "100755" if may_run and raw.startswith(b"#!") else "100644"
    return f'M {mode} inline "{quoted}"\n'.encode() + _data(raw)
