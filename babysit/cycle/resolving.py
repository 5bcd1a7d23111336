"""Checking a resolution on the present head and base, and a person's word to resolve again."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from babysit.cycle import activity, lately
from babysit.errors import Problem
from babysit.merges import checking, resolve
from babysit.merges.resolved import Resolved
from babysit.pulls.changes import bookkeeping, changing
from babysit.pulls.models import Pull
from babysit.scope import grants
from babysit.scope.actions import ActionKind
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind, TaskNeed

FRESH = timedelta(hours=1)  # for which the side that has not moved is not run again
AGAIN = "Asked for the conflicts to be resolved again."


def check(pull: Pull, pk: int) -> None:
    if TaskNeed(TaskKind.CHECK_MERGE, pk) not in overview_of(pull).needs:
        return
    resolution = pull.resolutions.get(pk=pk)
    is_asked_again = resolution.merges.filter(head=pull.head, base=pull.snapshot.base).exists()
    since = timezone.now() if is_asked_again else timezone.now() - FRESH
    checked = checking.check(Resolved.of(resolution, pull.head, pull.snapshot.base), since)
    merge = checked.merge
    with bookkeeping(pull):
        checked.save()
        pull.record(f"Checked the resolution on {merge.head[:7]} and {merge.base[:7]}. {resolve.told(merge)}")


def guide(pull: Pull, person: User, text: str, seen: int | None) -> str:
    """`seen` is the guidance that stood on the person's page, or 0."""
    with changing(pull) as pull:
        activity.check_watched(pull)
        conflict = overview_of(pull).conflict
        if not conflict:
            raise Problem(f"The branch no longer conflicts with {pull.snapshot.base_branch}.")
        if conflict.guidance and conflict.guidance.pk != seen:
            said = lately.quoted(lately.recorded(pull, AGAIN))
            raise Problem(lately.joined("Someone has asked for that since you opened the page.", said))
        unpushed = pull.approvals.filter(kind=ActionKind.MERGE_BASE, withdrawn=False, done_at=None)
        grants.withdraw(unpushed)
        if unpushed.exists():
            raise Problem("The merge commit is being pushed right now.")
        pull.guidance.create(person=person, text=text, paths=pull.latest_head.conflicts)
        pull.record(f"{AGAIN} {text}".strip(), by=person)
        return activity.promising(pull, "The conflicts will be resolved again.")
