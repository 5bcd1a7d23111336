"""The scope table: the plan, beside what has been approved, and what can be done next."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from babysit.pulls.models import Pull
from babysit.scope.models import Approval, Delivery, Write
from babysit.scope.values import Action

DRAFT_REVIEW = (
    "{} has a draft review open on GitHub, and a reply would vanish into it. "
    "Submit or discard the draft; Babysit leaves it alone."
)


@dataclass(frozen=True)
class Ledger:
    """What has been approved and written for one pull request."""

    approvals: list[Approval]
    writes: list[Write]
    deliveries: list[Delivery]

    @classmethod
    def of(cls, pull: Pull) -> "Ledger":
        if not pull.grants.exists():
            return cls([], [], [])
        return cls(
            list(pull.approvals.filter(withdrawn=False).select_related("grant__person").order_by("pk")),
            list(pull.writes.select_related("approval").order_by("pk")),
            list(pull.deliveries.select_related("obstacle").order_by("pk")),
        )

    @cached_property
    def pushed(self) -> list[Approval]:
        return sorted((a for a in self.approvals if a.commit), key=lambda a: (a.done_at, a.pk))

    @cached_property
    def replied(self) -> list[Approval]:
        return [a for a in self.approvals if a.kind == "reply" and a.done_at]

    @property
    def answered(self) -> frozenset[str]:
        return frozenset(part for approval in self.replied for part in approval.details["parts"])

    @property
    def replies_in(self) -> Counter[str]:
        return Counter(approval.details["source"] for approval in self.replied)

    def reruns(self, head: str) -> int:
        return sum(a.kind == "rerun" and a.details["head"] == head for a in self.approvals if a.done_at)

    @property
    def in_doubt(self) -> list[Write]:
        return [write for write in self.writes if write.state == Write.State.SENT]

    @property
    def resolved(self) -> set[str]:
        sent = (w for w in self.writes if w.kind == "resolve" and w.state != Write.State.PENDING)
        return {write.approval.details["thread"] for write in sent}


@dataclass(frozen=True)
class Row:
    action: Action
    approval: Approval | None
    held: str = ""  # why an approved action waits for a person


@dataclass(frozen=True)
class Table:
    pull: Pull
    ledger: Ledger
    actions: Sequence[Action]
    resolvable: Collection[str]
    rechecking: Collection[int]  # findings whose evidence is being renewed on this head

    @cached_property
    def rows(self) -> list[Row]:
        by_digest = {approval.digest: approval for approval in self.ledger.approvals}
        paired = ((action, by_digest.get(action.digest)) for action in self.actions)
        return [Row(a, given, self._held(a, given)) for a, given in paired if not (given and given.done_at)]

    @property
    def undecided(self) -> list[Action]:
        return [row.action for row in self.rows if not row.approval]

    @property
    def proposes_commits(self) -> bool:
        return any(row.action.kind == "commit" for row in self.rows)

    @cached_property
    def commits(self) -> list[Approval]:
        """Approved, and sound on this head. They wait for one another, so as to go in one push."""
        waiting = (a for a in self.ledger.approvals if a.kind == "commit" and not a.done_at)
        if any(finding in self.rechecking for approval in waiting for finding in approval.findings):
            return []
        return [approval for approval in self._cleared if approval.kind == "commit"]

    @cached_property
    def batch(self) -> Delivery | None:
        """The verified batch for this head, while all that is in it is still approved."""
        ready = {approval.pk for approval in self.commits}
        for delivery in reversed(self.ledger.deliveries):
            spent = delivery.discarded or delivery.pushed_at or (delivery.obstacle and delivery.obstacle.cleared_at)
            members = {commit["approval"] for commit in delivery.commits}
            if delivery.head == self.pull.head and not spent and members and members <= ready:
                return delivery
        return None

    @property
    def to_post(self) -> list[Approval]:
        """All but commits. They go after a push that is on its way, though not after one that is held."""
        if self.commits and (not self.batch or self.batch.may_push):
            return []
        running = {run.number for run in self.pull.snapshot.workflow_runs if not run.conclusion}
        return [a for a in self._cleared if a.kind != "commit" and a.details.get("run") not in running]

    @property
    def to_resolve(self) -> list[Approval]:
        """Replies that are posted, and whose thread was approved to be resolved and has not been."""
        still_open = {thread.id for thread in self.pull.snapshot.threads if not thread.resolved}
        done = {w.approval_id for w in self.ledger.writes if w.kind == "resolve" and w.state == Write.State.DONE}
        latest = {approval.details["source"]: approval for approval in self.ledger.replied}
        return [
            approval
            for thread, approval in latest.items()
            if approval.details["resolve"] and thread in still_open and thread in self.resolvable
            if approval.pk not in done and not approval.held and approval.grant.is_in_force
            if not (approval.grant.passes and self.pull.snapshot.auto_merge)
        ]

    @property
    def needs_verifying(self) -> bool:
        return bool(self.commits) and not self.batch and not self.ledger.in_doubt

    @property
    def needs_delivering(self) -> bool:
        return bool(self.ledger.in_doubt or (self.batch and self.batch.may_push) or self.to_post or self.to_resolve)

    @property
    def _cleared(self) -> list[Approval]:
        approved = (row.approval for row in self.rows if not row.held and not row.action.needs)
        return [approval for approval in approved if approval and approval.grant.is_in_force]

    def _held(self, action: Action, approval: Approval | None) -> str:
        if not approval:
            return ""
        snapshot = self.pull.snapshot
        if action.details.get("thread") and snapshot.viewer_has_draft_review:
            return DRAFT_REVIEW.format(snapshot.viewer)
        return approval.held or action.impossible
