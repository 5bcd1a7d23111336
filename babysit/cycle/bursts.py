"""Waiting out a burst of pushes, so that proofs and drafts are run again once, on its last head."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from babysit.pulls.models import Pull
from babysit.state.needs import TaskKind

RECHECKS = (TaskKind.PROVE, TaskKind.TRACE, TaskKind.CHECK_FIX, TaskKind.CHECK_MERGE, TaskKind.CHECK_CITATIONS)
LULL = timedelta(seconds=60)
LONGEST = timedelta(minutes=10)


def put_off_rechecks(pull: Pull) -> None:
    """Call with the pull request locked."""
    lull = min(LULL, timedelta(seconds=settings.SETTLE_SECONDS))
    if pull.latest_head.seen_at + lull <= timezone.now():
        return
    until = end(_pushes_by_others(pull), lull)
    pull.tasks.filter(kind__in=RECHECKS).exclude(calm_at=until).update(calm_at=until)


def end(pushes: Sequence[datetime], lull: timedelta) -> datetime | None:
    """When the burst counts as over, given when its heads were seen, the latest first."""
    if not pushes:
        return None
    began = pushes[0]
    for earlier in pushes[1:]:
        if began - earlier >= lull:
            break
        began = earlier
    return min(pushes[0] + lull, began + LONGEST)


def _pushes_by_others(pull: Pull) -> list[datetime]:
    """Those since Babysit's own last push. The head of the first read was not seen being pushed."""
    own = set(pull.approvals.values_list("commit", flat=True))
    heads = list(pull.heads.order_by("-pk").values_list("sha", "seen_at"))
    pushes = []
    for sha, seen_at in heads[:-1]:
        if sha in own:
            break
        pushes.append(seen_at)
    return pushes
