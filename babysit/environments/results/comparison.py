"""What a verification command says about a fix: its run with the fix, against its run without."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from babysit.environments.results.values import Results
from babysit.text import count, listing


@dataclass(frozen=True, kw_only=True)
class Seen:
    exit_code: int
    results: Results = field(default_factory=Results)
    only_coverage: bool = False  # its tests passed, and it missed a coverage threshold
    gave_up: bool = False  # its runner said that it stopped at a failure
    truncated: bool = False

    @property
    def is_clean(self) -> bool:
        return self.exit_code == 0 and not self.results.failed

    @property
    def is_silent(self) -> bool:
        """It failed, and does not say at what."""
        return self.exit_code != 0 and not (self.results.failed_count or self.results.complaints or self.only_coverage)

    @property
    def is_whole(self) -> bool:
        """Whether all that is wrong has a name."""
        return self.results.names_every_failure and not (self.truncated and self.results.complaints)

    @property
    def tests_run(self) -> int:
        return self.results.passed_count + self.results.failed_count


class Change(Enum):
    CLEAN = auto()
    NO_WORSE = auto()  # each failure is named, and was there before
    SILENT = auto()  # it fails both ways, and names nothing
    UNCLEAR = auto()  # a new failure may be hidden
    WORSE = auto()


@dataclass(frozen=True)
class Comparison:
    change: Change
    text: str = ""  # the rest of a sentence about the command
    new: frozenset[str] = frozenset()  # the tests and errors that it has only with the fix


def compare(before: Seen, after: Seen, base: Seen | None = None) -> Comparison:
    """`base` is the run on the merge base, where `needs_base` asks for one."""
    if after.is_clean:
        return Comparison(Change.CLEAN)
    known = _completed(before, base, after) if base else before
    tests = after.results.failed - known.results.failed
    errors = Counter(after.results.complaints) - Counter(known.results.complaints)
    if (tests or errors) and before.is_whole:
        return _worse(frozenset([*tests, *errors]))
    newly_red = before.exit_code == 0 and after.exit_code != 0
    if newly_red or after.results.failed_count > known.results.failed_count:
        return _worse(frozenset())
    if before.results.passed_count and not after.tests_run:
        return Comparison(Change.WORSE, "runs no test with it, and does without.")
    if not (before.is_whole and after.is_whole):
        return Comparison(Change.UNCLEAR, "fails without the fixes too, and does not name every failure.")
    missing = before.tests_run - after.tests_run
    if missing > 0:
        return Comparison(Change.UNCLEAR, f"fails without the fixes too, and runs {count(missing, 'test')} fewer now.")
    if after.gave_up:
        return Comparison(Change.UNCLEAR, "stops at a test that failed before the fixes, and never runs the rest.")
    if not after.is_silent:
        return _no_worse(after)
    if any(earlier and earlier.is_silent and earlier.exit_code == after.exit_code for earlier in (before, base)):
        return Comparison(Change.SILENT, "fails without the fixes too.")
    return Comparison(Change.UNCLEAR, "fails with the fixes and without, but not in the same way.")


def needs_base(before: Seen, after: Seen) -> bool:
    """The bug that is being fixed may have stopped the head's run early, or have taken a linter's old error away."""
    if before.is_clean:
        return False
    has_new_errors = bool(Counter(after.results.complaints) - Counter(before.results.complaints))
    reached_new_failures = bool(after.results.failed - before.results.failed) and after.tests_run > before.tests_run
    return has_new_errors or reached_new_failures or (after.is_silent and not before.is_silent)


def confirmed(first: Comparison, second: Comparison) -> Comparison:
    """Only what goes wrong in two runs is the fix's fault."""
    if second.change in (Change.SILENT, Change.UNCLEAR):
        return second
    flaky = sorted(first.new | second.new)
    if second.change is not Change.WORSE:
        text = f"failed in only one of two runs on {listing(flaky)}." if flaky else "failed in only one of two runs."
        return Comparison(second.change, f"{text} It also {second.text}" if second.text else text)
    if first.new & second.new:
        return _worse(first.new & second.new)
    if first.new and second.new:
        return Comparison(Change.UNCLEAR, f"has new failures in both runs, but not the same ones: {listing(flaky)}.")
    return second


def _completed(head: Seen, base: Seen, after: Seen) -> Seen:
    """The head's run, with what was wrong on the merge base already."""
    stopped_early = head.tests_run < base.tests_run <= after.tests_run
    unreached = base.results.failed - head.results.passed - head.results.failed if stopped_early else frozenset()
    results = replace(
        head.results,
        failed=head.results.failed | unreached,
        failed_count=head.results.failed_count + len(unreached),
        complaints=tuple((Counter(head.results.complaints) | Counter(base.results.complaints)).elements()),
    )
    return replace(head, results=results)


def _worse(new: frozenset[str]) -> Comparison:
    if not new:
        return Comparison(Change.WORSE, "fails with it in a way that it does not without.")
    return Comparison(Change.WORSE, f"fails with it, and not without, on {listing(sorted(new))}.", new)


def _no_worse(after: Seen) -> Comparison:
    failed = sorted(after.results.failed)
    errors = after.results.complaints
    if failed:
        text = f"has {count(len(failed), 'test')} that failed before the fixes too: {listing(failed, 20)}."
    elif errors:
        text = f"has {count(len(errors), 'error')} that it had before the fixes too: {listing(errors, 3)}."
    else:
        text = "passes its tests and misses its coverage threshold. It fails without the fixes too."
    return Comparison(Change.NO_WORSE, text)
