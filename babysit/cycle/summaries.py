"""Keeping each pull request's line in the inbox up to date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from babysit.cycle import turns, waits
from babysit.cycle.models import Summary, Turn
from babysit.cycle.waits import Wait
from babysit.pulls.models import Pull, Site
from babysit.readiness import notices
from babysit.readiness.values import READY, Code, Move, Readiness, Reason, State
from babysit.state import waiting
from babysit.state.overview import Overview
from babysit.text import count, digest

Group = Summary.Group
# The fingerprint does not show workflow runs, so one that is waited for needs full reads.
UNSEEN_BY_POLLS = (Code.WORKFLOW_RUNNING, Code.WORKFLOW_HELD)
LOOK_AGAIN = timedelta(minutes=2)
# Reasons lead in this order. One that is not listed has the rank 0.
LEADING = {Code.SECURITY_ALERT: -4, Code.APPROVAL_NEEDED: -1, Code.RESOLVE_BY_HAND: -1}
LEADING_FOR_AUTHOR = LEADING | {Code.CONFLICTS: -3, Code.CHECK_FAILED: -2, Code.DRAFT: 1}
MANY = {
    Code.APPROVAL_NEEDED: "{} wait for approval.",
    Code.DECISION_NEEDED: "{} need a decision.",
    Code.DELIVERING: "{} are approved, and being delivered.",
    Code.FINDING_OPEN: "{} are being checked.",
    Code.NO_AGENT: "{} wait for someone to work their jobs. No agent is set for those.",
}


@dataclass(frozen=True)
class Line:
    group: Group
    text: str
    code: str = ""  # of the leading reason
    others: int = 0  # reasons that the text does not speak for
    lead: Reason | None = None

    @property
    def wait(self) -> str:
        return waits.key(self.lead) if self.lead else self.group.value


def rewrite(overview: Overview) -> bool:
    """Returns whether that was news, which is then announced."""
    pull = overview.pull
    now = overview.facts.now
    readiness = waiting.readiness(overview)
    line = line_for(pull, readiness)
    seen = turns.by_seat(overview, readiness) if pull.watching else {}
    before = Summary.objects.filter(pull=pull).first()
    earlier = _waits_of(before, line)
    reasons = [reason for each in (readiness, *seen.values()) for reason in each.reasons] if pull.watching else []
    waited = waits.carried_on(earlier, [line.wait, *map(waits.key, reasons)], readiness, now)
    asked_before = before.asked_at if before else None
    summary = Summary(
        pull=pull,
        **_fields(line, waited),
        outcomes=overview.counts,
        stack=[layer.number for layer in pull.snapshot.layers] if pull.head else [],
        review_at=_review_at(readiness, now) if pull.watching else None,
        asked_at=now if waits.asks_more(earlier, waited) else asked_before,
        waits=waited,
    )
    summary.save(force_insert=not before)
    summary.turns.all().delete()
    Turn.objects.bulk_create(
        Turn(summary=summary, seat=seat, login=pull.author.lower(), **_fields(authors_line(pull, each), waited))
        for seat, each in seen.items()
    )
    is_as_before = before is not None and (before.group, before.code) == (line.group, line.code)
    is_news = line.group in (Group.NEEDS_YOU, Group.READY) and not is_as_before
    is_about_all = line.code == Code.RETRYING  # such as a spent balance
    if is_news and not (is_about_all and notices.was_announced(line.text)):
        asked = sorted(reason.waiver or reason.text for reason in readiness.reasons if reason.code == line.code)
        notices.announce(pull, digest(line.group, line.code, pull.head, asked), line.text, Site.load())
    return is_news


def authors_line(pull: Pull, readiness: Readiness) -> Line:
    """From the reasons as `turns.by_seat` gives them."""
    is_their_turn = any(reason.move is Move.YOU for reason in readiness.reasons)
    return line_for(pull, readiness, LEADING_FOR_AUTHOR if is_their_turn else LEADING)


def line_for(pull: Pull, readiness: Readiness, leading: Mapping[Code, int] = LEADING) -> Line:
    if not pull.watching:
        return Line(Group.DONE, "Not watched." if pull.state == "open" else f"{pull.state.capitalize()}.")
    if not readiness.reasons:
        return Line(Group.READY, READY)
    group, lead = _place(readiness, leading)
    alike = [reason for reason in readiness.reasons if reason.code == lead.code]
    together = headline(alike)
    if together:
        return Line(group, together, lead.code, len(readiness.reasons) - _findings_named(alike), lead)
    return Line(group, lead.text.replace(waiting.NO_AGENT, "").strip(), lead.code, len(readiness.reasons) - 1, lead)


def headline(alike: Sequence[Reason]) -> str:
    """One line for several reasons of a kind that each name a finding. Empty for any others."""
    findings = _findings_named(alike)
    if alike[0].code in MANY and findings > 1:
        return MANY[alike[0].code].format(count(findings, "finding"))
    return ""


def _findings_named(alike: Sequence[Reason]) -> int:
    return sum(1 for reason in alike if reason.waiver)  # of these kinds, only a finding's reason has one


def _fields(line: Line, waited: Mapping[str, Wait]) -> dict[str, object]:
    since = datetime.fromisoformat(waited[line.wait]["since"])
    return {"group": line.group, "since": since, "code": line.code, "reason": line.text, "others": line.others}


def _waits_of(before: Summary | None, line: Line) -> dict[str, Wait]:
    if not before:
        return {}
    is_from_an_older_release = not before.waits
    if is_from_an_older_release and before.group == line.group:
        return {line.wait: Wait(since=before.since.isoformat(), asking=0)}
    return dict(before.waits)


def _place(readiness: Readiness, leading: Mapping[Code, int]) -> tuple[Group, Reason]:
    """The group, and the reason that puts it there."""
    reasons = sorted(readiness.reasons, key=lambda reason: leading.get(reason.code, 0))
    yours = [reason for reason in reasons if reason.move is Move.YOU]
    if yours:
        return Group.NEEDS_YOU, yours[0]
    ours = [reason for reason in reasons if reason.move is Move.BABYSIT]
    if ours and readiness.state is not State.UNKNOWN:
        return Group.WORKING, ours[0]
    return Group.WAITING, reasons[0]


def _review_at(readiness: Readiness, now: datetime) -> datetime | None:
    """When the line may change although no poll has seen anything."""
    moments = [reason.until for reason in readiness.reasons if reason.until]
    if any(reason.code in UNSEEN_BY_POLLS for reason in readiness.reasons):
        moments.append(now + LOOK_AGAIN)
    return min(moments, default=None)
