"""A resolution, applied to one attempt at the merge: its tree, and what git alone can say of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from babysit.environments import locks
from babysit.errors import Problem
from babysit.git import history, markers, merging, trees
from babysit.git.merging import Attempt, Side
from babysit.git.mirror import Mirror
from babysit.merges.models import Merge, Resolution
from babysit.pulls import access
from babysit.text import digest


@dataclass(frozen=True)
class Resolved:
    attempt: Attempt
    resolution: Resolution

    @classmethod
    def of(cls, resolution: Resolution, head: str, base: str) -> "Resolved":
        mirror = access.mirror(resolution.pull, head, base)
        return cls(merging.attempt(mirror, head, base), resolution)

    @property
    def mirror(self) -> Mirror:
        return self.attempt.mirror

    @property
    def conflicts(self) -> str:
        """A digest. Where there are markers, the patch itself tells whether it still fits."""
        described = []
        for path, conflict in self.attempt.conflicts.items():
            is_about_whole_files = path in self.resolution.take or not conflict.text
            described.append((path, is_about_whole_files and (conflict.branch, conflict.base)))
        return digest(described)

    @property
    def locks(self) -> list[str]:
        return locks_to_remake(self.attempt)

    @cached_property
    def tree(self) -> str:
        """Its lock files are still the base's. Raises DoesNotApply."""
        patch = self.resolution.patch
        tree = trees.patched(self.mirror, self.attempt.tree, patch) if patch else self.attempt.tree
        sides = {path: Side(side) for path, side in self.resolution.take.items()}
        return self.attempt.taking(tree, sides | dict.fromkeys(self.locks, Side.BASE))

    @cached_property
    def changed(self) -> list[str]:
        """By the resolver."""
        changes = history.changes(self.mirror, self.attempt.tree, self.tree)
        return [change.path for change in changes if change.path not in self.locks]

    @property
    def still_marked(self) -> list[str]:
        paths = dict.fromkeys([*self.attempt.conflicts, *self.changed])
        present = [path for path in paths if path in self.mirror.files(self.tree)]
        return [path for path in present if self.attempt.is_set_aside(path) or markers.left_in(*self.texts(path))]

    @property
    def beyond(self) -> list[str]:
        """The files that it changes where git had no conflict."""
        return [path for path in self.changed if not self._is_within_conflicts(path)]

    def texts(self, path: str) -> tuple[str, str]:
        """Of a file as it is resolved, and as git left it."""
        resolved, conflicted = (trees.version(self.mirror, tree, path) for tree in (self.tree, self.attempt.tree))
        return merging.text_of(self.mirror, resolved), merging.text_of(self.mirror, conflicted)

    def fate(self, path: str) -> str:
        conflict = self.attempt.conflicts[path]
        version = trees.version(self.mirror, self.tree, path)
        if not version:
            return "deleted"
        if version == conflict.branch:
            return "as this branch has it"
        return "as the base has it" if version == conflict.base else "resolved line by line"

    def with_locks(self, texts: Mapping[str, str]) -> str:
        return trees.edited(self.mirror, self.tree, texts)

    def _is_within_conflicts(self, path: str) -> bool:
        conflict = self.attempt.conflicts.get(path)
        if not conflict:
            return False
        return not conflict.text or markers.changes_only_hunks(*self.texts(path))


def locks_to_remake(attempt: Attempt) -> list[str]:
    """One that a side deleted is the resolver's to decide."""
    return [each.path for each in attempt.conflicts.values() if locks.is_lock(each.path) and each.branch and each.base]


def rebuilt(merge: Merge) -> Mirror:
    """This machine's mirror, once it has the merge's tree. Another machine may have checked it."""
    resolved = Resolved.of(merge.resolution, merge.head, merge.base)
    if resolved.with_locks(merge.locks) != merge.tree:
        raise Problem("This machine's git merges the base otherwise than it was checked. Have it resolved again.")
    return resolved.mirror
