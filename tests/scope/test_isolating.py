"""Finding the fixes that make a batch fail."""

import pytest

from babysit.scope.checking import Report
from babysit.scope.verification import Result, Verifier


@pytest.mark.parametrize(
    ("clashes", "left_out"),
    [([{0}], [0]), ([{63}], [63]), ([{5}, {40}], [5, 40]), ([{3, 50}], [50])],
)
def test_each_fix_at_fault_is_found_in_few_checks(monkeypatch, clashes, left_out):
    def check(verifier, fixes):
        return Report(Result.FAILED if any(clash <= set(fixes) for clash in clashes) else Result.PASSED)

    monkeypatch.setattr(Verifier, "_check", check)
    verifier = Verifier(None, (), None)
    kept, at_fault = verifier.isolate(list(range(64)))
    assert list(at_fault) == left_out
    assert kept == [fix for fix in range(64) if fix not in left_out]
    assert len(verifier.reports) <= 13 * len(left_out)


@pytest.mark.parametrize("result", [Result.COULD_NOT_RUN, Result.UNCLEAR])
def test_a_half_that_shows_nothing_does_not_pass_its_fault_on_to_later_fixes(monkeypatch, result):
    def check(verifier, fixes):
        if fixes == [0, 1, 2, 3]:
            return Report(result)
        return Report(Result.FAILED if 1 in fixes else Result.PASSED)

    monkeypatch.setattr(Verifier, "_check", check)
    kept, at_fault = Verifier(None, (), None).isolate(list(range(8)))
    assert list(at_fault) == [1]
    assert kept == [0, 2, 3, 4, 5, 6, 7]
