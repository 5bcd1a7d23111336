"""The rule for a claim that a test is missing, with real runs: the suite misses a fault that a new test catches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from babysit.environments import runs
from babysit.environments.models import Run
from babysit.environments.results.comparison import Seen
from babysit.environments.workbench import Breakage, Kind, Workbench
from babysit.git import patches, trees
from babysit.git.mirror import EXECUTABLE
from babysit.git.trees import DoesNotApply
from babysit.outcomes import Outcome
from babysit.proofs import faults, noticing, rule
from babysit.proofs.controls import SYNTAX_ERROR, Control
from babysit.proofs.models import Proof, Verdict
from babysit.proofs.noticing import Noticed, Spoilt
from babysit.proofs.observing import Damage, Says
from babysit.proofs.rule import Ruling
from babysit.proofs.tripwire import Tripwire
from babysit.text import listing, one_line

WITH_THE_FAULT = "head, fault"  # a run's label
STALE = "The fault no longer applies, as its lines have changed. Whether a test guards them now is not known."
MISSED = "The project's tests do not notice the fault."
ONLY_BREAKS = (
    "Nothing shows that the fault does more than stop {} from loading. The test must call the function that holds "
    "the fault, or else come with another that uses the file and passes with the fault."
)


@dataclass(frozen=True)
class Gap:
    bench: Workbench
    proof: Proof

    def judge(self, reviewed: Sequence[str]) -> tuple[Ruling, str]:
        """Also gives what was observed on the head."""
        present = self.notice("head")
        if present.says is Says.NOTHING:
            return Ruling(Outcome.UNABLE, present.why), ""
        if present.says is Says.PASSES:
            return self._caught(present, reviewed), present.observed
        return self._missed(present), present.observed

    def ends_as(self, earlier: Verdict) -> bool:
        """Whether one run of the suite with the fault gives the results that it gave for that verdict."""
        before = {run.command: run for run in earlier.runs.filter(label=WITH_THE_FAULT).order_by("pk")}
        faulty = self._with_fault(self.bench.head, "")
        for command, then in before.items():
            now = self.bench.run(WITH_THE_FAULT, command, patch=faulty, kind=Kind.VERIFICATION)
            if _ending(now) != _ending(then):
                return False
        return bool(before)

    def notice(self, label: str, *, commit: str = "", patch: str = "", commands: Sequence[str] = ()) -> Noticed:
        """By default the recipe's commands, which no prover can narrow."""
        suite = self.bench.environment.recipe.suite
        try:
            faulty = self._with_fault(commit or self.bench.head, patch)
        except DoesNotApply:
            return Noticed(Says.NOTHING, STALE)
        with_fault = partial(self._seen, f"{label}, fault", commit, faulty)
        return noticing.ask(commands or suite, with_fault, partial(self._seen, f"{label}, no fault", commit, patch))

    def _caught(self, present: Noticed, reviewed: Sequence[str]) -> Ruling:
        said = f"The project's tests catch the fault: {_names(present)} failed twice with it, and not without."
        ruling = self._controlled(Ruling(Outcome.NOT_REPRODUCED, said, flipped=True), present, patch="")
        if ruling.outcome is Outcome.UNABLE:
            return ruling
        for commit in reviewed:
            if self.notice("reviewed", commit=commit).says is Says.FAILS:
                reason = f"{said} On {commit[:7]} no test noticed it."
                return replace(ruling, outcome=Outcome.ALREADY_FIXED, reason=reason, failed_on=commit)
        return ruling

    def _missed(self, present: Noticed) -> Ruling:
        test = self.proof.patch
        if not test:
            return Ruling(Outcome.UNABLE, f"{MISSED} Only a new test that does can show that it is a real one.")
        try:
            trees.patched(self.bench.mirror, self.bench.head, test)
        except DoesNotApply:
            return self._missed_again()
        paths = [file.path for file in patches.parse(test)]
        command = self.proof.command or self.bench.environment.recipe.test_command(paths)
        new = self.notice("new test", patch=test, commands=[command] if command else ())
        broken = new.failing - present.failing
        if broken and command:  # it may have other names for the suite's own failures
            broken -= self.bench.run("head, no fault", command, kind=Kind.VERIFICATION).results.failed
        if broken:
            return Ruling(Outcome.UNABLE, f"{MISSED} The new test fails without it, on {listing(sorted(broken))}.")
        if new.says is not Says.PASSES:
            why = "It passes with the fault." if new.says is Says.FAILS else new.why
            return Ruling(Outcome.UNABLE, f"{MISSED} The new test was not seen to catch it. {why}")
        reason = f"{MISSED} The new test does: {_names(new)} failed twice with it, and not without."
        return self._controlled(Ruling(Outcome.REPRODUCED, reason), new, patch=test)

    def _missed_again(self) -> Ruling:
        """The test's files have changed since, as when it was pushed and then weakened."""
        shown = self.proof.verdicts.filter(outcome=Outcome.REPRODUCED).order_by("pk").first() if self.proof.pk else None
        if not shown:
            return Ruling(Outcome.UNABLE, f"{MISSED} The new test no longer applies.")
        reason = f"{MISSED} The test that caught it on {shown.head[:7]} cannot be added as it was written."
        return Ruling(Outcome.REPRODUCED, reason, control=Control.NONE)

    def _controlled(self, ruling: Ruling, caught: Noticed, patch: str) -> Ruling:
        """Any test that loads a file catches a fault that only breaks it."""
        mirror = self.bench.mirror
        target = self.proof.target
        faulty = self._with_fault(self.bench.head, patch)
        sound = trees.patched(mirror, self.bench.head, patch) if patch else self.bench.head
        content = mirror.read(trees.patched(mirror, self.bench.head, faulty), target)
        run = partial(self.bench.run, "control", caught.command, patch=faulty, kind=Kind.VERIFICATION)
        functions = faults.functions(target, mirror.read(sound, target), content)
        if functions:
            tripwire = Tripwire(functions, own_files=[file.path for file in patches.parse(patch)])
            wired = self._breakage(tripwire.files()[target])
            tripped = tripwire.tripped(run(breakage=replace(wired, around=partial(tripwire.armed, Damage.EXIT))).output)
            if tripped:
                return replace(ruling, control=Control.TRIPWIRE, tripped=tripped)
        broken = run(breakage=self._breakage(SYNTAX_ERROR + content if rule.is_source(target, content) else b""))
        if not broken.stopped and broken.results.passed_count < caught.passed:
            return replace(ruling, control=Control.FILE)
        doubt = ONLY_BREAKS.format(target)
        return Ruling(Outcome.UNABLE, doubt, control=Control.FILE, doubt=doubt)

    def _breakage(self, content: bytes) -> Breakage:
        is_executable = self.bench.mirror.files(self.bench.head)[self.proof.target].mode == EXECUTABLE
        return Breakage({self.proof.target: (content, is_executable)})

    def _with_fault(self, commit: str, patch: str) -> str:
        """One patch that does both."""
        mirror = self.bench.mirror
        tree = trees.patched(mirror, commit, patch) if patch else commit
        return trees.patch_between(mirror, commit, faults.planted(mirror, tree, self.proof.fault))

    def _seen(self, label: str, commit: str, patch: str, command: str) -> Seen:
        run = self.bench.run(label, command, commit=commit, patch=patch, kind=Kind.VERIFICATION)
        if run.unbuilt:
            raise Spoilt(f"The code does not build, so no test can tell. {run.note}")
        if run.stopped:
            raise Spoilt(f"`{one_line(command, 100)}` {runs.ending(run)}.")
        return runs.seen(run)


def _ending(run: Run) -> object:
    return run.exit_code, run.stopped, run.unbuilt, run.has_tests, run.results.failed


def _names(noticed: Noticed) -> str:
    return listing(sorted(noticed.by), 3)
