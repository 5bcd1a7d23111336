"""The commit that merges the base in, as an action. It is never ticked for a person, and never routine."""

from collections.abc import Iterator

from babysit.github.values import Snapshot
from babysit.merges.models import Merge
from babysit.scope import risks
from babysit.scope.actions import Action, MergeBase
from babysit.scope.manner import Signing
from babysit.scope.values import Circumstances
from babysit.text import count, one_line

KEY = "merge_base"
DOWNLOAD = "Download the resolution"


def action(merge: Merge, snapshot: Snapshot, circumstances: Circumstances) -> Action:
    impossible = obstacle(snapshot, circumstances)
    return Action(
        key=KEY,
        title=f"Merge {snapshot.base_branch} into the branch, resolving {count(len(merge.fates), 'file')}",
        text=merge.resolution.message,
        terms=MergeBase(resolution=merge.resolution_id, decided=merge.decided, base_branch=snapshot.base_branch),
        optional=bool(impossible),
        warnings=tuple(_warnings(merge, circumstances)),
        impossible=impossible,
    )


def obstacle(snapshot: Snapshot, circumstances: Circumstances) -> str:
    """Why no merge commit can be pushed here."""
    manner = circumstances.manner
    if snapshot.stack.is_native:
        return f"GitHub's stacks want a linear history, and Babysit never rebases. {DOWNLOAD}, and rebase by hand."
    if snapshot.rules.linear_history:
        return f"The rules here want a linear history, and Babysit never rebases. {DOWNLOAD}, and rebase by hand."
    if not circumstances.can_push:
        return f"Babysit may not push to this branch. {DOWNLOAD} and give it to the author."
    if manner.signing is Signing.GITHUB:
        return (
            "Commits must be signed here, and GitHub signs no merge commit for Babysit. "
            f"{DOWNLOAD}, or have an admin give a signing key on the Set-up page."
        )
    return manner.obstacle("")


def _warnings(merge: Merge, circumstances: Circumstances) -> Iterator[str]:
    if merge.result != Merge.Result.PASSED:
        yield f"It is not verified, so its push will be held. {one_line(merge.why, 300)}"
    for path in merge.beyond:
        yield f"It changes {path} outside the conflicts. Its message or summary should say why."
    for path in merge.locks:
        yield f"A version that only this branch's {path} had pinned may be another now."
    for path in dict.fromkeys([*merge.fates, *merge.beyond]):
        if risks.is_protected(path, circumstances):
            yield f"It changes {path}, which is protected."
