"""The proof rule over values, with no database or sandbox."""

import pytest

from babysit.proofs import rule
from babysit.proofs.rule import Case, Observation

SOURCE = Case(target="a.py", target_is_source=True)


def trial(**said):
    """By label: one word for every run, or a word for each. Anything else says nothing."""

    def run(label, *, commit="", patch="", broken=False):
        run.labels.append(label)
        says = said.get(commit or label, "nothing")
        return Observation(says if isinstance(says, str) else says.pop(0), "why")

    run.labels = []
    return run


@pytest.mark.parametrize(
    ("exit_code", "output", "says"),
    [
        (1, "BAD\n", "fails"),
        (0, "GOOD\n", "passes"),
        (0, "BAD\n", "nothing"),
        (1, "GOOD\n", "nothing"),
        (1, "AssertionError: BAD", "fails"),
        (1, '    assert ok(), "BAD"\nNameError: ok', "nothing"),
        (1, '    assert ok(), \x1b[32m"BAD"\x1b[0m', "nothing"),
        (1, '    assert ok(), "BAD"\nAssertionError: BAD', "fails"),
    ],
)
def test_what_a_run_says(exit_code, output, says):
    sources = ['assert ok(), "BAD"\nprint("GOOD")']
    seen = rule.observe(exit_code=exit_code, output=output, fails_with="BAD", passes_with="GOOD", sources=sources)
    assert seen.says == says


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ({"head": "fails"}, "reproduced"),
        ({"head": "passes"}, "not_reproduced"),
        ({"head": ["fails", "passes"]}, "unable"),
        ({"head": ["passes", "nothing"]}, "unable"),
        ({"head": "fails", "control": "fails"}, "unable"),
        ({"head": "fails", "control": "passes"}, "unable"),
    ],
)
def test_outcomes(said, outcome):
    assert rule.judge(SOURCE, trial(**said)).outcome == outcome


@pytest.mark.parametrize(
    ("runs", "outcome"),
    [
        (["passes"] * 18 + ["fails"] * 2, "reproduced"),
        (["passes"] * 19 + ["fails"], "unable"),
        (["passes"] * 20, "not_reproduced"),
    ],
)
def test_a_timing_claim_takes_two_failures_or_twenty_passes(runs, outcome):
    run = trial(head=runs)
    assert rule.judge(Case(target="a.py", target_is_source=True, timing=True), run).outcome == outcome
    assert run.labels.count("head") == 20


@pytest.mark.parametrize(
    ("said", "fixer"),
    [
        ({"a": "fails", "b": "fails", "c": "passes", "d": "passes"}, "c"),
        (dict.fromkeys("abcd", "fails"), "e"),
        (dict.fromkeys("abcd", "passes"), "a"),
        ({"a": "fails", "b": "nothing", "c": "fails", "d": "passes"}, "d"),
        ({"a": "fails", "b": "nothing", "c": "passes", "d": "passes"}, ""),
    ],
)
def test_bisection_names_the_fix_only_when_it_is_sure(said, fixer):
    assert rule.first_passing("abcde", trial(**said), timing=False) == fixer
