"""Trying a whole recipe: tools, set-up, build and verification."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from babysit.environments import runs
from babysit.environments.models import Run
from babysit.environments.obstacles import Unready
from babysit.environments.subjects import Subject
from babysit.environments.workbench import Kind, workbench_of
from babysit.text import count, listing

LABEL = "environment test"


@dataclass(kw_only=True)
class Examination:
    failure: str = ""  # why nothing could be verified
    keys: Sequence[str] = ()  # of the obstacles that this environment can meet
    tools: Sequence[str] = ()
    notes: Sequence[str] = ()
    preparations: list[Run] = field(default_factory=list)
    checks: list[Run] = field(default_factory=list)

    @property
    def runs(self) -> list[Run]:
        return [*self.preparations, *self.checks]

    @property
    def passed(self) -> bool:
        return not self.failure and all(run.exit_code == 0 for run in self.checks)

    @property
    def tests_passed(self) -> int:
        return sum(run.results.passed_count for run in self.checks)

    @property
    def works(self) -> bool:
        """Real suites have tests that fail. What matters is that they run."""
        return self.passed or (not self.failure and self.tests_passed > 0)

    @property
    def text(self) -> str:
        if self.failure:
            return self.failure
        if not self.checks:
            return "The environment works. It has nothing to verify."
        tests = [f"{count(self.tests_passed, 'test')} passed."] if self.tests_passed else []
        faults = [fault(run) for run in self.checks if run.exit_code != 0]
        return " ".join([*tests, *faults] if faults else ["The environment works, and verification passes.", *tests])


def examine(subject: Subject, path: str, *, afresh: bool = False, commands: Sequence[str] = ()) -> Examination:
    """`commands` take the place of the recipe's verification."""
    found = Examination()
    try:
        with workbench_of(subject, path, afresh=afresh) as bench:
            environment = bench.environment
            found.keys, found.tools = (environment.key, environment.build_key), environment.supplies.present
            build = bench.head_build()
            found.notes, found.preparations = environment.notes, [*environment.runs, *bench.builder.runs]
            bench.require_build()
            found.notes = [*environment.notes, *build.notes]
            for command in commands or environment.recipe.verify:
                found.checks.append(bench.run(LABEL, command, kind=Kind.VERIFICATION))
            if not found.checks and (run := bench.run(LABEL, "true")).exit_code != 0:  # shows whether the image starts
                raise Unready(runs.failure("A run", run), run)
    except Unready as unready:
        found.failure = str(unready)
        if unready.run and unready.run not in found.preparations:
            found.preparations.append(unready.run)
    return found


def fault(run: Run) -> str:
    """Why a verification command failed, in one sentence."""
    what, results = f"`{run.short_command}`", run.results
    if results.failed and not run.stopped:
        return f"{what} has {count(len(results.failed), 'failing test')}: {listing(sorted(results.failed))}."
    return runs.failure(what, run)
