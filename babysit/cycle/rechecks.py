"""Running a stored proof or a draft fix on the present head."""

from babysit.proofs import drafts, trials
from babysit.proofs.models import Fix, FixCheck, Proof, Verdict
from babysit.pulls.changes import bookkeeping
from babysit.pulls.models import Pull


def prove(pull: Pull, pk: int) -> None:
    proof = Proof.objects.select_related("finding").get(pk=pk)
    if not _verdict(pull, proof):
        _prove(pull, proof, in_full=False)


def check_fix(pull: Pull, pk: int) -> None:
    fix = Fix.objects.get(pk=pk)
    if not _check(pull, fix):
        _check_fix(pull, fix, in_full=False)


def complete(pull: Pull, fix: Fix) -> bool:
    """Make on this head the runs that a fix's evidence took from another. False if there are none."""
    verdict = _verdict(pull, fix.proof) if fix.proof else None
    check = _check(pull, fix)
    is_verdict_partial = verdict is not None and verdict.is_partial
    is_check_partial = check is not None and check.is_partial
    if fix.proof and is_verdict_partial:
        _prove(pull, fix.proof, in_full=True)
    if is_check_partial:
        _check_fix(pull, fix, in_full=True)
    return is_verdict_partial or is_check_partial


def _verdict(pull: Pull, proof: Proof) -> Verdict | None:
    return proof.verdicts.filter(head=pull.head, obstacle__cleared_at=None).order_by("pk").last()


def _check(pull: Pull, fix: Fix) -> FixCheck | None:
    return fix.checks.filter(head=pull.head, obstacle__cleared_at=None).order_by("pk").last()


def _prove(pull: Pull, proof: Proof, *, in_full: bool) -> None:
    delivered = pull.approvals.filter(fix__proof=proof).exclude(commit="").exists()
    judged = trials.judge(proof, pull.head, delivered=delivered, in_full=in_full)
    with bookkeeping(pull):
        # Every push runs every proof, so the history tells only of a surprise.
        if delivered:
            is_expected = judged.verdict.passes
        else:
            earlier = proof.verdicts.order_by("pk").last()
            is_expected = earlier is not None and earlier.outcome == judged.verdict.outcome
        judged.save(announce=not is_expected)


def _check_fix(pull: Pull, fix: Fix, *, in_full: bool) -> None:
    checked = drafts.check(fix, pull.head, in_full=in_full)
    with bookkeeping(pull):
        checked.save(fix)
