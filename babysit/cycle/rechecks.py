"""Running a stored proof or a draft fix on the present head."""

from babysit.proofs import drafts, trials
from babysit.proofs.models import Fix, Proof
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull


def prove(pull: Pull, pk: int) -> None:
    proof = Proof.objects.select_related("finding").get(pk=pk)
    if proof.verdicts.filter(head=pull.head, obstacle__cleared_at=None).exists():
        return
    delivered = pull.approvals.filter(fix__proof=proof).exclude(commit="").exists()
    judged = trials.judge(proof, pull.head, delivered=delivered)
    with changing(pull):
        # Every push runs every proof, so the history tells only of a surprise.
        if delivered:
            is_expected = judged.verdict.passes
        else:
            earlier = proof.verdicts.order_by("pk").last()
            is_expected = earlier is not None and earlier.outcome == judged.verdict.outcome
        judged.save(announce=not is_expected)


def check_fix(pull: Pull, pk: int) -> None:
    fix = Fix.objects.get(pk=pk)
    if fix.checks.filter(head=pull.head, obstacle__cleared_at=None).exists():
        return
    checked = drafts.check(fix, pull.head)
    with changing(pull):
        checked.save(fix)
