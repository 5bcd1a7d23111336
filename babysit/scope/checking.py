"""Running a repository's verification commands on a batch of commits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from babysit.environments import causes, runs
from babysit.environments.models import Run
from babysit.environments.results.comparison import Change, Comparison, compare, confirmed, needs_base
from babysit.environments.values import Part, Recipe
from babysit.environments.workbench import Kind, Workbench, workbench
from babysit.pulls.models import Pull
from babysit.scope.models import Delivery
from babysit.text import one_line

Result = Delivery.Result
WORST_FIRST = (Result.FAILED, Result.COULD_NOT_RUN, Result.UNCLEAR, Result.FAILS_ALREADY, Result.PASSED)


@dataclass(frozen=True)
class Report:
    result: Result
    notes: tuple[str, ...] = ()
    output: str = ""  # for whoever drafts the fix again


@dataclass(frozen=True)
class Command:
    text: str
    path: str  # a file of its project
    recipe: Recipe


@dataclass(frozen=True)
class _Tried:
    command: Command
    run: Run  # the last with the fixes
    comparison: Comparison | None  # None if a limit stopped a run


@dataclass
class Checker:
    pull: Pull
    head: str
    runs: list[Run] = field(default_factory=list)
    _earlier: dict[tuple[str, str], Run] = field(default_factory=dict)  # the same for every subset of the batch

    def check(self, commands: Sequence[Command], tip: str) -> Report:
        tries = []
        for command in commands:
            with workbench(self.pull, self.head, command.path) as bench:
                try:
                    tries.append(self._try(bench, command, tip))
                finally:
                    self.runs += bench.runs
            comparison = tries[-1].comparison
            if comparison and comparison.change is Change.WORSE:
                return _report(tries[-1], tested=False)
        tested = {_project(each.command) for each in tries if each.run.results.passed_count}
        reports = [_report(each, tested=_project(each.command) in tested) for each in tries]
        worst = min((report.result for report in reports), key=WORST_FIRST.index, default=Result.PASSED)
        return Report(worst, tuple(note for report in reports for note in report.notes))

    def _try(self, bench: Workbench, command: Command, tip: str) -> _Tried:
        after = bench.run("verify", command.text, commit=tip, kind=Kind.VERIFICATION)
        if after.deciding.stopped:
            return _Tried(command, after.deciding, None)
        if after.unbuilt:
            return _Tried(command, after, Comparison(Change.WORSE, f"cannot be run with it. {after.note}"))
        if runs.seen(after).is_clean:
            return _Tried(command, after, Comparison(Change.CLEAN))
        on_head = self._without_fixes(bench, command, self.head)
        if on_head.stopped:
            return _Tried(command, on_head, None)
        before = runs.seen(on_head)
        base = None
        if needs_base(before, runs.seen(after)):
            on_base = self._without_fixes(bench, command, self.pull.latest_head.merge_base)
            if not on_base.stopped and not on_base.unbuilt:
                base = runs.seen(on_base)
        first = compare(before, runs.seen(after), base)
        if first.change is not Change.WORSE:
            return _Tried(command, after, first)
        # A new failure may be a flaky test, so it is tried again before the fix is blamed.
        again = bench.run("verify", command.text, commit=tip, kind=Kind.VERIFICATION)
        if again.stopped:
            return _Tried(command, again, None)
        return _Tried(command, again, confirmed(first, compare(before, runs.seen(again), base)))

    def _without_fixes(self, bench: Workbench, command: Command, commit: str) -> Run:
        key = (command.text, commit)
        if key not in self._earlier:
            label = "verify, without the fixes" if commit == self.head else "verify, on the merge base"
            self._earlier[key] = bench.run(label, command.text, commit=commit, kind=Kind.VERIFICATION)
        return self._earlier[key]


def _report(tried: _Tried, *, tested: bool) -> Report:
    """`tested` says that tests of the command's project passed. Without that, no failure is excused."""
    run = tried.run
    comparison = tried.comparison
    named = f"`{one_line(tried.command.text, 100)}`"
    if not comparison:
        return Report(Result.COULD_NOT_RUN, (f"{named} {runs.ending(run)}.",))
    notes = (f"{named} {comparison.text}",) if comparison.text else ()
    match comparison.change:
        case Change.CLEAN:
            return Report(Result.PASSED, notes)
        case Change.WORSE:
            return Report(Result.FAILED, notes, run.deciding.output)
        case Change.NO_WORSE if tested:
            return Report(Result.PASSED, notes)
        case Change.NO_WORSE:
            return Report(Result.FAILS_ALREADY, (*notes, "No test of its project passed."))
        case Change.UNCLEAR:
            return Report(Result.UNCLEAR, notes)
    why = causes.sentence(f"{named} fails without the fixes too", run.output)
    # CI has a network and programs that a sandbox lacks. A command that a person chose for Babysit has no such excuse.
    if tested and not tried.command.recipe.is_written(Part.VERIFY):
        return Report(Result.PASSED, (f"Not covered: {why}",))
    if not run.ran_to_its_end:
        return Report(
            Result.COULD_NOT_RUN, (causes.sentence(f"{named} needs a program that is not there", run.output),)
        )
    return Report(Result.FAILS_ALREADY, (why,))


def _project(command: Command) -> tuple[str, str]:
    return command.recipe.language, command.recipe.folder
