"""Merging a base into a head, among a mirror's objects. No branch moves, and the commits made here are private."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto

from babysit.git import command, markers, trees
from babysit.git.command import GitError
from babysit.git.mirror import EXECUTABLE, REGULAR, Mirror
from babysit.git.trees import Version

NEVER = datetime(2000, 1, 1, tzinfo=UTC)  # so that every process makes the same commit
ANCESTOR_STAGE, BRANCH_STAGE, BASE_STAGE = "123"


class Side(StrEnum):
    BRANCH = auto()
    BASE = auto()


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """A file that git could not merge. A version is None where there is no such file."""

    path: str
    ancestor: Version | None
    branch: Version | None
    base: Version | None
    said: str  # git's account of it
    text: str  # with its markers; empty for a conflict that has none

    def on(self, side: Side) -> Version | None:
        return self.branch if side is Side.BRANCH else self.base


@dataclass(frozen=True, kw_only=True)
class Attempt:
    mirror: Mirror
    head: str
    base: str
    tree: str  # all that git could merge, and markers for the rest
    conflicts: Mapping[str, Conflict]  # by path

    def commit(self, tree: str = "") -> str:
        """Of that tree, or of another that resolves it."""
        return trees.commit(
            self.mirror,
            tree or self.tree,
            self.head,
            "Merge",
            author=trees.BABYSIT,
            committer=trees.BABYSIT,
            at=NEVER,
            merging=self.base,
        )

    def taking(self, tree: str, sides: Mapping[str, Side]) -> str:
        """The tree, with these conflicted files as one side has them."""
        versions = {path: self.conflicts[path].on(side) for path, side in sides.items()}
        return trees.with_versions(self.mirror, tree, versions)

    def favouring_the_branch(self) -> str:
        """A tree that has no markers, and nothing but what people committed."""
        return self.taking(self.tree, dict.fromkeys(self.conflicts, Side.BRANCH))

    def is_set_aside(self, path: str) -> bool:
        """Git renames a file that is in the way of a folder or a link."""
        return path.endswith((f"~{self.head}", f"~{self.base}"))


def attempt(mirror: Mirror, head: str, base: str) -> Attempt:
    done = command.run(mirror.folder, "-c", "merge.conflictStyle=diff3", "merge-tree", "--write-tree", "-z", head, base)
    if done.code not in (0, 1) or not done.out:
        raise GitError(f"The merge could not be tried. It needs git 2.38 or later. {done.err}")
    files, _, messages = done.out.decode(errors="replace").partition("\0\0")
    tree, *rows = files.rstrip("\0").split("\0")
    stages: dict[str, dict[str, Version]] = defaultdict(dict)
    for row in rows:
        facts, _, path = row.partition("\t")
        mode, blob, stage = facts.split()
        stages[path][stage] = Version(mode, blob)

    said = defaultdict(list)
    for path, message in _messages(messages):
        said[path].append(message.replace(head, markers.BRANCH).replace(base, f"the {markers.BASE}"))
    conflicts = {
        path: Conflict(
            path=path,
            ancestor=versions.get(ANCESTOR_STAGE),
            branch=versions.get(BRANCH_STAGE),
            base=versions.get(BASE_STAGE),
            said=" ".join(said[path]),
            text=_marked(text_of(mirror, trees.version(mirror, tree, path)), head, base),
        )
        for path, versions in stages.items()
    }
    relabelled = {path: conflict.text for path, conflict in conflicts.items() if conflict.text}
    return Attempt(
        mirror=mirror, head=head, base=base, tree=trees.edited(mirror, tree, relabelled), conflicts=conflicts
    )


def text_of(mirror: Mirror, version: Version | None) -> str:
    """To the byte, whatever its encoding. Empty for anything but a file."""
    if not version or version.mode not in (REGULAR, EXECUTABLE):
        return ""
    return mirror.git("cat-file", "blob", version.blob).decode(errors="surrogateescape")


def _marked(text: str, head: str, base: str) -> str:
    relabelled = markers.relabelled(text, head, base)
    return "" if relabelled == text else relabelled


def _messages(output: str) -> Iterator[tuple[str, str]]:
    """Each record is a count, that many paths, a kind and a message."""
    fields = iter(output.split("\0")[:-1])
    for number in fields:
        paths = [next(fields) for _ in range(int(number))]
        kind = next(fields)
        message = next(fields).strip()
        if kind.startswith("CONFLICT"):
            yield from ((path, message) for path in paths)
