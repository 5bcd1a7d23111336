"""Verifying a batch of approved commits: every proof, then the repository's own commands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from django.db import transaction
from django.utils import timezone

from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.recipes import recipe_for
from babysit.environments.workbench import workbench
from babysit.git import patches
from babysit.proofs import rule, trials
from babysit.proofs.models import Fix, Proof
from babysit.pulls.models import Pull
from babysit.scope import commits
from babysit.scope.models import Approval, Delivery
from babysit.text import clip, plain

Result = Delivery.Result


@dataclass(frozen=True)
class Report:
    result: Result
    note: str = ""
    output: str = ""


def commands(pull: Pull, fixes: Iterable[Fix]) -> dict[str, str]:
    """The commands of the projects that these fixes touch, each with a path inside its project."""
    paths = [file.path for fix in fixes for file in patches.parse(fix.patch)]
    return {command: path for path in paths for command in recipe_for(pull, pull.head, path).verify}


def verify(pull: Pull, approvals: Sequence[Approval], passing: Sequence[Proof]) -> None:
    """Record a delivery. `passing` are other findings' proofs, which the fixes must not break."""
    delivery = Delivery(pull=pull, head=pull.head, built_at=timezone.now(), author=pull.snapshot.viewer)
    verifier = Verifier(delivery, passing)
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
    delivery.notes += [f"“{approval.title}” was left out. {fault.note}" for approval, fault in at_fault.items()]
    delivery.notes += filter(None, [report.note, *_not_covered(pull, kept)])
    with transaction.atomic():
        Pull.lock(pull.pk)
        delivery.save()
        delivery.runs.set(verifier.runs)
        for approval, fault in at_fault.items():
            why = f"It failed verification. {fault.note}\n{clip(plain(fault.output), 4_000)}"
            Fix.objects.filter(pk=approval.fix_id or 0).update(sent_back=why)
        pull.record(" ".join([f"Verification: {report.result.label.lower()}.", *delivery.notes]))


@dataclass
class Verifier:
    delivery: Delivery
    passing: Sequence[Proof]
    runs: list[Run] = field(default_factory=list)
    reports: dict[tuple[Approval, ...], Report] = field(default_factory=dict)

    def check(self, approvals: Sequence[Approval]) -> Report:
        if (key := tuple(approvals)) not in self.reports:
            try:
                self.reports[key] = self._check(approvals)
            except Blocked as blocked:
                self.delivery.obstacle = blocked.obstacle
                self.reports[key] = Report(Result.COULD_NOT_RUN, str(blocked))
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
            return Report(Result.FAILED, "It does not apply.")
        tip, fixes = built[-1][1], [approval.fix for approval in approvals if approval.fix]
        own = [fix.proof for fix in fixes if fix.proof]
        for proof in [*own, *self.passing]:
            # A fix may rightly change a signature that another proof calls; only a failure counts against it.
            if (says := self._prove(proof, tip)) == "fails" or (says == "nothing" and proof in own):
                note = f"The proof of “{proof.finding.title}” does not pass."
                stopped = self.runs[-1].stopped
                return Report(Result.COULD_NOT_RUN if stopped else Result.FAILED, note, self.runs[-1].output)
        reports = [self._command(command, path, tip) for command, path in commands(self.delivery.pull, fixes).items()]
        worst_first = sorted(filter(None, reports), key=lambda report: report.result != Result.FAILED)
        return next(iter(worst_first), Report(Result.PASSED))

    def _prove(self, proof: Proof, tip: str) -> rule.Says:
        with workbench(self.delivery.pull, self.delivery.head, proof.target, proof.finding_id) as bench:
            trial = partial(trials.trial, bench, proof)
            seen = rule.repeat(trial, "verify", True, commit=tip) if proof.timing else trial("verify", commit=tip)
        self.runs += bench.runs
        return seen.says

    def _command(self, command: str, path: str, tip: str) -> Report | None:
        with workbench(self.delivery.pull, self.delivery.head, path) as bench:
            run = bench.run("verify", command, commit=tip, long=True)
            if run.exit_code == 0:
                report = None
            elif not run.ran_to_its_end:
                why = f"reached its limit on {run.stopped}" if run.stopped else "needs a program that is not there"
                report = Report(Result.COULD_NOT_RUN, f"`{command}` {why}.")
            elif bench.run("verify, without the fixes", command, long=True).exit_code != 0:
                report = Report(Result.FAILS_ALREADY, f"`{command}` fails without the fixes too.")
            else:
                report = Report(Result.FAILED, f"`{command}` fails with it, and passes without.", run.output)
        self.runs += bench.runs
        return report


def _not_covered(pull: Pull, approvals: Sequence[Approval]) -> list[str]:
    fixes = [approval.fix for approval in approvals if approval.fix]
    notes = [f"Not covered: “{a.title}” has no proof." for a in approvals if a.fix and not a.fix.proof_id]
    if fixes and not commands(pull, fixes):
        notes.append("Not covered: the repository has no verification commands, so only the proofs were run.")
    return notes
