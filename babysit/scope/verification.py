"""Verifying a batch of approved commits: every proof, then the repository's own commands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from django.utils import timezone

from babysit.environments import recipes
from babysit.environments.obstacles import Blocked
from babysit.environments.subjects import Subject
from babysit.environments.workbench import workbench
from babysit.git import patches
from babysit.proofs import rule, trials
from babysit.proofs.models import Fix, Proof
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import commits
from babysit.scope.checking import Checker, Command, Report
from babysit.scope.models import Approval, Delivery
from babysit.text import clip, plain

Result = Delivery.Result


def commands(pull: Pull, fixes: Iterable[Fix]) -> list[Command]:
    """The commands of every project that these fixes can reach."""
    paths = [file.path for fix in fixes for file in patches.parse(fix.patch)]
    found: dict[str, Command] = {}
    for path, recipe in recipes.reached(Subject.of_pull(pull, pull.head), paths).items():
        for text in recipe.verify:
            found.setdefault(text, Command(text, path, recipe))
    return list(found.values())


def verify(pull: Pull, approvals: Sequence[Approval], passing: Sequence[Proof]) -> None:
    """Record a delivery. `passing` are other findings' proofs, which the fixes must not break."""
    delivery = Delivery(pull=pull, head=pull.head, built_at=timezone.now(), author=pull.snapshot.viewer)
    verifier = Verifier(delivery, passing, Checker(pull, pull.head))
    kept = [approval for approval, _ in commits.build(delivery, approvals)]
    delivery.notes = [
        f"“{a.title}” overlaps an earlier fix, and is drafted again after the push." for a in approvals if a not in kept
    ]
    at_fault: dict[Approval, Report] = {}
    if (report := verifier.check(kept)).result == Result.FAILED:
        kept, at_fault = verifier.isolate(kept)
        report = verifier.check(kept) if kept else Report(Result.FAILED)
    delivery.result = report.result
    delivery.commits = [{"approval": approval.pk, "sha": sha} for approval, sha in commits.build(delivery, kept)]
    delivery.notes += [
        f"“{approval.title}” was left out. {' '.join(fault.notes)}" for approval, fault in at_fault.items()
    ]
    delivery.notes += [*report.notes, *_not_covered(pull, kept)]
    with changing(pull):
        delivery.save()
        delivery.runs.set(verifier.checker.runs)
        for approval, fault in at_fault.items():
            why = f"It failed verification. {' '.join(fault.notes)}\n{clip(plain(fault.output), 4_000)}"
            Fix.objects.filter(approvals=approval).update(sent_back=why)
        pull.record(" ".join([f"Verification: {report.result.label.lower()}.", *delivery.notes]))


@dataclass
class Verifier:
    delivery: Delivery
    passing: Sequence[Proof]
    checker: Checker
    reports: dict[tuple[Approval, ...], Report] = field(default_factory=dict)

    def check(self, approvals: Sequence[Approval]) -> Report:
        if (key := tuple(approvals)) not in self.reports:
            try:
                self.reports[key] = self._check(approvals)
            except Blocked as blocked:
                self.delivery.obstacle = blocked.obstacle
                self.reports[key] = Report(Result.COULD_NOT_RUN, (str(blocked),))
        return self.reports[key]

    def isolate(self, approvals: Sequence[Approval]) -> tuple[list[Approval], dict[Approval, Report]]:
        """Add the fixes one by one, and leave out each that makes the batch fail."""
        kept: list[Approval] = []
        at_fault = {}
        for approval in approvals:
            if (report := self.check([*kept, approval])).result == Result.FAILED:
                at_fault[approval] = report
            else:
                kept.append(approval)
        return kept, at_fault

    def _check(self, approvals: Sequence[Approval]) -> Report:
        built = commits.build(self.delivery, approvals)
        if not built or len(built) < len(approvals):
            return Report(Result.FAILED, ("It does not apply.",))
        tip, fixes = built[-1][1], [approval.fix for approval in approvals if approval.fix]
        own = [fix.proof for fix in fixes if fix.proof]
        for proof in [*own, *self.passing]:
            # A fix may rightly change a signature that another proof calls; only a failure counts against it.
            if (says := self._prove(proof, tip)) == "fails" or (says == "nothing" and proof in own):
                last = self.checker.runs[-1]
                notes = (f"The proof of “{proof.finding.title}” does not pass.", *([last.note] if last.unbuilt else []))
                return Report(
                    Result.COULD_NOT_RUN if last.deciding.stopped else Result.FAILED, notes, last.deciding.output
                )
        return self.checker.check(commands(self.delivery.pull, fixes), tip)

    def _prove(self, proof: Proof, tip: str) -> rule.Says:
        with workbench(self.delivery.pull, self.delivery.head, proof.target, proof.finding_id) as bench:
            trial = partial(trials.trial, bench, proof)
            seen = rule.repeat(trial, "verify", True, commit=tip) if proof.timing else trial("verify", commit=tip)
        self.checker.runs += bench.runs
        return seen.says


def _not_covered(pull: Pull, approvals: Sequence[Approval]) -> list[str]:
    fixes = [approval.fix for approval in approvals if approval.fix]
    notes = [f"Not covered: “{a.title}” has no proof." for a in approvals if a.fix and not a.fix.proof_id]
    if fixes and not commands(pull, fixes):
        notes.append("Not covered: the repository has no verification commands, so only the proofs were run.")
    return notes
