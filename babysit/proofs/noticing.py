"""Whether tests notice a fault. As with any proof, it "fails" while the claim is true: here, while none does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from babysit.environments.results.comparison import Change, Seen, compare, confirmed
from babysit.proofs.observing import Says
from babysit.text import count, listing, one_line

NO_TESTS = "No test was seen to pass, so there is no suite to try the fault on."


class Spoilt(Exception):
    """A run reached a limit, or its tree was not built."""


@dataclass(frozen=True)
class Noticed:
    says: Says
    why: str = ""  # why it says nothing
    command: str = ""  # the one that caught the fault
    by: frozenset[str] = frozenset()  # the tests that failed twice with the fault, and not without
    failing: frozenset[str] = frozenset()  # those that fail without it too
    passed: int = 0  # how many pass with it

    @property
    def observed(self) -> str:
        """A runner's own last line would also count the failures that the suite has anyway."""
        if self.says is Says.PASSES:
            return f"With the fault: {count(len(self.by), 'test fails', 'tests fail')}, {listing(sorted(self.by), 3)}"
        if self.says is Says.NOTHING:
            return ""
        anyway = f", and the same {len(self.failing):,} failing as without it" if self.failing else ""
        return f"With the fault: {count(self.passed, 'test passes', 'tests pass')}{anyway}"


Runner = Callable[[str], Seen]  # runs a command; raises Spoilt


def ask(commands: Sequence[str], with_fault: Runner, without: Runner) -> Noticed:
    answers = []
    for command in commands:
        try:
            answers.append(_ask_one(command, with_fault, without))
        except Spoilt as spoilt:
            answers.append(Noticed(Says.NOTHING, str(spoilt)))
        if answers[-1].says is Says.PASSES:
            return answers[-1]
    for answer in answers:
        if answer.says is Says.NOTHING:
            return answer
    passed = sum(answer.passed for answer in answers)
    failing = frozenset(test for answer in answers for test in answer.failing)
    return Noticed(Says.FAILS if passed else Says.NOTHING, "" if passed else NO_TESTS, failing=failing, passed=passed)


def _ask_one(command: str, with_fault: Runner, without: Runner) -> Noticed:
    after = _of_tests(with_fault(command))
    missed = Noticed(Says.FAILS, passed=after.results.passed_count)
    if after.is_clean and after.tests_run:
        return missed
    before = _of_tests(without(command))
    missed = replace(missed, failing=before.results.failed)
    if after.is_clean and not before.tests_run:
        return missed
    comparison = compare(before, after)
    if comparison.new:
        comparison = confirmed(comparison, compare(before, _of_tests(with_fault(command))))
    if comparison.new:
        return replace(missed, says=Says.PASSES, command=command, by=comparison.new)
    ran_none = before.tests_run and not after.tests_run
    if ran_none or comparison.change in (Change.WORSE, Change.UNCLEAR):
        why = (
            f"`{one_line(command, 100)}` does not show which tests fail only with the fault. It may stop early, name "
            "no test, or be a formatter or compiler that objects to how the fault is written."
        )
        return Noticed(Says.NOTHING, why)
    return missed


def _of_tests(seen: Seen) -> Seen:
    """A linter's complaint is no test's failure, and neither is a coverage threshold."""
    is_no_tests_doing = (seen.only_coverage or seen.results.complaints) and not seen.results.failed_count
    exit_code = 0 if is_no_tests_doing else seen.exit_code
    return replace(seen, exit_code=exit_code, results=replace(seen.results, complaints=()))
