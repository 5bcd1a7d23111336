"""Who did what, and when: for a person whose page is out of date. Each is empty where nothing was recorded."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.timesince import timesince

from babysit.findings.models import Decision
from babysit.pulls.models import Event, Pull
from babysit.scope.models import Approval
from babysit.text import one_line

LONGEST_QUOTE = 200
DECIDED: dict[str, str] = {
    Decision.Kind.DISMISS: "dismissed it",
    Decision.Kind.DEFER: "deferred it",
    Decision.Kind.FIX: "asked for a fix",
    Decision.Kind.UNDO: "undid the decision",
}


def ago(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return "just now"
    return f"{one_line(timesince(moment, depth=1))} ago"


def recorded(pull: Pull, *openings: str, finding: int | None = None) -> QuerySet[Event]:
    """The lines of its history that start in one of these ways, or all of them."""
    events = pull.events.filter(finding=finding) if finding else pull.events.all()
    found = events.none() if openings else events
    for opening in openings:
        found |= events.filter(text__startswith=opening)
    return found


def did(events: QuerySet[Event], what: str) -> str:
    """Of the latest. For example: sample-lead paused it 5 minutes ago."""
    event = events.order_by("pk").last()
    return f"{event.actor} {what} {ago(event.at)}." if event else ""


def quoted(events: QuerySet[Event]) -> str:
    """The latest, in its own words."""
    event = events.order_by("pk").last()
    return f"{event.actor}, {ago(event.at)}: “{one_line(event.text, LONGEST_QUOTE)}”" if event else ""


def decided(decision: Decision) -> str:
    what = f"{decision.person} {DECIDED[decision.kind]} {ago(decision.at)}"
    return f"{what}: “{one_line(decision.reason, LONGEST_QUOTE)}”" if decision.reason else f"{what}."


def sent(approval: Approval) -> str:
    assert approval.done_at
    how = f"pushed as {approval.commit[:7]}" if approval.commit else "sent to GitHub"
    return f"It was {how} {ago(approval.done_at)}, as approved by {approval.grant.person}."


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
