"""The proof rule over values, with no database or sandbox."""

from dataclasses import replace

import pytest

from babysit.proofs import observing, rule
from babysit.proofs.observing import Observation
from babysit.proofs.rule import Case

SOURCE = Case(target="a.py", target_is_source=True)
WIRED = replace(SOURCE, wired=["`add`"])
TRIPPED = Observation("nothing", tripped="`add`")
HUNG = observing.observe(exit_code=None, output="BAD", fails_with="BAD", passes_with="GOOD", sources=[], stopped="time")


def trial(**said):
    """By label: one word for every run, or a word for each. Anything else says nothing."""

    def run(label, *, commit="", patch="", damage=None):
        run.labels.append(label)
        says = said.get(commit or label, "nothing")
        if isinstance(says, Observation):
            return says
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
    seen = observing.observe(exit_code=exit_code, output=output, fails_with="BAD", passes_with="GOOD", sources=sources)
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
    ("timing", "as_before", "said", "says", "runs"),
    [
        (False, "fails", "fails", "fails", 1),
        (False, "passes", "passes", "passes", 1),
        (False, "fails", "passes", "passes", 2),
        (False, "fails", ["passes", "fails"], "nothing", 2),
        (False, "passes", ["fails", "passes"], "nothing", 2),
        (True, "fails", ["passes", "passes", "fails"], "fails", 3),
        (True, "fails", "passes", "passes", 20),
        (True, "passes", "passes", "passes", 20),
    ],
)
def test_only_a_run_that_agrees_with_an_earlier_head_needs_no_repeat(timing, as_before, said, says, runs):
    run = trial(head=said)
    assert (rule.repeat(run, "head", timing, as_before=as_before).says, len(run.labels)) == (says, runs)


DOUBTS = {
    "never trips": (WIRED, {}, "tripwire", "never tripped"),
    "never trips, and gives its verdict": (WIRED, {"control": "fails"}, "tripwire", "never tripped"),
    "trips in a child": (WIRED, {"control": replace(TRIPPED, says="fails")}, "tripwire", "prints a marker"),
    "prints first": (WIRED, {"control": replace(TRIPPED, printed={"fails", "passes"})}, "tripwire", "prints a marker"),
    "trips, then hangs": (WIRED, {"control": replace(HUNG, tripped="`add`")}, "tripwire", "shows nothing"),
    "hangs on a broken file": (SOURCE, {"control": HUNG}, "file", "shows nothing"),
    "its function takes no wire": (replace(SOURCE, unwired=["`add`"]), {}, "none", "No tripwire"),
    "not source": (replace(WIRED, target_is_source=False), {}, "none", "not source code"),
}


@pytest.mark.parametrize(
    ("head", "flip", "outcome"), [("fails", "passes", "reproduced"), ("passes", "fails", "not_reproduced")]
)
@pytest.mark.parametrize("name", DOUBTS)
def test_what_a_control_leaves_open_takes_a_flip(name, head, flip, outcome):
    case, said, control, why = DOUBTS[name]
    alone = rule.judge(case, trial(head=head, **said))
    assert (alone.outcome, alone.control, why in alone.reason) == ("unable", control, True)
    with_flip = replace(case, flip="a patch")
    assert rule.judge(with_flip, trial(head=head, flip=head, **said)).outcome == "unable"
    flipped = rule.judge(with_flip, trial(head=head, flip=flip, **said))
    assert (flipped.outcome, flipped.flipped, why in flipped.doubt) == (outcome, True, True)
    assert rule.judge(replace(case, flip_is_known=True), trial(head=head, **said)).outcome == outcome


@pytest.mark.parametrize(
    ("head", "error", "outcome"),
    [
        ("fails", "nothing", "reproduced"),
        ("fails", "passes", "reproduced"),
        ("fails", "fails", "unable"),
        ("fails", HUNG, "unable"),
        ("passes", "fails", "not_reproduced"),
    ],
)
def test_a_proof_that_trips_the_wire_must_not_take_any_error_for_the_bug(head, error, outcome):
    ruling = rule.judge(WIRED, trial(head=head, control=TRIPPED, error=error))
    assert (ruling.outcome, ruling.control, ruling.tripped) == (outcome, "tripwire", "`add`")


def test_only_a_known_flip_excuses_a_verdict_on_a_broken_file():
    run = trial(head="passes", control="passes", flip="fails")
    assert rule.judge(replace(SOURCE, flip="a patch"), run).outcome == "unable"
    assert rule.judge(replace(SOURCE, flip_is_known=True), run).outcome == "not_reproduced"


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


@pytest.mark.parametrize(
    ("path", "start", "is_source"),
    [
        ("a.py", b"", True),
        ("a.tsx", b"", True),
        ("run", b"#!/bin/sh", True),
        ("a.php", b"<?", False),
        ("a.yml", b"", False),
    ],
)
def test_which_files_a_control_can_break(path, start, is_source):
    assert rule.is_source(path, start) == is_source


@pytest.mark.parametrize(
    ("mishap", "why"),
    [
        ({"stopped": "time"}, "put `timeout` in the command"),
        ({"stopped": "memory"}, "limit on memory"),
        ({"changed_target": True}, "The target was changed"),
    ],
)
def test_a_run_that_reaches_a_limit_or_changes_the_target_says_nothing(mishap, why):
    seen = observing.observe(exit_code=1, output="BAD", fails_with="BAD", passes_with="GOOD", sources=[], **mishap)
    assert (seen.says, why in seen.why) == ("nothing", True)


@pytest.mark.parametrize(
    ("case", "said", "outcome", "flipped"),
    [
        ({"flip": "patch"}, {"head": "passes", "flip": "fails"}, "not_reproduced", True),
        ({"flip": "patch"}, {"head": "passes", "flip": "passes"}, "not_reproduced", False),
        ({"flip": "patch"}, {"head": "passes", "flip": ["fails", "passes"]}, "not_reproduced", False),
        ({"flip_is_known": True}, {"head": "passes"}, "not_reproduced", True),
        ({"reviewed": ["a"]}, {"head": "passes", "a": "passes"}, "not_reproduced", False),
        ({"reviewed": ["a", "b"]}, {"head": "passes", "b": "fails"}, "already_fixed", True),
        ({"target_is_source": False}, {"head": "fails"}, "unable", False),
        ({"target_is_source": False, "target": ""}, {"head": "passes"}, "unable", False),
        ({"target_is_source": False, "flip": "patch"}, {"head": "fails", "flip": "fails"}, "unable", False),
        ({"target_is_source": False, "flip": "patch"}, {"head": "fails", "flip": "passes"}, "reproduced", True),
        ({"target_is_source": False, "flip": "patch"}, {"head": "passes", "flip": "fails"}, "not_reproduced", True),
        ({"target_is_source": False, "flip_is_known": True}, {"head": "fails"}, "reproduced", True),
    ],
)
def test_what_counts_as_a_flip_and_where_one_must_stand_in_for_the_control(case, said, outcome, flipped):
    ruling = rule.judge(replace(SOURCE, **case), trial(**said))
    assert (ruling.outcome, ruling.flipped, ruling.failed_on) == (outcome, flipped, "b" * (outcome == "already_fixed"))


@pytest.mark.parametrize(
    ("timing", "runs", "on_base"),
    [(False, "passes", "passes"), (False, "fails", "fails"), (True, ["passes", "fails", "fails"], "fails")],
)
def test_a_reproduced_proof_is_run_on_the_merge_base_too(timing, runs, on_base):
    ruling = rule.judge(replace(SOURCE, merge_base="base", timing=timing), trial(head="fails", base=runs))
    assert (ruling.outcome, ruling.on_base) == ("reproduced", on_base)
