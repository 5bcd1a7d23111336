"""Verifying a batch of approved commits: every proof, then the repository's own commands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from django.utils import timezone

from babysit.environments import recipes
from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.subjects import Subject
from babysit.environments.workbench import workbench
from babysit.git import patches
from babysit.merges.models import Merge
from babysit.proofs import faults, rule, trials
from babysit.proofs.models import Fix, Proof
from babysit.proofs.observing import Says
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import commits
from babysit.scope.checking import Checker, Command, Report
from babysit.scope.models import Approval, Delivery
from babysit.text import clip, plain

Result = Delivery.Result
MOST_NAMED = 3
MAY_HIDE_A_FAULT = (Result.COULD_NOT_RUN, Result.UNCLEAR)


def commands(pull: Pull, fixes: Iterable[Fix]) -> list[Command]:
    """The commands of every project that these fixes can reach."""
    paths = [file.path for fix in fixes for file in patches.parse(fix.patch)]
    found = recipes.verifying(Subject.of_pull(pull, pull.head), paths)
    return [Command(text, path, recipe) for text, (path, recipe) in found.items()]


def verify(pull: Pull, approvals: Sequence[Approval], passing: Sequence[Proof]) -> None:
    """Record a delivery. `passing` are other findings' proofs, which the fixes must not break."""
    delivery = Delivery(pull=pull, head=pull.head, built_at=timezone.now(), author=pull.snapshot.sender)
    verifier = Verifier(delivery, passing, Checker(pull, pull.head))
    kept = [approval for approval, _ in verifier.build(approvals)]
    overlapping = [approval for approval in approvals if approval not in kept]
    at_fault: dict[Approval, Report] = {}
    report = verifier.check(kept)
    if report.result == Result.FAILED:
        kept, at_fault = verifier.isolate(kept)
        report = verifier.check(kept) if kept else Report(Result.FAILED)
    delivery.result = report.result
    delivery.commits = [{"approval": approval.pk, "sha": sha} for approval, sha in verifier.build(kept)]
    delivery.notes = [
        *(f"“{each.title}” overlaps an earlier fix, and is drafted again after the push." for each in overlapping),
        *(f"“{each.title}” was left out. {' '.join(fault.notes)}" for each, fault in at_fault.items()),
        *report.notes,
        *_not_covered(pull, kept),
    ]
    with changing(pull):
        delivery.save()
        delivery.runs.set(verifier.checker.runs)
        for approval, fault in at_fault.items():
            why = f"It failed verification. {' '.join(fault.notes)}\n{clip(plain(fault.output), 4_000)}"
            Fix.objects.filter(approvals=approval).update(sent_back=why)
        pull.record(" ".join([f"Verification: {report.result.label.lower()}.", *delivery.notes]))


def adopt(merge: Merge, approval: Approval) -> None:
    """Record the delivery of a merge. It was verified before it was offered."""
    pull = merge.pull
    delivery = Delivery(pull=pull, head=merge.head, built_at=timezone.now(), author=pull.snapshot.sender, merge=merge)
    delivery.result = Result(merge.result)
    delivery.notes = merge.notes
    delivery.commits = [{"approval": approval.pk, "sha": sha} for _, sha in commits.build(delivery, [approval])]
    with changing(pull):
        delivery.save()
        delivery.runs.set(merge.runs.all())


@dataclass
class Verifier:
    delivery: Delivery
    passing: Sequence[Proof]
    checker: Checker
    reports: dict[tuple[Approval, ...], Report] = field(default_factory=dict)
    builds: dict[tuple[Approval, ...], list[tuple[Approval, str]]] = field(default_factory=dict)

    def build(self, approvals: Sequence[Approval]) -> list[tuple[Approval, str]]:
        key = tuple(approvals)
        if key not in self.builds:
            self.builds[key] = commits.build(self.delivery, approvals)
        return self.builds[key]

    def check(self, approvals: Sequence[Approval]) -> Report:
        key = tuple(approvals)
        if key not in self.reports:
            try:
                self.reports[key] = self._check(approvals)
            except Blocked as blocked:
                self.delivery.obstacle = blocked.obstacle
                self.reports[key] = Report(Result.COULD_NOT_RUN, (str(blocked),))
        return self.reports[key]

    def isolate(self, approvals: Sequence[Approval]) -> tuple[list[Approval], dict[Approval, Report]]:
        """Add the fixes in order, and leave out each that makes the batch fail. They are tried by halves."""
        kept: list[Approval] = []
        at_fault = {}
        untried = [approvals]
        while untried:
            some = untried.pop()
            report = self.check([*kept, *some])
            if report.result in MAY_HIDE_A_FAULT and len(some) > 1:
                untried += [[each] for each in reversed(some)]  # or later fixes would be blamed for it
            elif report.result != Result.FAILED:
                kept += some
            elif len(some) > 1:
                half = len(some) // 2
                untried += [some[half:], some[:half]]
            elif some:
                at_fault[some[0]] = report
        return kept, at_fault

    def _check(self, approvals: Sequence[Approval]) -> Report:
        built = self.build(approvals)
        if not built or len(built) < len(approvals):
            return Report(Result.FAILED, ("It does not apply.",))
        _, tip = built[-1]
        fixes = [approval.fix for approval in approvals if approval.fix]
        own = [fix.proof for fix in fixes if fix.proof]
        mirror = access.mirror(self.delivery.pull, self.delivery.head)
        untried = []
        for proof in [*own, *self.passing]:
            if proof.fault and not faults.applies(mirror, tip, proof.fault):
                untried.append(f"Not covered: the fixes change the lines of the fault for “{proof.finding.title}”.")
                continue  # another fix rewrote its lines, which is no fault of either
            # A fix may rightly change a signature that another proof calls; only a failure counts against it.
            says = self._prove(proof, tip)
            if says is Says.FAILS or (says is Says.NOTHING and proof in own):
                return _not_passing(proof, self.checker.runs[-1])
        report = self.checker.check(commands(self.delivery.pull, fixes), tip)
        return replace(report, notes=(*report.notes, *untried))

    def _prove(self, proof: Proof, tip: str) -> Says:
        with workbench(self.delivery.pull, self.delivery.head, proof.target, proof.finding_id) as bench:
            seen = rule.once(partial(trials.trial, bench, proof), "verify", proof.timing, commit=tip)
        self.checker.runs += bench.runs
        return seen.says


def _not_passing(proof: Proof, run: Run) -> Report:
    notes = [f"The proof of “{proof.finding.title}” does not pass."]
    if run.unbuilt:
        notes.append(run.note)
    result = Result.COULD_NOT_RUN if run.deciding.stopped else Result.FAILED
    return Report(result, tuple(notes), run.deciding.output)


def _not_covered(pull: Pull, approvals: Sequence[Approval]) -> list[str]:
    fixes = [approval.fix for approval in approvals if approval.fix]
    unproven = [approval for approval in approvals if approval.fix and not approval.fix.proof_id]
    notes = [f"Not covered: “{approval.title}” has no proof." for approval in unproven]
    if len(unproven) > MOST_NAMED:
        notes = [f"Not covered: {len(unproven)} of the changes have no proof."]
    if fixes and not commands(pull, fixes):
        notes.append("Not covered: the repository has no verification commands, so only the proofs were run.")
    return notes
