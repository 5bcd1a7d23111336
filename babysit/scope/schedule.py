"""Which approved work can be done now. The order is: verify, push, open issues, reply, resolve."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from babysit.github.values import Snapshot
from babysit.scope.actions import ActionKind, Issue, Reply, Rerun
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval, Delivery, Write, WriteKind
from babysit.scope.table import Table


@dataclass(frozen=True, kw_only=True)
class Schedule:
    commits: Sequence[Approval] = ()  # sound on this head: fixes, or else a merge of the base
    batch: Delivery | None = None  # those commits, once they have been verified
    to_post: Sequence[Approval] = ()  # all other kinds
    to_resolve: Sequence[Approval] = ()  # replies that are posted, and whose thread comes next
    in_doubt: Sequence[Write] = ()  # sent with no answer; they are looked for, and not sent again meanwhile

    @property
    def may_push(self) -> bool:
        return self.batch is not None and self.batch.may_push

    @property
    def is_push_held(self) -> bool:
        return self.batch is not None and not self.batch.may_push

    @property
    def is_push_in_doubt(self) -> bool:
        return any(write.kind == WriteKind.PUSH for write in self.in_doubt)

    @property
    def needs_verifying(self) -> bool:
        return bool(self.commits) and not self.batch and not self.is_push_in_doubt

    @property
    def needs_delivering(self) -> bool:
        return any([self.in_doubt, self.may_push, self.to_post, self.to_resolve])


def draw_up(
    table: Table,
    ledger: Ledger,
    snapshot: Snapshot,
    *,
    resolvable: Collection[str],
    rechecking: Collection[int],
    merge: int | None = None,
) -> Schedule:
    """`rechecking` are the findings whose evidence is being renewed on this head, and `merge` is the one on offer."""
    cleared = _cleared(table)
    fixes = [approval for approval in cleared if approval.kind == ActionKind.COMMIT]
    commits = fixes or [approval for approval in cleared if approval.kind == ActionKind.MERGE_BASE]
    others = [each for each in cleared if not ActionKind(each.kind).is_pushed and not _may_be_sent(each, ledger)]
    if _is_any_commit_rechecked(ledger, rechecking):
        commits = []  # they wait for one another, so as to go in one push
    batch = _batch(ledger, commits, snapshot.head, merge)
    is_held = batch is not None and not batch.may_push
    if commits and not is_held:
        others = []  # they go after a push that is on its way
    return Schedule(
        commits=commits,
        batch=batch,
        to_post=[
            approval
            for approval in others
            if not _awaits_its_run(approval, snapshot) and not _awaits_an_issue(approval, table)
        ],
        to_resolve=_to_resolve(ledger, snapshot, resolvable),
        in_doubt=ledger.in_doubt,
    )


def _cleared(table: Table) -> list[Approval]:
    """A reply that cites a commit is planned without `needs` once that commit is pushed."""
    return [
        approval
        for action, approval in table.approved
        if approval.grant.is_in_force and not table.why_held(action) and not action.needs
    ]


def _may_be_sent(approval: Approval, ledger: Ledger) -> bool:
    """Also in part: a later reply to the same source repeats all that is not known to be posted."""
    doubts = [write.approval for write in ledger.in_doubt]
    terms = approval.terms
    if isinstance(terms, Reply):
        return any(isinstance(each.terms, Reply) and each.terms.source == terms.source for each in doubts)
    if isinstance(terms, Issue):
        return any(isinstance(each.terms, Issue) and set(each.terms.claims) & set(terms.claims) for each in doubts)
    return approval in doubts


def _is_any_commit_rechecked(ledger: Ledger, rechecking: Collection[int]) -> bool:
    """By the ledger, since a fix drops out of the table while it is checked again."""
    unpushed = [each for each in ledger.approvals if each.kind == ActionKind.COMMIT and not each.done_at]
    return any(finding in rechecking for approval in unpushed for finding in approval.findings)


def _batch(ledger: Ledger, commits: Sequence[Approval], head: str, merge: int | None) -> Delivery | None:
    """The verified batch for this head, while all that is in it is still approved."""
    approved = {approval.pk for approval in commits}
    for delivery in reversed(ledger.deliveries):
        members = delivery.members.keys()
        is_current = delivery.head == head and delivery.merge_id in (None, merge)
        if is_current and not delivery.is_spent and members and members <= approved:
            return delivery
    return None


def _awaits_its_run(approval: Approval, snapshot: Snapshot) -> bool:
    """GitHub re-runs nothing of a workflow run that has not ended."""
    terms = approval.terms
    running = {run.number for run in snapshot.workflow_runs if not run.conclusion}
    return isinstance(terms, Rerun) and terms.run in running


def _awaits_an_issue(approval: Approval, table: Table) -> bool:
    """A reply goes after the follow-up issue that it is to link to."""
    terms = approval.terms
    if not isinstance(terms, Reply):
        return False
    issues = [
        action.terms for action, each in table.approved if isinstance(action.terms, Issue) and each.grant.is_in_force
    ]
    return any(not terms.claims.isdisjoint(issue.claims) for issue in issues)


def _to_resolve(ledger: Ledger, snapshot: Snapshot, resolvable: Collection[str]) -> list[Approval]:
    still_open = {thread.id for thread in snapshot.threads if not thread.resolved}
    # A thread that someone opened again after Babysit resolved it stays open.
    resolved_once = {write.approval_id for write in ledger.resolves if write.state == Write.State.DONE}
    latest = {approval.terms_of(Reply).source: approval for approval in ledger.replied}
    found = []
    for thread, approval in latest.items():
        is_due = thread in still_open and thread in resolvable and approval.pk not in resolved_once
        is_granted = approval.terms_of(Reply).resolve and approval.grant.is_in_force and not approval.held
        could_merge_unasked = approval.grant.is_standing and snapshot.auto_merge
        if is_due and is_granted and not could_merge_unasked:
            found.append(approval)
    return found
