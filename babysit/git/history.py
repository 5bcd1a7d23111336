"""Questions about commits."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from babysit.git import command
from babysit.git.mirror import Mirror


@dataclass(frozen=True)
class Change:
    path: str
    added: int
    removed: int


@dataclass(frozen=True)
class Entry:
    """A commit in a log."""

    commit: str
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def merge_base(mirror: Mirror, one: str, other: str) -> str:
    """Empty when the two share no history."""
    return command.run(mirror.folder, "merge-base", one, other).out.decode().strip()


def contains(mirror: Mirror, tip: str, commit: str) -> bool:
    return command.run(mirror.folder, "merge-base", "--is-ancestor", commit, tip).code == 0


def commits(mirror: Mirror, since: str, until: str, *options: str) -> list[str]:
    """Those that `until` has and `since` lacks, oldest first."""
    return mirror.text("rev-list", "--reverse", *options, until, f"^{since}").split()


def children(mirror: Mirror, parent: str, tip: str) -> list[str]:
    """Those up to `tip` that have it as their only parent."""
    rows = (row.split() for row in mirror.text("rev-list", "--parents", tip, f"^{parent}").splitlines())
    return [commit for commit, *parents in rows if parents == [parent]]


def is_signed(mirror: Mirror, commit: str) -> bool:
    """Whether it carries a signature. Only GitHub can say whose that is."""
    headers, _, _ = mirror.git("cat-file", "commit", commit).partition(b"\n\n")
    return b"\ngpgsig" in headers


def committed_at(mirror: Mirror, commit: str) -> datetime:
    return datetime.fromtimestamp(int(mirror.text("log", "-n1", "--format=%ct", commit) or 0), UTC)


def subjects(mirror: Mirror, tip: str, most: int = 10) -> list[str]:
    return mirror.text("log", "--no-merges", "--format=%s", f"-n{most}", tip).split("\n")


def changes(mirror: Mirror, old: str, new: str) -> list[Change]:
    rows = mirror.git("diff", "--numstat", "--no-renames", "-z", old, new).decode(errors="replace")
    fields = (row.split("\t", 2) for row in rows.split("\0")[:-1])
    return [Change(path, _lines(added), _lines(removed)) for added, removed, path in fields]


def diff(mirror: Mirror, old: str, new: str, path: str = "") -> str:
    return mirror.text("diff", old, new, "--", *([f":(literal){path}"] if path else []))


def of_line(mirror: Mirror, tip: str, path: str, line: int) -> str:
    """The latest commits that changed a line, each with its message and that part of its patch."""
    header = "--format=commit %H%n%an, %as%n%n%B"
    return mirror.text("log", "-n10", header, "--no-ext-diff", "--no-textconv", f"-L{line},{line}:{path}", tip)


def touching(mirror: Mirror, tip: str, since: str, paths: Iterable[str], most: int) -> list[Entry]:
    """The latest commits that `tip` has and `since` lacks, and that change one of these files."""
    options = (f"-n{most}", "--no-merges", "-z", "--format=%H%n%an%n%B")
    log = mirror.git("--literal-pathspecs", "log", *options, tip, f"^{since}", "--", *paths).decode(errors="replace")
    fields = (entry.split("\n", 2) for entry in log.split("\0") if entry)
    return [Entry(commit, author, message.strip()) for commit, author, message in fields]


def patches_touching(mirror: Mirror, since: str, until: str, paths: list[str]) -> dict[str, str]:
    """The whole patch of each of the latest commits that touch one of these files."""
    options = ("-n30", "--no-merges", "--format=%x01%H", "-p", "-U0", "--no-renames", "--full-diff")
    log = mirror.text("--literal-pathspecs", "log", *options, until, f"^{since}", "--", *paths)
    return {sha: patch for sha, _, patch in (entry.partition("\n") for entry in f"\n{log}".split("\n\x01")[1:])}


def conflicts(mirror: Mirror, base: str, head: str) -> list[str]:
    """The files that would conflict; none where git is older than 2.38 and cannot say."""
    done = command.run(mirror.folder, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
    return done.out.decode(errors="replace").split("\0")[1:-1] if done.code == 1 else []


def _lines(figure: str) -> int:
    return int(figure) if figure.isdecimal() else 0  # "-" for a binary file
