"""Evidence that covers both sides of a split. It counts for neither until someone says which it is about."""

from django.db.models import Q

from babysit.errors import Problem
from babysit.findings.models import Finding
from babysit.proofs.models import Fix, Proof

NOT_SHARED = "That is no longer shared with another finding. Look at the page again."


def proofs(finding: Finding) -> list[Proof]:
    claims = _claims(finding)
    ran = Proof.objects.filter(finding__pull=finding.pull_id, rejected=False, unable="", amends=None)
    return [proof for proof in ran.order_by("pk") if _is_shared(proof.covered, claims)]


def fixes(finding: Finding) -> list[Fix]:
    """Those that were pushed without a proof. Any other goes where its proof goes, or is drafted again."""
    claims = _claims(finding)
    pushed = Fix.objects.filter(pull=finding.pull_id, proof=None, approvals__commit__gt="").distinct()
    return [fix for fix in pushed.order_by("pk") if _is_shared(fix.covered, claims)]


def assign_proof(finding: Finding, pk: int | None) -> None:
    """Call while changing the pull request."""
    proof = next((proof for proof in proofs(finding) if proof.pk == pk), None)
    if not proof:
        raise Problem(NOT_SHARED)
    with_amendments = Proof.objects.filter(Q(pk=proof.pk) | Q(amends=proof))
    with_amendments.update(finding=finding, covers=sorted(proof.covered & _claims(finding)))
    Fix.objects.filter(proof__in=with_amendments).update(finding=finding)


def assign_fix(finding: Finding, pk: int | None) -> None:
    """Call while changing the pull request."""
    fix = next((fix for fix in fixes(finding) if fix.pk == pk), None)
    if not fix:
        raise Problem(NOT_SHARED)
    Fix.objects.filter(pk=fix.pk).update(finding=finding, covers=sorted(fix.covered & _claims(finding)))


def _claims(finding: Finding) -> set[int]:
    return set(finding.claims.values_list("pk", flat=True))


def _is_shared(covered: frozenset[int], claims: set[int]) -> bool:
    return bool(covered & claims) and bool(covered - claims)
