"""What the browser tells a person about, whichever page is open."""

from django.db.models import F, Q

from babysit.console.personal import COUNTED, Inbox
from babysit.cycle.models import Summary, Turn
from babysit.cycle.turns import APPROVALS
from babysit.pulls.models import Pull
from babysit.readiness.models import Notice
from babysit.text import one_line

MOST = 10  # of each kind
Item = dict[str, object]


def notices(inbox: Inbox) -> list[Item]:
    """The team's latest, less those that ask for what this person cannot do."""
    latest = inbox.sight.only(Notice.objects.select_related("pull__repository").order_by("-pk"))
    is_ready = Q(pull__summary__group=Summary.Group.READY, at__gte=F("pull__summary__since"))
    if inbox.may_approve:
        latest = latest.exclude(pull__in=inbox.barred().filter(code__in=APPROVALS).values("pk"))
    else:
        latest = latest.filter(is_ready)
    return [_item(notice.pk, notice.pull, notice.text) for notice in latest[:MOST]]


def yours(inbox: Inbox) -> list[Item]:
    """What needs this person and no other, of which the team gets no notice."""
    turns = Turn.objects.filter(inbox.turns(), group__in=COUNTED).exclude(
        code=F("summary__code"), summary__group=F("group")
    )
    turns = inbox.sight.only(turns, "summary__pull__repository")
    found = [
        _item(f"turn:{turn.summary_id}:{turn.code}:{turn.since.isoformat()}", turn.summary.pull, turn.reason)
        for turn in turns.select_related("summary__pull__repository").order_by("-since")[:MOST]
    ]
    for handoff in inbox.handoffs.select_related("finding__pull__repository", "by").order_by("-at")[:MOST]:
        finding = handoff.finding
        text = f"{handoff.by} handed you “{one_line(finding.title, 80)}”."
        item = _item(f"handoff:{finding.pk}:{handoff.at.isoformat()}", finding.pull, text)
        found.append(item | {"url": finding.get_absolute_url()})
    return found


def _item(key: int | str, pull: Pull, text: str) -> Item:
    return {"id": key, "title": f"{pull} {pull.title}", "text": text, "url": pull.get_absolute_url()}
