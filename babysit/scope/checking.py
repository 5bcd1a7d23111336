"""Running a repository's verification commands on a batch of commits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from babysit.environments import causes, runs
from babysit.environments.models import Run
from babysit.environments.results import reader
from babysit.environments.values import Part, Recipe
from babysit.environments.workbench import Kind, Workbench, workbench
from babysit.pulls.models import Pull
from babysit.scope.comparison import Change, Comparison, Seen, compare, confirmed, needs_base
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
class _Outcome:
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
        outcomes = []
        for command in commands:
            with workbench(self.pull, self.head, command.path) as bench:
                try:
                    outcomes.append(self._outcome(bench, command, tip))
                finally:
                    self.runs += bench.runs
            if (comparison := outcomes[-1].comparison) and comparison.change is Change.WORSE:
                return _report(outcomes[-1], tested=False)
        tested = {_project(each.command) for each in outcomes if each.run.results.passed_count}
        reports = [_report(each, tested=_project(each.command) in tested) for each in outcomes]
        worst = min((report.result for report in reports), key=WORST_FIRST.index, default=Result.PASSED)
        return Report(worst, tuple(note for report in reports for note in report.notes))

    def _outcome(self, bench: Workbench, command: Command, tip: str) -> _Outcome:
        after = bench.run("verify", command.text, commit=tip, kind=Kind.VERIFICATION)
        if after.deciding.stopped:
            return _Outcome(command, after.deciding, None)
        if after.unbuilt:
            return _Outcome(command, after, Comparison(Change.WORSE, f"cannot be run with it. {after.note}"))
        if _seen(after).is_clean:
            return _Outcome(command, after, Comparison(Change.CLEAN))
        on_head = self._without_fixes(bench, command, self.head)
        if on_head.stopped:
            return _Outcome(command, on_head, None)
        before, base = _seen(on_head), None
        if needs_base(before, _seen(after)):
            on_base = self._without_fixes(bench, command, self.pull.latest_head.merge_base)
            base = None if on_base.stopped or on_base.unbuilt else _seen(on_base)
        if (first := compare(before, _seen(after), base)).change is not Change.WORSE:
            return _Outcome(command, after, first)
        again = bench.run("verify", command.text, commit=tip, kind=Kind.VERIFICATION)
        return _Outcome(
            command, again, None if again.stopped else confirmed(first, compare(before, _seen(again), base))
        )

    def _without_fixes(self, bench: Workbench, command: Command, commit: str) -> Run:
        if (key := (command.text, commit)) not in self._earlier:
            label = "verify, without the fixes" if commit == self.head else "verify, on the merge base"
            self._earlier[key] = bench.run(label, command.text, commit=commit, kind=Kind.VERIFICATION)
        return self._earlier[key]


def _report(outcome: _Outcome, *, tested: bool) -> Report:
    """`tested` says that tests of the command's project passed. Without that, no failure is excused."""
    run, comparison = outcome.run, outcome.comparison
    named = f"`{one_line(outcome.command.text, 100)}`"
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
    if tested and not outcome.command.recipe.is_written(Part.VERIFY):
        return Report(Result.PASSED, (f"Not covered: {why}",))
    if not run.ran_to_its_end:
        return Report(
            Result.COULD_NOT_RUN, (causes.sentence(f"{named} needs a program that is not there", run.output),)
        )
    return Report(Result.FAILS_ALREADY, (why,))


def _project(command: Command) -> tuple[str, str]:
    return command.recipe.language, command.recipe.folder


def _seen(run: Run) -> Seen:
    return Seen(
        exit_code=run.exit_code or 0,
        results=run.results,
        only_coverage=bool(run.exit_code) and reader.failed_only_on_coverage(run.output),
        gave_up=reader.gave_up(run.output),
        truncated=run.truncated,
    )
