"""What a line of the inbox says to one person: why it is there, the next step, and whether it is new."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from babysit.console.models import Handoff, Visit
from babysit.console.personal import COUNTED, Inbox
from babysit.cycle.models import Summary, Turn
from babysit.cycle.turns import APPROVALS
from babysit.pulls.models import Pull
from babysit.readiness.values import Code

Group = Summary.Group
MOST_HANDOFFS = 3  # on one line
NEXT_STEP: dict[str, str] = {
    Code.APPROVAL_NEEDED: "Review and approve",
    Code.CHECK_ACTION: "Review and approve",
    Code.PUSH_HELD: "See verification",
    Code.WRITE_HELD: "See why",
    Code.BRAKED: "Decide",
    Code.DECISION_NEEDED: "Decide",
    Code.REVIEWER_UNJUDGED: "Judge",
    Code.DIAGNOSING: "Work the jobs",
    Code.NO_AGENT: "Work the jobs",
    Code.SECURITY_ALERT: "See the alert",
    Code.THREAD_OPEN: "See the thread",
    Code.CONFLICTS: "Resolve on GitHub",
    Code.RESOLVING: "Work the job",
    Code.RESOLVE_BY_HAND: "See the conflicts",
    Code.CHECK_FAILED: "See the failure",
    Code.RERUNS_SPENT: "See the failure",
    Code.CHANGES_REQUESTED: "Answer on GitHub",
    Code.BEHIND: "Update on GitHub",
    Code.DRAFT: "Finish on GitHub",
}
ON_SCOPE_PAGE = (*APPROVALS, Code.PUSH_HELD, Code.WRITE_HELD, Code.BRAKED, Code.DECISION_NEEDED)
ON_CONFLICT_PAGE = (Code.RESOLVING, Code.RESOLVE_BY_HAND)
ON_GITHUB = (Code.CONFLICTS, Code.CHANGES_REQUESTED, Code.BEHIND, Code.DRAFT)


@dataclass(frozen=True)
class Step:
    label: str
    url: str


@dataclass(frozen=True, kw_only=True)
class Row:
    summary: Summary
    place: Group
    waited: datetime
    turn: Turn | None = None
    handoffs: Sequence[Handoff] = ()  # oldest first
    visited_at: datetime | None = None

    @property
    def pull(self) -> Pull:
        return self.summary.pull

    @property
    def line(self) -> Summary | Turn:
        return self.turn or self.summary

    @property
    def seconds_waited(self) -> float:
        return (timezone.now() - self.waited).total_seconds()

    @property
    def shown_handoffs(self) -> Sequence[Handoff]:
        return self.handoffs[:MOST_HANDOFFS]

    @property
    def more_handoffs(self) -> int:
        return len(self.handoffs[MOST_HANDOFFS:])

    @property
    def step(self) -> Step:
        pull = self.pull
        code = self.line.code
        if self.handoffs:
            return Step("Open the finding", self.handoffs[0].finding.get_absolute_url())
        if self.place == Group.READY:
            return Step("Merge on GitHub", pull.url)
        page = pull.scope_url if code in ON_SCOPE_PAGE else pull.get_absolute_url()
        if code in ON_CONFLICT_PAGE:
            page = pull.conflict_url
        if self.place != Group.NEEDS_YOU:
            return Step("Open", page)
        return Step(NEXT_STEP.get(code, "Open"), pull.url if code in ON_GITHUB else page)

    @property
    def is_new(self) -> bool:
        """By what happened on GitHub, or was asked of a person. Babysit's progress in between is no news."""
        if self.place == Group.DONE:
            return False
        if not self.visited_at:
            return True
        moments = [self.pull.changed_at, self.summary.asked_at, *(handoff.at for handoff in self.handoffs)]
        if self.line.group in COUNTED:
            moments.append(self.line.since)
        return any(moment > self.visited_at for moment in moments if moment)


def load(inbox: Inbox, placed: Collection[tuple[int, str, datetime]]) -> list[Row]:
    """From each pull request's id, `place` and `waited`, in that order."""
    ids = [pk for pk, _, _ in placed]
    summaries = Summary.objects.select_related("pull__repository").defer("waits").in_bulk(ids)
    turns = {turn.summary_id: turn for turn in Turn.objects.filter(inbox.turns(), summary__in=ids)}
    visits = dict(Visit.objects.filter(person=inbox.person, pull__in=ids).values_list("pull", "at"))
    handoffs = defaultdict(list)
    for handoff in inbox.handoffs.filter(finding__pull__in=ids).select_related("finding", "by").order_by("at"):
        handoffs[handoff.finding.pull_id].append(handoff)
    return [
        Row(
            summary=summaries[pk],
            place=Group(place),
            waited=waited,
            turn=turns.get(pk),
            handoffs=handoffs[pk],
            visited_at=visits.get(pk),
        )
        for pk, place, waited in placed
        if pk in summaries  # it may have been forgotten meanwhile
    ]
