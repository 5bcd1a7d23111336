import pytest

from babysit.environments.results import parents
from babysit.environments.results.comparison import Change, Seen
from babysit.environments.results.values import Results

CLEAN, NO_WORSE, SILENT, UNCLEAR, WORSE = Change


def seen(tests):
    """A name that starts with ! failed, ? is a silent failure, a number counts nameless passes, and * is an error."""
    if tests is None:
        return None
    words = tests.split()
    passed = frozenset(word for word in words if word[0].isalpha())
    failed = frozenset(word[1:] for word in words if word[0] == "!")
    results = Results(
        passed=passed,
        failed=failed,
        passed_count=len(passed) + sum(int(word) for word in words if word.isdecimal()),
        failed_count=len(failed),
        complaints=tuple(word for word in words if word[0] == "*"),
    )
    return Seen(exit_code=int(any(word[0] in "!?*" for word in words)), results=results)


@pytest.mark.parametrize(
    ("ancestor", "branch", "base", "merged", "change"),
    [
        ("a", "a b", "a c", "a b c", CLEAN),
        ("a", "a b", "a c", "a b !c", WORSE),
        ("a", "a b", "!a", "!a b", WORSE),  # the base broke it, and the branch passed it
        ("a", "a b", "a !c", "a b !c", NO_WORSE),
        ("a", "a", "a", "a !loading", WORSE),
        ("a", "a b", "a c", "a b", WORSE),  # the resolver dropped a new test
        ("a b", "a b", "a b", "a", WORSE),
        ("a b", "a b", "a", "a", CLEAN),  # the base removed it
        ("a b", "a b", "a !loading", "a !loading", UNCLEAR),
        (None, "a b", "a", "a", UNCLEAR),
        ("x::a", "x::a x::b", "y::a", "y::a y::b", CLEAN),  # the base moved the file
        ("x::a", "x::a x::b[1]", "x::a", "x::a x::b[1-2]", CLEAN),
        ("x::a", "x::a y::a", "x::a", "x::a", WORSE),
        ("5", "6", "7", "8", CLEAN),
        ("5", "6", "7", "7", UNCLEAR),
        ("5", "5", "4 !a", "4 !a", UNCLEAR),
        ("", "", "?", "?", WORSE),
        ("?", "?", "?", "?", SILENT),
        ("", "", "*e", "*e", NO_WORSE),
        ("", "", "*e", "*e *f", WORSE),
    ],
)
def test_a_merge_against_its_parents(ancestor, branch, base, merged, change):
    assert parents.compare(seen(merged), seen(branch), seen(base), lambda: seen(ancestor)).change is change


@pytest.mark.parametrize(
    ("branch", "base", "merged", "ending"),
    [
        ("a b", "a c", "a !b !c", "This branch passes `b`. The base passes `c`."),
        ("a", "a", "a !loading", "which a side passes or neither side has."),
        ("?", "", "?", "fails in the merge, and passes on the base."),
        ("", "", "?", "passes on this branch and on the base."),
    ],
)
def test_a_refusal_names_the_side_that_passes(branch, base, merged, ending):
    assert parents.compare(seen(merged), seen(branch), seen(base), lambda: None).text.endswith(ending)
