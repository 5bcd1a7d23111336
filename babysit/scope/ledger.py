"""What has been granted and written for one pull request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from babysit.pulls.batches import rows_of
from babysit.pulls.models import Pull
from babysit.scope.actions import ActionKind, Issue, Reply, Rerun
from babysit.scope.models import Approval, Delivery, Grant, Write, WriteKind


@dataclass(frozen=True, kw_only=True)
class Ledger:
    """Each list is oldest first. Withdrawn approvals are left out."""

    grants: Sequence[Grant] = ()
    approvals: Sequence[Approval] = ()
    writes: Sequence[Write] = ()
    deliveries: Sequence[Delivery] = ()

    @classmethod
    def load(cls, pull: Pull) -> "Ledger":
        return cls.load_all([pull])[pull.pk]

    @classmethod
    def load_all(cls, pulls: Sequence[Pull]) -> dict[int, "Ledger"]:
        """By the pull request's id."""
        grants = rows_of(pulls, Grant.objects.select_related("person"))
        granted = [pull for pull in pulls if grants[pull.pk]]
        ledgers = {pull.pk: cls() for pull in pulls}
        if not granted:  # all the rest comes of a grant
            return ledgers
        approvals = rows_of(granted, Approval.objects.filter(withdrawn=False).select_related("grant__person"))
        writes = rows_of(granted, Write.objects.select_related("approval"))
        deliveries = rows_of(granted, Delivery.objects.select_related("obstacle"))
        for pk in approvals:
            ledgers[pk] = cls(grants=grants[pk], approvals=approvals[pk], writes=writes[pk], deliveries=deliveries[pk])
        return ledgers

    @property
    def standing_grant(self) -> Grant | None:
        return next((grant for grant in reversed(self.grants) if grant.is_standing and grant.is_in_force), None)

    @property
    def passes_left(self) -> int:
        """Of the standing grant."""
        grant = self.standing_grant
        if not grant or not grant.passes:
            return 0
        used = sum(1 for pushed_at in self.passes if pushed_at >= grant.at)
        return max(0, grant.passes - used)

    @property
    def passes(self) -> list[datetime]:
        """When fixes were pushed."""
        return [each.pushed_at for each in self.deliveries if each.pushed_at and not each.merge_id]

    @property
    def last_merge(self) -> Approval | None:
        """Of the base, among those that were pushed."""
        return next(reversed(self._done(ActionKind.MERGE_BASE)), None)

    @cached_property
    def pushed(self) -> list[Approval]:
        """The fixes, in the order of their pushes."""
        commits = [approval for approval in self.approvals if approval.commit and approval.fix_id]
        return sorted(commits, key=lambda approval: (approval.done_at, approval.pk))

    @cached_property
    def own_commits(self) -> frozenset[str]:
        return frozenset(approval.commit for approval in self.pushed)

    @cached_property
    def replied(self) -> list[Approval]:
        return self._done(ActionKind.REPLY)

    @property
    def answered(self) -> frozenset[str]:
        return frozenset(part for approval in self.replied for part in approval.terms_of(Reply).parts)

    @property
    def told_of_a_fix(self) -> dict[int, datetime]:
        """When each claim last was."""
        posted = sorted(self.replied, key=lambda approval: (approval.done_at, approval.pk))
        return {claim: each.done_at for each in posted if each.done_at for claim in each.terms_of(Reply).fixed_claims}

    @property
    def replies_in(self) -> Counter[str]:
        return Counter(approval.terms_of(Reply).source for approval in self.replied)

    @cached_property
    def issues(self) -> dict[int, Write]:
        """The follow-up issue of each claim that has one."""
        opened = [write for write in self.writes if write.kind == WriteKind.ISSUE and write.state == Write.State.DONE]
        return {claim: write for write in opened for claim in write.approval.terms_of(Issue).claims}

    @property
    def unlinked(self) -> dict[int, str]:
        """The addresses of those that no reply has followed. Each that does, links to it."""
        found = {}
        for claim, write in self.issues.items():
            opened_at = write.approval.done_at
            later = [each for each in self.replied if opened_at and each.done_at and each.done_at >= opened_at]
            if not any(claim in reply.terms_of(Reply).claims for reply in later):
                found[claim] = write.url
        return found

    def reruns(self, head: str) -> int:
        return sum(approval.terms_of(Rerun).head == head for approval in self._done(ActionKind.RERUN))

    @property
    def in_doubt(self) -> list[Write]:
        return [write for write in self.writes if write.state == Write.State.SENT]

    @property
    def resolves(self) -> list[Write]:
        return [write for write in self.writes if write.kind == WriteKind.RESOLVE]

    @property
    def resolved(self) -> set[str]:
        """The threads that Babysit has resolved, or may have."""
        sent = [write for write in self.resolves if write.state != Write.State.PENDING]
        return {write.approval.terms_of(Reply).thread for write in sent}

    def _done(self, kind: ActionKind) -> list[Approval]:
        return [approval for approval in self.approvals if approval.kind == kind and approval.done_at]
