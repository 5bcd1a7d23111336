"""What people do to whole claims, in place of the group job. Each returns what to tell the person."""

from collections.abc import Collection

from django.contrib.auth.models import User

from babysit.errors import Problem
from babysit.findings import sorting
from babysit.findings.models import Claim, ClaimSet
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.text import count

MOVED_ON = "That comment has changed, or has been dealt with, since you opened the page. Look at it again."


def clear(pull: Pull, person: User, ids: Collection[int]) -> str:
    """An edit makes a new claim, so only the words that the person saw are cleared."""
    if not ids:
        raise Problem("Tick the comments that ask for nothing.")
    with changing(pull):
        claims = list(_waiting(pull).filter(pk__in=ids))
        for claim in claims:
            sorting.clear(claim, person)
    told = f"Cleared {count(len(claims), 'comment')}. You can undo that under “Ignored comments”."
    missed = len(set(ids)) - len(claims)
    return f"{told} {missed} had changed or been dealt with meanwhile." if missed else told


def keep(pull: Pull, person: User, pk: int | None) -> str:
    with changing(pull):
        claim = _waiting(pull).filter(pk=pk or 0).first()
        if not claim:
            raise Problem(MOVED_ON)
        _mark_kept(sorting.keep(claim, claim.unsorted, person))
    return "Kept as a claim. It will be investigated."


def bring_back(pull: Pull, person: User, pk: int | None) -> str:
    with changing(pull):
        claim = Claim.objects.asking_nothing().filter(finding__pull=pull, pk=pk or 0).first()
        if not claim:
            raise Problem(MOVED_ON)
        sorting.bring_back(claim, person)
        if claim.whole:
            return "It waits to be read again."
        _mark_kept(claim)
    return "Kept as a claim. It will be investigated."


def _waiting(pull: Pull) -> ClaimSet:
    return Claim.objects.live().filter(finding__pull=pull, whole=True).order_by("pk")


def _mark_kept(claim: Claim) -> None:
    claim.kept = True
    claim.save(update_fields=["kept"])
