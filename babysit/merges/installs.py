"""What of a merge may be installed. An install has the network, so no word of a resolver's own takes part in it."""

import posixpath
import re
from collections.abc import Mapping

from babysit.environments import locks, recipes, subjects
from babysit.environments.subjects import Subject
from babysit.git import history, merging, trees
from babysit.git.merging import Side
from babysit.merges.resolved import Resolved

WORD = re.compile(r"[\w.@/-]+")
OUTSIDER = (
    "{path} must be made again with the network, and this pull request comes from outside. "
    "Choose “Install from this pull request” on its page and have it resolved again, or merge by hand."
)


def manifests(resolved: Resolved) -> list[str]:
    """Those that the resolver changed."""
    subject = Subject.of_merge(resolved.resolution.pull, resolved.attempt.head)
    return [path for path in resolved.changed if path in recipes.recipe_of(subject, path).manifests]


def new_words(resolved: Resolved, path: str) -> list[str]:
    conflict = resolved.attempt.conflicts.get(path)
    now, merged = resolved.texts(path)
    sides = (
        [merging.text_of(resolved.mirror, each) for each in (conflict.branch, conflict.base)] if conflict else [merged]
    )
    return sorted(set(WORD.findall(now)) - set(WORD.findall(" ".join(sides))))


def commit(resolved: Resolved, lock_texts: Mapping[str, str]) -> str:
    """With its manifests as they are resolved, and any other conflicted file as the branch has it."""
    attempt = resolved.attempt
    mirror = resolved.mirror
    tree = attempt.taking(attempt.favouring_the_branch(), dict.fromkeys(resolved.locks, Side.BASE))
    versions = {path: trees.version(mirror, resolved.tree, path) for path in manifests(resolved)}
    return attempt.commit(trees.edited(mirror, trees.with_versions(mirror, tree, versions), lock_texts))


def why_by_hand(resolved: Resolved, path: str) -> str:
    """Why this lock file cannot be made again here, or nothing."""
    tool = locks.tool_for(path)
    if not tool:
        return f"{path} is a lock file whose tool Babysit does not run. Merge by hand, and make it again with that."
    if not subjects.may_install(resolved.resolution.pull):
        return OUTSIDER.format(path=path)
    attempt = resolved.attempt
    ancestor = history.merge_base(attempt.mirror, attempt.head, attempt.base)
    names = {posixpath.basename(change.path) for change in history.changes(attempt.mirror, ancestor, attempt.head)}
    if tool.manifest not in names:
        return (
            f"This branch changes {path} and no {tool.manifest}, so making it again from the base's would undo that. "
            f"Merge by hand, and repeat the change with {tool.name}."
        )
    return ""
