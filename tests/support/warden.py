"""The local GitHub's check that a person approved each write that reaches it."""

import re

from django.db import connection

from babysit.scope.models import Approval

MARKER = re.compile(r"\n\n<!-- babysit:\w+ -->\Z")


def refuse_ungranted(write):
    """Raises, which the local GitHub records as a violation."""
    try:
        where = {"pull__number": write.pull.number} if write.pull else {}
        granted = list(Approval.objects.filter(withdrawn=False, **where))
        assert any(_covers(approval, write) for approval in granted), f"no grant covers {write}"
    finally:
        connection.close()


def _covers(approval, write):
    details = approval.details
    if write.kind == "push":
        batches = (delivery for delivery in approval.pull.deliveries.all() if delivery.commits and delivery.may_push)
        members = next(([c["approval"] for c in batch.commits] for batch in batches if batch.tip == write.body), [])
        return approval.pk in members and not Approval.objects.filter(pk__in=members, withdrawn=True).exists()
    if write.kind == "commit":
        batches = (each for each in approval.pull.deliveries.filter(head=write.target) if each.may_push)
        return approval.text in write.body and any(approval.pk in batch.members for batch in batches)
    if write.kind in ("reply", "comment"):
        words = "[0-9a-f]{40}".join(map(re.escape, re.split(r"\{commit(?: \d+)?\}", approval.text)))
        place = details.get("thread") == write.target if write.kind == "reply" else not details.get("thread")
        said = MARKER.sub("", write.body)
        links = "|".join(re.escape(issue.url) for issue in write.pull.repository.issues)
        unlinked = re.sub(rf"\n\nFollow-up[^:]*: ({links})(, ({links}))*(?=\n\n<sub>|\Z)", "", said)
        return place and said != write.body and any(re.fullmatch(words, each) for each in (said, unlinked))
    if write.kind == "issue":
        return approval.kind == "issue" and approval.text.split() == [
            *write.target.split(),
            *MARKER.sub("", write.body).split(),
        ]
    if write.kind == "resolve":
        return details.get("thread") == write.target and details["resolve"] and approval.done_at
    field = {"rerun": "run", "update_branch": "head", "request_review": "login"}[write.kind]
    return str(details.get(field)) == str(write.target)
