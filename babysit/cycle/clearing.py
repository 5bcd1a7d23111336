"""What people do to whole claims, in place of the group job. Each returns what to tell the person."""

from collections.abc import Collection

from django.contrib.auth.models import User

from babysit.cycle import activity, lately
from babysit.errors import Problem
from babysit.findings import sorting
from babysit.findings.models import Claim, ClaimSet
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of
from babysit.state.progress import Stage
from babysit.text import count

MOVED_ON = "That comment has changed, or has been dealt with, since you opened the page. Look at it again."


def clear(pull: Pull, person: User, ids: Collection[int]) -> str:
    """An edit makes a new claim, so only the words that the person saw are cleared."""
    if not ids:
        raise Problem("Tick the comments that ask for nothing.")
    with changing(pull) as pull:
        activity.check_watched(pull)
        claims = list(_waiting(pull).filter(pk__in=ids))
        missed = sorted(set(ids) - {claim.pk for claim in claims})
        if not claims:
            raise _moved_on(pull, missed[0])
        meanwhile = _last_news(pull, missed[0]) if missed else ""
        for claim in claims:
            sorting.clear(claim, person)
    told = f"Cleared {count(len(claims), 'comment')}. You can undo that under “Ignored comments”."
    if missed:
        return lately.joined(told, f"{len(missed)} had changed or been dealt with meanwhile.", meanwhile)
    return told


def keep(pull: Pull, person: User, pk: int | None) -> str:
    with changing(pull) as pull:
        activity.check_watched(pull)
        claim = _waiting(pull).filter(pk=pk or 0).first()
        if not claim:
            raise _moved_on(pull, pk)
        return _mark_kept(pull, sorting.keep(claim, claim.unsorted, person))


def bring_back(pull: Pull, person: User, pk: int | None) -> str:
    with changing(pull) as pull:
        activity.check_watched(pull)
        claim = Claim.objects.asking_nothing().filter(finding__pull=pull, pk=pk or 0).first()
        if not claim:
            raise _moved_on(pull, pk)
        sorting.bring_back(claim, person)
        if claim.whole:
            return "It waits to be read again."
        return _mark_kept(pull, claim)


def _waiting(pull: Pull) -> ClaimSet:
    return Claim.objects.live().filter(finding__pull=pull, whole=True).order_by("pk")


def _mark_kept(pull: Pull, claim: Claim) -> str:
    claim.kept = True
    claim.save(update_fields=["kept"])
    state = overview_of(pull).finding(claim.finding_id)
    if state and state.stage is not Stage.INVESTIGATE:
        return f"Kept as a claim. It joined finding {claim.finding_id}, whose ruling stands."
    return f"Kept as a claim. {activity.promising(pull, 'It will be investigated.')}"


def _moved_on(pull: Pull, pk: int | None) -> Problem:
    return Problem(lately.joined(MOVED_ON, _last_news(pull, pk)))


def _last_news(pull: Pull, pk: int | None) -> str:
    claim = Claim.objects.filter(finding__pull=pull, pk=pk or 0).first()
    return lately.quoted(lately.recorded(pull, finding=claim.finding_id)) if claim else ""
