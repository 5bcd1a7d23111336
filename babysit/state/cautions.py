"""What approving could set off on GitHub, beyond the writes themselves."""

from collections.abc import Iterator

from babysit.github.values import Snapshot, Stack
from babysit.scope.table import IN_MERGE_QUEUE


def before_approving(snapshot: Snapshot, *, pushes: bool) -> Iterator[str]:
    if snapshot.auto_merge:
        yield "Auto-merge is armed. A push or a resolved thread could make GitHub merge this pull request."
    if not pushes:
        return
    if snapshot.in_merge_queue:
        yield IN_MERGE_QUEUE
    if snapshot.stack.above:
        yield _for_the_children(snapshot.stack)
    rules = snapshot.rules
    decisive = [review for review in snapshot.reviews if review.state not in ("", "COMMENTED")]
    last_word = {review.author.login: review.state for review in sorted(decisive, key=lambda each: each.created_at)}
    approvers = [login for login, state in last_word.items() if state == "APPROVED"]
    if approvers and (rules.dismisses_stale_approvals or rules.last_push_needs_approval):
        yield f"A push will void the approval by {', '.join(sorted(approvers))}."
    if rules.last_push_needs_approval:
        yield f"Someone other than {snapshot.sender}, whose token pushes, must approve after the last push."


def _for_the_children(stack: Stack) -> str:
    above = ", ".join(f"#{layer.number}" for layer in stack.above)
    if stack.is_native:
        return f"A push here blocks {above}, higher in the stack, until someone rebases the stack. Babysit never does."
    return (
        f"A push here leaves {above}, higher in the stack, behind: each must take in its base, and may then conflict."
    )
