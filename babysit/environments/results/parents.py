"""What a verification command says about a merge: its run there, against its runs on the two parents."""

import re
from collections import Counter
from collections.abc import Callable

from babysit.environments.results.comparison import Change, Comparison, Seen
from babysit.text import count, listing

Ancestor = Callable[[], Seen | None]  # makes the run on the merge base, which is needed only when tests are missing
NO_ANCESTOR = "runs fewer tests than the two sides do, and the merge base could not be run to tell why."


def compare(merged: Seen, branch: Seen, base: Seen, ancestor: Ancestor) -> Comparison:
    """A test that either side passed must pass, unless the other side removed it."""
    named = {"this branch": branch, "the base": base}
    sides = named.values()
    broken = _broken(merged, branch, base)
    if broken:
        text = f"fails in the merge on {listing(sorted(broken), 20)}, which a side passes or neither side has."
        passes = {name: sorted(broken & _passed(side)) for name, side in named.items()}
        told = [f"{name.capitalize()} passes {listing(tests)}." for name, tests in passes.items() if tests]
        return Comparison(Change.WORSE, " ".join([text, *told]), broken)
    clean = [name for name, side in named.items() if side.is_clean]
    if merged.is_silent and clean:
        return Comparison(Change.WORSE, f"fails in the merge, and passes on {' and on '.join(clean)}.")

    are_all_named = all(_names_its_passes(each) for each in (merged, *sides))
    gap = _by_name(merged, branch, base, ancestor) if are_all_named else _by_count(merged, branch, base, ancestor)
    if gap:
        return gap
    if merged.is_clean:
        return Comparison(Change.CLEAN)
    if merged.is_silent:
        return Comparison(Change.SILENT, "fails on both sides too.")
    may_have_passed = bool(merged.results.failed) and any(_may_pass(side, merged) for side in sides)
    if may_have_passed or merged.gave_up or not all(each.is_whole for each in (merged, *sides)):
        return Comparison(Change.UNCLEAR, "fails in the merge, and does not show that no side passed those tests.")
    known = sorted({*merged.results.failed, *merged.results.complaints})
    where = f" on {listing(known)}" if known else ""
    return Comparison(Change.NO_WORSE, f"fails{where}, as it did before the merge.")


def _broken(merged: Seen, branch: Seen, base: Seen) -> frozenset[str]:
    failed = merged.results.failed
    broken = failed & (_passed(branch) | _passed(base))
    if not (branch.is_whole and base.is_whole):
        return broken
    new_failures = failed - branch.results.failed - base.results.failed
    new_errors = Counter(merged.results.complaints) - Counter(branch.results.complaints + base.results.complaints)
    return broken | new_failures | frozenset(new_errors)


def _by_name(merged: Seen, branch: Seen, base: Seen, ancestor: Ancestor) -> Comparison | None:
    under_a_new_name = {_own_name(test) for test in merged.results.passed - _run(branch) - _run(base)}
    absent = (_passed(branch) | _passed(base)) - _run(merged)
    missing = {test for test in absent if _own_name(test) not in under_a_new_name}
    on_one_side = missing - (_run(branch) & _run(base))
    removed: set[str] = set()
    if on_one_side:
        before = ancestor()
        if not before:
            return Comparison(Change.UNCLEAR, NO_ANCESTOR)
        removed = on_one_side & _run(before)
        if removed and merged.results.failed - before.results.failed:  # such as a file that no longer loads
            text = f"no longer runs {listing(sorted(removed))}, and has a failure that the merge base had not."
            return Comparison(Change.UNCLEAR, text)
    lost = frozenset(missing - removed)
    if not lost:
        return None
    text = f"no longer runs {count(len(lost), 'test')} that a side passed: {listing(sorted(lost), 20)}."
    return Comparison(Change.WORSE, text, lost)


def _by_count(merged: Seen, branch: Seen, base: Seen, ancestor: Ancestor) -> Comparison | None:
    if merged.tests_run >= branch.tests_run + base.tests_run:
        return None
    before = ancestor()
    if not before:
        return Comparison(Change.UNCLEAR, NO_ANCESTOR)
    expected = branch.tests_run + base.tests_run - before.tests_run
    if merged.tests_run >= expected:
        return None
    text = f"runs {count(merged.tests_run, 'test')} in the merge, where the two sides together have {expected:,}."
    return Comparison(Change.UNCLEAR, text)


def _may_pass(side: Seen, merged: Seen) -> bool:
    """Whether it may have passed a test that fails in the merge, without saying so."""
    return not _names_its_passes(side) and not merged.results.failed <= side.results.failed


def _names_its_passes(seen: Seen) -> bool:
    return len(seen.results.passed) >= seen.results.passed_count


def _passed(seen: Seen) -> frozenset[str]:
    return seen.results.passed - seen.results.failed


def _run(seen: Seen) -> frozenset[str]:
    return seen.results.passed | seen.results.failed


def _own_name(test: str) -> str:
    """Without its file and its parameters, which the other side may have changed."""
    return re.split(r"::| > ", test.partition("[")[0])[-1]
