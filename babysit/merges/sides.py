"""Each conflicted file with its two sides, and the commits that made them."""

from collections.abc import Sequence
from dataclasses import dataclass

from babysit.git import history, markers
from babysit.git.history import Entry
from babysit.git.merging import Attempt, Conflict, Side
from babysit.merges.resolved import locks_to_remake
from babysit.text import clip, fenced, one_line, storable

MOST_FILES = 50
MOST_HUNKS = 20
MOST_COMMITS = 5
ROOM = 4_000  # characters of one quoted text
MOST_QUOTED = 3  # files, in a sentence


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one side did to a file."""

    commits: Sequence[Entry]  # the latest first
    diff: str  # from the common ancestor; empty for a lock file


@dataclass(frozen=True, kw_only=True)
class File:
    path: str
    said: str
    is_lock: bool
    hunks: Sequence[markers.Hunk]
    more_hunks: int
    branch: Work
    base: Work


def of(attempt: Attempt, most: int = MOST_FILES) -> list[File]:
    ancestor = history.merge_base(attempt.mirror, attempt.head, attempt.base)
    return [_file(attempt, conflict, ancestor) for conflict in list(attempt.conflicts.values())[:most]]


def for_a_brief(file: File) -> str:
    parts = [f"## A conflict\n{fenced(f'{file.path}: {file.said}')}"]
    if file.is_lock:
        return f"{parts[0]}\nIt is a lock file. Leave it alone."
    for hunk in file.hunks:
        parts += [
            f"At line {hunk.line}, this branch has:\n{fenced(hunk.branch)}",
            f"The common ancestor had:\n{fenced(hunk.ancestor)}",
            f"The base branch has:\n{fenced(hunk.base)}",
        ]
    if file.more_hunks:
        parts.append(f"The file has {file.more_hunks} more.")
    if not file.hunks:
        parts.append("It has no markers. Write it, delete it, or name a side in `take`.")
    for name, work in (("this branch", file.branch), ("the base branch", file.base)):
        log = "\n\n".join(f"{each.commit[:7]} by {each.author}: {clip(each.message, 600)}" for each in work.commits)
        parts.append(f"The latest commits to it on {name}:\n{fenced(log)}")
        parts.append(f"What {name} did to it:\n{fenced(work.diff, 'diff')}")
    return "\n".join(parts)


def quoted(attempt: Attempt) -> str:
    """Both intents in brief, for a person who must choose."""
    return " ".join(
        f"In {file.path}, this branch {_intent(file, Side.BRANCH)}, and the base {_intent(file, Side.BASE)}."
        for file in of(attempt, MOST_QUOTED)
    )


def _intent(file: File, side: Side) -> str:
    work = file.branch if side is Side.BRANCH else file.base
    commit = f"“{one_line(work.commits[0].subject, 100)}”" if work.commits else "a merge"
    if not file.hunks:
        return f"has {commit}"
    lines = file.hunks[0].branch if side is Side.BRANCH else file.hunks[0].base
    return f"has “{one_line(lines, 160)}” from {commit}" if lines.strip() else f"drops those lines in {commit}"


def _file(attempt: Attempt, conflict: Conflict, ancestor: str) -> File:
    is_lock = conflict.path in locks_to_remake(attempt)
    hunks = [] if is_lock else markers.hunks(conflict.text)
    paths = _names(attempt, conflict, ancestor)

    def work(tip: str, other: str) -> Work:
        commits = history.touching(attempt.mirror, tip, other, paths, MOST_COMMITS)
        diff = "" if is_lock else attempt.mirror.text("--literal-pathspecs", "diff", ancestor, tip, "--", *paths)
        return Work(commits=commits, diff=clip(diff, ROOM))

    return File(
        path=conflict.path,
        said=conflict.said,
        is_lock=is_lock,
        hunks=[_shortened(hunk) for hunk in hunks[:MOST_HUNKS]],
        more_hunks=len(hunks[MOST_HUNKS:]),
        branch=work(attempt.head, attempt.base),
        base=work(attempt.base, attempt.head),
    )


def _names(attempt: Attempt, conflict: Conflict, ancestor: str) -> list[str]:
    """Also the one that it had before a side renamed it."""
    before = attempt.mirror.files(ancestor)
    if conflict.path in before or not conflict.ancestor:
        return [conflict.path]
    former = (path for path, entry in before.items() if entry.blob == conflict.ancestor.blob)
    return [conflict.path, next(former, conflict.path)]


def _shortened(hunk: markers.Hunk) -> markers.Hunk:
    branch, ancestor, base = (storable(clip(text, ROOM)) for text in (hunk.branch, hunk.ancestor, hunk.base))
    return markers.Hunk(hunk.line, branch, ancestor, base)
