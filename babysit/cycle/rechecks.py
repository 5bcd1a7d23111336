"""Running a stored proof or a draft fix on the present head."""

from collections.abc import Iterable

from babysit.outcomes import Outcome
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


def complete(pull: Pull, fixes: Iterable[Fix]) -> bool:
    """Make on this head the runs that these fixes' evidence took from another. False if there are none."""
    has_run = False
    for fix in fixes:
        if _complete(pull, fix):
            has_run = True
            if not Pull.objects.filter(pk=pull.pk, head=pull.head, watching=True, paused=False).exists():
                break
    return has_run


def _complete(pull: Pull, fix: Fix) -> bool:
    verdict = _verdict(pull, fix.proof) if fix.proof else None
    check = _check(pull, fix)
    is_verdict_partial = verdict is not None and verdict.is_partial
    is_check_partial = check is not None and check.is_partial
    if fix.proof and is_verdict_partial:
        verdict = _prove(pull, fix.proof, in_full=True)
    is_still_wanted = verdict is None or verdict.outcome == Outcome.REPRODUCED
    if is_check_partial and is_still_wanted:
        _check_fix(pull, fix, in_full=True)
    return is_verdict_partial or (is_check_partial and is_still_wanted)


def _verdict(pull: Pull, proof: Proof) -> Verdict | None:
    return proof.verdicts.filter(head=pull.head, obstacle__cleared_at=None).order_by("pk").last()


def _check(pull: Pull, fix: Fix) -> FixCheck | None:
    return fix.checks.filter(head=pull.head, obstacle__cleared_at=None).order_by("pk").last()


def _prove(pull: Pull, proof: Proof, *, in_full: bool) -> Verdict:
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
    return judged.verdict


def _check_fix(pull: Pull, fix: Fix, *, in_full: bool) -> None:
    checked = drafts.check(fix, pull.head, in_full=in_full)
    with bookkeeping(pull):
        checked.save(fix)
