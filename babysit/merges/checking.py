"""Checking a resolution for one head and one base: its text, then its lock files, then its runs."""

from dataclasses import dataclass, field
from datetime import datetime

from babysit import limits
from babysit.environments import locks, runs
from babysit.environments.models import Run
from babysit.environments.obstacles import Unready
from babysit.environments.subjects import Subject
from babysit.git import patches, trees
from babysit.merges import installs
from babysit.merges.models import Merge
from babysit.merges.resolved import Resolved
from babysit.merges.trials import Trials
from babysit.text import clip, digest, listing

Result = Merge.Result
WORST_FIRST = (Result.FAILED, Result.COULD_NOT_RUN, Result.UNCLEAR, Result.PASSED)
OTHER_CONFLICTS = "The head or the base has moved, and the conflicts are no longer the same."


class _Unsound(Exception):
    def __init__(self, result: Result, why: str) -> None:
        self.result = result
        self.why = why


@dataclass
class Checked:
    """A merge that is not saved yet."""

    merge: Merge
    runs: list[Run] = field(default_factory=list)

    def save(self) -> None:
        self.merge.save()
        self.merge.runs.set(self.runs)


def check(resolved: Resolved, since: datetime) -> Checked:
    """The parents' runs that were made `since` are used again."""
    attempt = resolved.attempt
    resolution = resolved.resolution
    checked = Checked(Merge(pull=resolution.pull, resolution=resolution, head=attempt.head, base=attempt.base))
    merge = checked.merge
    try:
        _check_text(resolved)
        for path in resolved.locks:
            merge.locks[path] = _remade(resolved, path, checked.runs)
        _describe(merge, resolved)
        _try(checked, resolved, since)
    except _Unsound as unsound:
        merge.result = unsound.result
        merge.notes = [unsound.why]
    except Unready as unready:
        merge.result = Result.BY_HAND
        merge.notes = [str(unready)]
    return checked


def _check_text(resolved: Resolved) -> None:
    if resolved.conflicts != resolved.resolution.conflicts:
        raise _Unsound(Result.FAILED, OTHER_CONFLICTS)
    try:
        marked = resolved.still_marked
    except trees.DoesNotApply:
        raise _Unsound(Result.FAILED, OTHER_CONFLICTS) from None
    if marked:
        raise _Unsound(Result.FAILED, f"A conflict remains in {listing(marked, 20)}. Leave none of git's markers.")

    account = f"{resolved.resolution.message}\n{resolved.resolution.summary}"
    unexplained = [path for path in resolved.beyond if path not in account]
    if unexplained:
        raise _Unsound(
            Result.FAILED,
            f"It changes {listing(unexplained, 20)} outside the conflicts, and does not say why. "
            "Undo that, or give each such path in `message`, with the reason.",
        )
    for path in installs.manifests(resolved):
        words = installs.new_words(resolved, path)
        if words:
            raise _Unsound(
                Result.FAILED,
                f"{path} decides what is installed, so it may only combine the two sides. "
                f"Neither has {listing(words)}.",
            )


def _remade(resolved: Resolved, path: str, made: list[Run]) -> str:
    tool = locks.tool_for(path)
    why_not = installs.why_by_hand(resolved, path)
    if why_not or not tool:
        raise _Unsound(Result.BY_HAND, why_not)
    subject = Subject.of_merge(resolved.resolution.pull, installs.commit(resolved, {}))
    run, text = locks.remake(subject, path, tool)
    made.append(run)
    if not text:
        may_be_the_resolvers = bool(installs.manifests(resolved))
        failure = runs.failure(f"Making {path} again with {tool.name}", run)
        raise _Unsound(Result.FAILED if may_be_the_resolvers else Result.BY_HAND, failure)
    return text


def _describe(merge: Merge, resolved: Resolved) -> None:
    attempt = resolved.attempt
    merge.tree = resolved.with_locks(merge.locks)
    merge.beyond = resolved.beyond
    merge.fates = {path: resolved.fate(path) for path in attempt.conflicts}
    for path in merge.locks:
        merge.fates[path] = "made again by its own tool, from the base's version"

    def diff(old: str, paths: list[str]) -> str:
        options = ("--literal-pathspecs", "diff", "--no-renames", old, merge.tree, "--", *paths)
        return attempt.mirror.text(*options) if paths else ""

    diffs = (diff(attempt.tree, resolved.changed), diff(attempt.base, resolved.locks))
    lines = [(file.path, file.removed, file.added) for each in diffs for file in patches.parse(each)]
    merge.decided = digest(merge.fates, merge.beyond, lines)
    merge.diff, merge.lock_diff = (clip(each, limits.PATCH) for each in diffs)


def _try(checked: Checked, resolved: Resolved, since: datetime) -> None:
    merge = checked.merge
    commit = resolved.attempt.commit(merge.tree)
    subject = Subject.of_merge(merge.pull, commit, installs.commit(resolved, merge.locks))
    trials = Trials(pull=merge.pull, attempt=resolved.attempt, merged=subject, since=since)
    remarks = []
    for remark in trials.remarks():
        remarks.append(remark)
        if remark.result is Result.FAILED:
            remarks = [remark]
            break
    checked.runs += trials.runs
    merge.result = min((remark.result for remark in remarks), key=WORST_FIRST.index, default=Result.PASSED)
    merge.notes = [remark.text for remark in remarks if remark.text]
