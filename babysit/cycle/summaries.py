"""Keeping each pull request's line in the inbox up to date."""

from datetime import timedelta

from django.utils import timezone

from babysit.cycle.models import Summary
from babysit.readiness import notices
from babysit.readiness.values import READY, Readiness, Reason
from babysit.state import waiting
from babysit.state.overview import Overview
from babysit.text import count, digest

Group = Summary.Group
# The fingerprint does not show workflow runs, so one that is waited for needs full reads.
UNSEEN_BY_POLLS = ("workflow_running", "workflow_held")
MANY = {
    "approval_needed": "{} wait for approval.",
    "decision_needed": "{} need a decision.",
    "delivering": "{} are approved, and being delivered.",
    "finding_open": "{} are being checked.",
    "no_agent": "{} wait for someone to work their jobs. No agent is set.",
}


def rewrite(overview: Overview) -> bool:
    """Returns whether that was news, which is then announced."""
    pull, now = overview.pull, timezone.now()
    readiness = waiting.readiness(overview)
    group, lead = _place(readiness) if pull.watching else (Group.DONE, None)
    alike = sum(r.code == lead.code and bool(r.waiver) for r in readiness.reasons) if lead and lead.code in MANY else 1
    if lead:
        text = (
            MANY[lead.code].format(count(alike, "finding"))
            if alike > 1
            else lead.text.replace(waiting.NO_AGENT, "").strip()
        )
    else:
        text = READY if pull.watching else "Not watched." if pull.state == "open" else f"{pull.state.capitalize()}."
    moments = [r.until or now + timedelta(minutes=2) for r in readiness.reasons if r.until or r.code in UNSEEN_BY_POLLS]
    before = Summary.objects.filter(pull=pull).first()
    Summary(
        pull=pull,
        group=group,
        since=before.since if before and before.group == group else now,
        code=lead.code if lead else "",
        reason=text,
        others=len(readiness.reasons) - max(1, alike) if lead else 0,
        outcomes=overview.counts,
        review_at=min(moments, default=None) if pull.watching else None,
    ).save(force_insert=not before)
    code = lead.code if lead else ""
    news = group in (Group.NEEDS_YOU, Group.READY) and not (before and (before.group, before.code) == (group, code))
    if news:
        asked = sorted(reason.waiver or reason.text for reason in readiness.reasons if reason.code == code)
        notices.announce(pull, digest(group, code, pull.head, asked), text, overview.site)
    return news


def _place(readiness: Readiness) -> tuple[Group, Reason | None]:
    """The group, and the reason that puts it there."""
    reasons = sorted(readiness.reasons, key=lambda reason: reason.code != "approval_needed")
    if mine := next((reason for reason in reasons if reason.move == "you"), None):
        return Group.NEEDS_YOU, mine
    if readiness.state != "unknown" and (work := next((r for r in reasons if r.move == "Babysit"), None)):
        return Group.WORKING, work
    return (Group.WAITING, reasons[0]) if reasons else (Group.READY, None)
