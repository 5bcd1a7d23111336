"""The scope table: the planned actions that have yet to be written, beside their approvals."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from babysit.github.values import Snapshot
from babysit.scope.actions import Action, ActionKind, Reply, Terms
from babysit.scope.manner import Manner
from babysit.scope.models import Approval

DRAFT_REVIEW = (
    "{} has a draft review open on GitHub, and a reply would vanish into it. "
    "Submit or discard the draft; Babysit leaves it alone."
)
IN_MERGE_QUEUE = (
    "Babysit does not push while the pull request is in the merge queue. "
    "Take it out of the queue on GitHub, or it may be merged without this."
)
AGAIN = "Withdraw it, and approve it again."
AWAITS_THE_REST = "This is part of an approved reply, which waits until its other findings are checked on this head."


@dataclass(frozen=True, kw_only=True)
class Table:
    actions: Sequence[Action] = ()
    approvals: Mapping[str, Approval] = field(default_factory=dict)  # by the action's digest
    holds: Mapping[str, str] = field(default_factory=dict)  # why an approved action waits for a person
    unsent: Mapping[str, Approval] = field(default_factory=dict)  # a person's own words for an earlier version of it
    unlisted: Sequence[Approval] = ()  # not sent, and the last for an action that the plan now lacks
    manner: Manner = field(default_factory=Manner)

    @property
    def undecided(self) -> list[Action]:
        return [action for action in self.actions if action.digest not in self.approvals]

    @cached_property
    def undecided_by_key(self) -> dict[str, Action]:
        return {action.key: action for action in self.undecided}

    @property
    def asking(self) -> list[Action]:
        """Those that the pull request waits for."""
        return [action for action in self.undecided if not action.optional]

    @property
    def owed(self) -> list[Action]:
        """Without the follow-up issues that nobody has chosen, for which no finding waits."""
        return [action for action in self.actions if action.kind is not ActionKind.ISSUE or self.is_approved(action)]

    @property
    def approved(self) -> list[tuple[Action, Approval]]:
        return [(action, self.approvals[action.digest]) for action in self.actions if self.is_approved(action)]

    @property
    def proposes_commits(self) -> bool:
        return any(action.kind is ActionKind.COMMIT for action in self.actions)

    @property
    def may_move_the_head(self) -> bool:
        return any(action.kind.moves_the_head for action in self.actions)

    def is_approved(self, action: Action) -> bool:
        return action.digest in self.approvals

    def why_held(self, action: Action) -> str:
        return self.holds.get(action.digest, "")

    def approvable(self, actions: Collection[Action]) -> list[Action]:
        """Without what cannot be done, and without replies that cite a commit which would not be approved."""
        possible = [action for action in actions if not action.impossible]
        keys = {action.key for action in possible} | {action.key for action, _ in self.approved}
        return [action for action in possible if keys.issuperset(action.needs)]


def lay_out(
    planned: Iterable[Action],
    approvals: Sequence[Approval],
    snapshot: Snapshot,
    rechecking: Collection[int] = (),
    manner: Manner | None = None,
) -> Table:
    """An approval counts only while the plan has an action with its digest.

    `rechecking` are the findings whose evidence is being renewed on this head.
    """
    manner = manner or Manner(sender=snapshot.sender)
    by_digest = {approval.digest: approval for approval in approvals}
    last_for = {_place(approval.terms, approval.findings): approval for approval in approvals}
    actions = []
    matched = {}
    holds = {}
    unsent = {}
    for action in planned:
        approval = by_digest.get(action.digest)
        if approval and approval.done_at:
            continue
        if approval:
            matched[action.digest] = approval
            holds[action.digest] = _why_held(action, approval, snapshot) or _not_as_shown(approval, manner)
            actions.append(action)
            continue
        earlier = last_for.get(_place(action.terms, action.findings))
        if earlier and _is_part_of(action, earlier, rechecking):
            actions.append(replace(action, ticked=False, routine=False, optional=True, impossible=AWAITS_THE_REST))
        elif earlier and earlier.edited and not earlier.done_at:
            unsent[action.digest] = earlier
            actions.append(replace(action, ticked=False, routine=False))  # they must see that their words are not in it
        else:
            actions.append(action)
    unlisted = [each for each in last_for.values() if not each.done_at and each.digest not in matched]
    return Table(actions=actions, approvals=matched, holds=holds, unsent=unsent, unlisted=unlisted, manner=manner)


def _is_part_of(action: Action, approval: Approval, rechecking: Collection[int]) -> bool:
    """A combined reply loses the answers about findings that are being checked again, and gets them back."""
    whole = approval.terms
    if approval.done_at or not isinstance(action.terms, Reply) or not isinstance(whole, Reply):
        return False
    return set(action.terms.parts) < set(whole.parts) and any(pk in rechecking for pk in approval.findings)


def _place(terms: Terms, findings: Sequence[int]) -> object:
    """Equal for the versions of one action."""
    if isinstance(terms, Reply):
        return terms.source
    return terms.kind, tuple(findings)


def _why_held(action: Action, approval: Approval, snapshot: Snapshot) -> str:
    goes_in_a_thread = isinstance(action.terms, Reply) and bool(action.terms.thread)
    if goes_in_a_thread and snapshot.viewer_has_draft_review and not approval.by_approver:
        return DRAFT_REVIEW.format(snapshot.viewer)
    if snapshot.in_merge_queue and action.kind.moves_the_head:
        return IN_MERGE_QUEUE
    return approval.held or action.impossible


def _not_as_shown(approval: Approval, manner: Manner) -> str:
    if approval.sender not in ("", manner.sender) and not approval.by_approver:  # 0.1 did not record it
        return f"It was approved to go out as {approval.sender}, and Babysit now writes as {manner.sender}. {AGAIN}"
    if not ActionKind(approval.kind).is_pushed:
        return ""
    if (approval.signing, approval.signer) != (manner.signing, manner.signer):
        return f"Whether and how commits are signed here has changed since it was approved. {AGAIN}"
    if manner.signs_off and not approval.sign_off:
        return f"Commits here are signed off, and it was approved without a sign-off. {AGAIN}"
    return ""
