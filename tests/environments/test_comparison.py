"""The rule that compares a command's run with a fix against its run without."""

import pytest

from babysit.environments.results.comparison import Change, Seen, compare, confirmed, needs_base
from babysit.environments.results.values import Results


def seen(failed="", passed=5, errors=(), code=1, counted=None, **more):
    counted = len(failed) if counted is None else counted
    results = Results(failed=frozenset(failed), failed_count=counted, passed_count=passed, complaints=tuple(errors))
    return Seen(exit_code=code, results=results, **more)


GREEN = seen(code=0)


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (seen("a"), GREEN, Change.CLEAN),
        (seen("ab"), seen("a", passed=6), Change.NO_WORSE),
        (seen("ab"), seen("c", passed=6), Change.WORSE),
        (GREEN, seen("a", code=0), Change.WORSE),  # its status was swallowed
        (GREEN, seen(), Change.WORSE),
        (seen("a"), seen(passed=0), Change.WORSE),  # the runner crashed
        (seen("a"), seen("a", passed=2), Change.UNCLEAR),
        (seen("a", counted=2), seen("b", counted=2), Change.UNCLEAR),
        (seen("a", counted=2), seen("a", counted=3), Change.WORSE),
        (seen(errors="xy"), seen(errors="x"), Change.NO_WORSE),
        (seen(errors="x"), seen(errors="xx"), Change.WORSE),
        (seen(errors="x", truncated=True), seen(errors="x", truncated=True), Change.UNCLEAR),
        (seen("a"), seen(passed=6, only_coverage=True), Change.NO_WORSE),
        (seen("a"), seen(passed=6), Change.UNCLEAR),  # the bug is gone, and something else crashed
        (seen(), seen(code=139), Change.UNCLEAR),
        (seen("a"), seen("a", gave_up=True), Change.UNCLEAR),
        (seen(passed=0), seen(passed=0), Change.SILENT),
    ],
)
def test_what_two_runs_amount_to(before, after, change):
    assert compare(before, after).change is change


@pytest.mark.parametrize(
    ("first", "second", "change", "words"),
    [
        (seen("abc"), seen("acd"), Change.WORSE, "and not without, on `c`."),
        (seen("ab"), seen("a", passed=6), Change.NO_WORSE, "only one of two runs on `b`. It also has 1 test"),
        (seen("ab"), seen("ac"), Change.UNCLEAR, "not the same ones: `b`, `c`."),
        (seen("ab"), GREEN, Change.CLEAN, "only one of two runs on `b`."),
        (seen("ab"), seen(passed=0), Change.WORSE, "runs no test"),
    ],
)
def test_only_what_fails_twice_is_blamed(first, second, change, words):
    before = seen("a", passed=6)
    found = confirmed(compare(before, first), compare(before, second))
    assert (found.change, words in found.text) == (change, True)


@pytest.mark.parametrize(
    ("head", "after", "base", "change"),
    [
        (seen("a", passed=4), seen("z", passed=20), seen("z", passed=20), Change.NO_WORSE),
        (seen("a", passed=4), seen("z", passed=20), seen(passed=21, code=0), Change.WORSE),
        (seen("a", passed=4), seen("z", passed=20), seen("z", passed=4), Change.WORSE),  # the head ran `z` too
        (seen("a", passed=9), seen("z", passed=10), seen("z", passed=11), Change.WORSE),  # it only has fewer tests
        (seen(errors="x"), seen(errors="xy"), seen(errors="xy"), Change.NO_WORSE),
        (seen(errors="x"), seen(errors="xy"), seen(errors="x"), Change.WORSE),
        (seen("a"), seen(passed=6), seen(passed=6), Change.SILENT),
        (seen("a"), seen(passed=6), GREEN, Change.UNCLEAR),
    ],
)
def test_the_merge_base_speaks_only_for_what_a_red_head_cannot(head, after, base, change):
    assert needs_base(head, after)
    assert compare(head, after, base).change is change


def test_a_green_head_needs_no_merge_base():
    assert not needs_base(GREEN, seen(errors="x"))
