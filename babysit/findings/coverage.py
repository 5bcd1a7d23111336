"""Which claims a piece of evidence covers, and which finding it therefore belongs to.

Call while changing the pull request.
"""

from collections.abc import Collection, Iterable

from babysit.agents.models import Job
from babysit.findings.models import Claim, Finding


def of(claims: Iterable[Claim]) -> list[int]:
    """What covers a claim covers the one that it repeats, and so every other repeat of that."""
    return sorted({pk for claim in claims for pk in (claim.pk, claim.repeats_id) if pk})


def by_default(finding: Finding) -> list[int]:
    """Its live claims or, once they have all been withdrawn, those."""
    return of(finding.claims.live()) or of(finding.claims.all())


def follow(source: Finding, target: Finding) -> None:
    """Move the evidence whose last claims have left. What covers claims of both stays, and counts for neither."""
    moved = set(target.claims.values_list("pk", flat=True))
    staying = set(source.claims.values_list("pk", flat=True))
    proofs = [proof.pk for proof in source.proofs.all() if _has_left(proof.covered, moved, staying)]
    fixes = [fix.pk for fix in source.fixes.select_related("proof") if _has_left(fix.covered, moved, staying)]
    source.proofs.filter(pk__in=proofs).update(finding=target)
    source.fixes.filter(pk__in=fixes).update(finding=target)


def was_ruled_without(claim: Claim) -> bool:
    """Whether anyone has looked at its finding since it was retired."""
    finding = claim.finding
    since = claim.retired_at or claim.created_at
    jobs = finding.pull.jobs.filter(finding=finding.pk)
    was_worked_on = jobs.filter(claimed_at__gt=since) | jobs.filter(end=Job.End.ACCEPTED, ended_at__gt=since)
    return was_worked_on.exists() or finding.decisions.filter(at__gt=since).exists()


def _has_left(covered: Collection[int], moved: set[int], staying: set[int]) -> bool:
    """Its other claims may have left in an earlier split."""
    return not moved.isdisjoint(covered) and staying.isdisjoint(covered)
