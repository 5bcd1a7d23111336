"""Running every stored proof and the verification on a merge, and holding them against both parents."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial

from babysit.environments import recipes, runs
from babysit.environments.models import Run
from babysit.environments.obstacles import Unready
from babysit.environments.results import parents
from babysit.environments.results.comparison import Change, Comparison, Seen
from babysit.environments.subjects import Subject
from babysit.environments.workbench import Kind, workbench_of
from babysit.git import history
from babysit.git.merging import Attempt
from babysit.merges.models import Merge
from babysit.outcomes import Outcome
from babysit.proofs import faults, rule, trials
from babysit.proofs.models import Proof
from babysit.proofs.observing import Says
from babysit.pulls.models import Pull
from babysit.text import clip, count, fenced, one_line, plain

Result = Merge.Result
MERGE = "merge"
BRANCH = "this branch"
BASE = "the base"
ANCESTOR = "the merge base"
NO_COMMANDS = "Not covered: the repository has no verification commands, so only the proofs were run."


@dataclass(frozen=True)
class Remark:
    result: Result
    text: str


@dataclass(kw_only=True)
class Trials:
    pull: Pull
    attempt: Attempt
    merged: Subject
    since: datetime  # a parent's run from then on is not made again
    runs: list[Run] = field(default_factory=list)

    def remarks(self) -> Iterator[Remark]:
        """Each run is made only when its remark is asked for."""
        try:
            yield from self._of_proofs()
            yield from self._of_commands()
        except Unready as unready:
            self.runs += [unready.run] if unready.run else []
            yield Remark(Result.COULD_NOT_RUN, f"The merge could not be run. {unready}")

    def _of_proofs(self) -> Iterator[Remark]:
        stored = Proof.objects.filter(finding__pull=self.pull, rejected=False, verdicts__isnull=False)
        unmended = 0
        for proof in stored.select_related("finding").distinct().order_by("pk"):
            says = self._prove(proof, self.merged, MERGE)
            if says is Says.PASSES:
                continue
            output = self.runs[-1].deciding.output if says is Says.FAILS else ""
            side = self._side_that_mends(proof)
            if not side:
                unmended += 1
                continue
            named = f"the proof of “{one_line(proof.finding.title, 80)}” passes on {side}"
            if says is Says.FAILS:
                yield Remark(Result.FAILED, f"Though {named}, it fails in the merge.{_shown(output)}")
            else:
                yield Remark(Result.UNCLEAR, f"Though {named}, it says nothing in the merge.")
        if unmended:
            yield Remark(Result.PASSED, f"{count(unmended, 'proof')} passed neither in the merge nor on this branch.")

    def _side_that_mends(self, proof: Proof) -> str:
        """A bug that this branch brought in passes on the base too, so only one that the base once had counts there."""
        if self._passes_on_the_branch(proof):
            return BRANCH
        if not proof.verdicts.filter(on_base=Says.FAILS).exists():
            return ""
        return BASE if self._prove(proof, Subject.of_merge(self.pull, self.attempt.base), BASE) is Says.PASSES else ""

    def _passes_on_the_branch(self, proof: Proof) -> bool:
        verdict = proof.verdicts.filter(head=self.attempt.head).exclude(outcome=Outcome.UNABLE).order_by("pk").last()
        if verdict:
            return verdict.passes
        return self._prove(proof, Subject.of_merge(self.pull, self.attempt.head), BRANCH) is Says.PASSES

    def _prove(self, proof: Proof, subject: Subject, label: str) -> Says:
        if proof.fault and not faults.applies(subject.mirror, subject.head, proof.fault):
            return Says.NOTHING
        with workbench_of(subject, proof.target, proof.finding_id) as bench:
            seen = rule.once(partial(trials.trial, bench, proof), label, proof.timing)
        self.runs += bench.runs
        return seen.says

    def _of_commands(self) -> Iterator[Remark]:
        """Of the projects in which the merge differs from the base."""
        changed = [change.path for change in history.changes(self.attempt.mirror, self.attempt.base, self.merged.head)]
        commands = recipes.verifying(self.merged, [*changed, *self.attempt.conflicts])
        if not commands:
            yield Remark(Result.PASSED, NO_COMMANDS)

        excused = False
        for text, (path, _) in commands.items():
            remark = self._of_command(text, path)
            excused |= remark.result is Result.PASSED and bool(remark.text)
            yield remark
        if excused and not any(run.results.passed_count for run in self.runs if run.label == MERGE):
            yield Remark(Result.UNCLEAR, "No test passed in the merge.")

    def _of_command(self, text: str, path: str) -> Remark:
        named = f"`{one_line(text, 100)}`"
        run = self._run(self.merged, text, path, MERGE)
        if run.stopped:
            return Remark(Result.COULD_NOT_RUN, f"{named} {runs.ending(run)}.")
        branch = self._on_parent(self.attempt.head, text, path, BRANCH)
        base = self._on_parent(self.attempt.base, text, path, BASE)
        if not branch or not base:
            side = BASE if branch else BRANCH
            return Remark(Result.COULD_NOT_RUN, f"{named} could not be run on {side}, so nothing is compared.")

        merge_base = history.merge_base(self.attempt.mirror, self.attempt.head, self.attempt.base)
        ancestor = cache(partial(self._on_parent, merge_base, text, path, ANCESTOR))
        comparison = parents.compare(runs.seen(run), branch, base, ancestor)
        if comparison.change is Change.WORSE:  # it may be a flaky test
            run = self._run(self.merged, text, path, MERGE)
            if run.stopped:
                return Remark(Result.COULD_NOT_RUN, f"{named} {runs.ending(run)}.")
            comparison = _confirmed(comparison, parents.compare(runs.seen(run), branch, base, ancestor))
        return _remark(named, comparison, run)

    def _on_parent(self, commit: str, text: str, path: str, label: str) -> Seen | None:
        earlier = self.pull.runs.filter(label=label, commit=commit, command=text, started_at__gte=self.since)
        run = earlier.filter(exit_code__isnull=False, finding=None).order_by("pk").last()
        if run:
            self.runs.append(run)
            return runs.seen(run)
        try:
            run = self._run(Subject.of_merge(self.pull, commit), text, path, label)
        except Unready as unready:
            self.runs += [unready.run] if unready.run else []
            return None
        return None if run.stopped else runs.seen(run)

    def _run(self, subject: Subject, text: str, path: str, label: str) -> Run:
        with workbench_of(subject, path) as bench:
            self.runs.append(bench.run(label, text, kind=Kind.VERIFICATION))
        return self.runs[-1]


def _confirmed(first: Comparison, second: Comparison) -> Comparison:
    """Only what goes wrong in two runs is the resolver's fault. One bad run is still told."""
    is_the_same_fault = bool(first.new & second.new) or not (first.new and second.new)
    if second.change is Change.WORSE and is_the_same_fault:
        return second
    return Comparison(Change.UNCLEAR, f"{first.text} That was so in only one of two runs.")


def _remark(named: str, comparison: Comparison, run: Run) -> Remark:
    text = f"{named} {comparison.text}"
    match comparison.change:
        case Change.CLEAN:
            return Remark(Result.PASSED, "")
        case Change.NO_WORSE:
            return Remark(Result.PASSED, text)
        case Change.SILENT:
            return Remark(Result.PASSED, f"Not covered: {text}")
        case Change.UNCLEAR:
            return Remark(Result.UNCLEAR, text)
        case Change.WORSE:
            return Remark(Result.FAILED, text + _shown((run.build or run).output))


def _shown(output: str) -> str:
    return f"\n{fenced(clip(plain(output), 4_000))}"
