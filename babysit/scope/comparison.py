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
    truncated: bool = False

    @property
    def is_clean(self) -> bool:
        return self.exit_code == 0 and not self.results.failed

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


def compare(before: Seen, after: Seen) -> Comparison:
    if after.is_clean:
        return Comparison(Change.CLEAN)
    tests = after.results.failed - before.results.failed
    errors = Counter(after.results.complaints) - Counter(before.results.complaints)
    if (tests or errors) and before.is_whole:
        return _worse(frozenset([*tests, *errors]))
    newly_red = before.exit_code == 0 and after.exit_code != 0
    if newly_red or after.results.failed_count > before.results.failed_count:
        return _worse(frozenset())
    if before.results.passed_count and not after.tests_run:
        return Comparison(Change.WORSE, "runs no test with it, and does without.")
    if not (before.is_whole and after.is_whole):
        return Comparison(Change.UNCLEAR, "fails without the fixes too, and does not name every failure.")
    if missing := max(0, before.tests_run - after.tests_run):
        return Comparison(Change.UNCLEAR, f"fails without the fixes too, and runs {count(missing, 'test')} fewer now.")
    return _no_worse(after)


def may_have_stopped_early(before: Seen, after: Seen) -> bool:
    """As `a && b` does, when the bug that is being fixed fails `a`. Then the head says nothing about `b`."""
    reached_more = after.tests_run > before.tests_run or (after.results.complaints and not before.results.complaints)
    return bool(before.results.failed - after.results.failed) and bool(reached_more)


def completed(head: Seen, base: Seen) -> Seen:
    """The head's run, with what the merge base shows about the parts that it never reached."""
    unreached = base.results.failed - head.results.passed if base.tests_run > head.tests_run else frozenset()
    failed = head.results.failed | unreached
    results = replace(
        head.results,
        failed=failed,
        failed_count=head.results.failed_count + len(failed - head.results.failed),
        complaints=head.results.complaints or base.results.complaints,
    )
    return replace(head, results=results)


def confirmed(first: Comparison, second: Comparison) -> Comparison:
    """Only what goes wrong in two runs is the fix's fault."""
    if second.change is Change.WORSE and (first.new & second.new):
        return _worse(first.new & second.new)
    if second.change is Change.WORSE and not (first.new and second.new):
        return second
    if second.change in (Change.SILENT, Change.UNCLEAR):
        return second
    flaky = sorted(first.new | second.new)
    text = f"failed in only one of two runs on {listing(flaky)}." if flaky else "failed once, and then passed."
    earlier = f" It also {second.text}" if second.change is Change.NO_WORSE else ""
    return Comparison(Change.CLEAN if second.change is Change.CLEAN else Change.NO_WORSE, text + earlier)


def _worse(new: frozenset[str]) -> Comparison:
    if not new:
        return Comparison(Change.WORSE, "fails with it in a way that it does not without.")
    return Comparison(Change.WORSE, f"fails with it, and not without, on {listing(sorted(new))}.", new)


def _no_worse(after: Seen) -> Comparison:
    if failed := sorted(after.results.failed):
        text = f"has {count(len(failed), 'test')} that failed before the fixes too: {listing(failed, 20)}."
    elif errors := after.results.complaints:
        text = f"has {count(len(errors), 'error')} that it had before the fixes too: {listing(errors, 3)}."
    elif after.only_coverage:
        text = "passes its tests and misses its coverage threshold. It fails without the fixes too."
    else:
        return Comparison(Change.SILENT, "fails without the fixes too.")
    return Comparison(Change.NO_WORSE, text)
