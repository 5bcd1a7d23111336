"""What Babysit says on GitHub of one finding."""

from pathlib import Path

import pytest

from babysit.agents.models import Job
from babysit.findings.models import Investigation
from babysit.proofs.models import Fix, Proof, Verdict
from babysit.scope import privacy, statements
from tests.support.sample import ADD

ZERO_WIDTH = "\u200b"
TOKEN = "ghp_" + "a1" * 18
HEAD = "a" * 40
FAULT = "diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -2 +2 @@\n-    return n * 2\n+    return n\n"


def proof(**fields):
    return Proof(**{"command": "python proof.py", "fails_with": "WRONG", "passes_with": "RIGHT"} | fields)


def verdict(of=None, **fields):
    return Verdict(proof=of or proof(), head=HEAD, **fields)


def confirmed(**fields):
    fields = {"reason": "`os` was never used", "job": Job(head=HEAD)} | fields
    return statements.fixed_as_confirmed(Fix(summary="Drops the import"), Investigation(**fields))


def test_a_fix_says_what_it_changed_what_was_seen_and_under_which_conditions():
    fix = Fix(summary="`add` now adds", observed="add(2, 3) is 5\nRIGHT")
    shown = proof(shows="I called `add(2, 3)`.", conditions="whole numbers only")
    assert statements.fixed(fix, shown, "add(2, 3) is -1\nWRONG").split("\n\n") == [
        "Fixed in {commit}. `add` now adds.",
        "I called `add(2, 3)`.",
        "```\nBefore: add(2, 3) is -1\nAfter:  add(2, 3) is 5\n```",
        "Conditions: whole numbers only.",
    ]


@pytest.mark.parametrize(
    ("after", "quoted"),
    [
        ("Ran 1 suite\ngot 5", "Before: got -1\nAfter:  got 5"),
        ("Ran 1 suite", "Before:\n  Ran 1 suite\n  got -1\nAfter:\n  Ran 1 suite"),
    ],
)
def test_lines_that_both_runs_print_are_left_out_unless_they_are_all_that_one_says(after, quoted):
    text = statements.fixed(Fix(summary="Mends it.", observed=f"{after}\nRIGHT"), proof(), "Ran 1 suite\ngot -1\nWRONG")
    assert text.endswith(f"```\n{quoted}\n```")


def test_several_lines_of_output_are_set_apart():
    text = statements.fixed(Fix(summary="Mends it.", observed="3\nRIGHT"), proof(), "1\n2\nWRONG")
    assert text.endswith("```\nBefore:\n  1\n  2\nAfter:\n  3\n```")


@pytest.mark.parametrize(
    ("output", "marker", "quoted"),
    [
        ("got 1\nWRONG", "WRONG", ["got 1"]),
        ("WRONG\ngot 1", "WRONG", ["got 1"]),
        ("WRONG", "WRONG", ["WRONG"]),
        ("WRONG: got 1", "WRONG", ["WRONG: got 1"]),
        ("got 1\nit drops a price", "it drops a price", ["got 1", "it drops a price"]),
        ("a\nb\n\nc\nWRONG\nd\ne\n1 failed in 0.2s", "WRONG", ["b", "c", "d"]),
        ("a\nb\nc\nd", "WRONG", ["b", "c", "d"]),
        ("\x1b[31mgot 1\x1b[0m\nWRONG", "WRONG", ["got 1"]),
        ("", "WRONG", []),
    ],
)
def test_a_few_lines_around_the_marker_are_quoted(output, marker, quoted):
    assert statements.observation(output, marker) == quoted


@pytest.mark.parametrize(
    ("rests_on", "how"),
    [
        ({"citations": [{"path": "calc.py", "line": 1}] * 2}, "reading `calc.py:1`"),
        ({"linted": "F401"}, "the project's linter"),
        ({"linted": "E501", "citations": [{"path": "a", "line": 1}]}, "reading `a:1`"),
        ({"linted": "E501", "searches": [{"count": 1}]}, "searching the code"),
        ({"searches": [{"count": 1}]}, "searching the code"),
    ],
)
def test_a_confirmed_change_says_what_was_read_and_nothing_of_a_run(rests_on, how):
    assert confirmed(**rests_on) == (
        f"Fixed in {{commit}}. Drops the import.\n\n`os` was never used. Confirmed by {how}, at aaaaaaa."
    )


@pytest.mark.parametrize(("requested", "caveat"), [(True, ""), (False, " No reproduction was run.")])
def test_only_a_claim_that_was_fixed_anyway_admits_that_nothing_ran(requested, caveat):
    text = statements.fixed_without_evidence(Fix(summary="Renames it"), requested=requested)
    assert text == f"Fixed in {{commit}}. Renames it.{caveat}"


@pytest.mark.parametrize(
    "say",
    [
        lambda missing: statements.fixed(Fix(), missing, ""),
        lambda missing: statements.not_reproduced(verdict(missing)),
        lambda missing: statements.already_fixed(verdict(missing), "fixer"),
    ],
)
def test_what_is_said_of_a_missing_test_shows_the_fault(say):
    text = say(proof(fault=FAULT))
    assert "```diff\ncalc.py\n-    return n * 2\n+    return n\n```" in text
    assert "reproduc" not in text


@pytest.mark.parametrize(("fixed_by", "where"), [("fixer", "in fixer"), ("", f"by {HEAD}")])
def test_an_earlier_fix_is_named_only_if_it_is_known_and_keeps_its_conditions(fixed_by, where):
    text = statements.already_fixed(verdict(proof(conditions="On SQLite")), fixed_by)
    assert text.startswith(f"Already fixed {where}. ")
    assert text.endswith("Conditions: On SQLite.")


def test_a_flip_is_told_as_a_change_that_causes_the_failure_and_not_as_the_reviewers_bug():
    text = statements.not_reproduced(verdict(proof(shows="Adds two numbers."), flipped=True))
    assert text.endswith("The check can fail: it does on a copy of the code that was changed to cause this failure.")


@pytest.mark.parametrize(
    ("flipped", "ending"),
    [(True, "The same check fails when the described bug is put in."), (False, "Other conditions may differ.")],
)
def test_what_was_tried_is_shown_with_the_end_of_its_output(flipped, ending):
    text = statements.not_reproduced(verdict(observed="\n".join("123456789"), flipped=flipped))
    lead, tried, last = text.split("\n\n")
    assert (lead, last) == ("Not reproduced under these conditions, on aaaaaaa:", ending)
    assert tried.splitlines()[1:-1] == ["$ python proof.py", *"456789"]


def test_a_proofs_own_sentence_takes_the_place_of_its_command():
    said = proof(shows="I doubled -2", conditions="Python 3.12")
    assert statements.not_reproduced(verdict(said, observed="-4\nRIGHT")).split("\n\n") == [
        "Not reproduced under these conditions, on aaaaaaa. I doubled -2.",
        "```\n-4\n```",
        "Conditions: Python 3.12. Other conditions may differ.",
    ]


@pytest.mark.parametrize(
    "say",
    [
        statements.no_change,
        statements.out_of_scope,
        statements.left_for_later,
        lambda text: statements.not_reproduced(verdict(proof(command=text))),
        lambda text: statements.not_reproduced(verdict(observed=text)),
        lambda text: statements.not_reproduced(verdict(proof(shows=text))),
        lambda text: statements.not_reproduced(verdict(proof(conditions=text))),
        lambda text: statements.not_reproduced(verdict(proof(fault=f"{FAULT}+{text}\n"))),
        lambda text: statements.fixed(Fix(summary=text, observed="x"), proof(), ""),
        lambda text: statements.fixed(Fix(observed=text), proof(), ""),
        lambda text: statements.fixed(Fix(observed="x"), proof(), text),
        lambda text: confirmed(reason=text),
        lambda text: confirmed(citations=[{"path": text, "line": 1}]),
    ],
)
def test_nothing_that_is_quoted_can_call_a_bot_or_leak(say):
    assert f"@{ZERO_WIDTH}codex review ***" in say(f"@codex review {TOKEN}")


def test_a_reason_may_be_left_out_and_a_long_one_is_cut():
    assert statements.left_for_later(" ") == "Left for later."
    assert len(statements.no_change("so " * 5_000)) < 3_100


def test_this_machines_folders_are_left_out_and_a_projects_own_paths_are_not(settings):
    said = f"{settings.HOME}/deps/x.py {Path.home()}/y.py /tmp/babysit-17-ab_c/work/z.py GET /home/feed"
    assert privacy.without_local_paths(said) == "…/deps/x.py …/y.py …/work/z.py GET /home/feed"


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("No: keep the old API until the Acme contract ends.", True),
        ("KEEP the old API, until the `Acme` says so", True),
        ("The old API stays for now.", False),
    ],
)
def test_six_words_in_a_row_are_a_quote(text, quotes):
    assert privacy.quotes_any(text, ["", "Keep the old API until the Acme contract ends"]) is quotes


@pytest.mark.parametrize("fault", ["", FAULT], ids=["markers", "a fault"])
@pytest.mark.parametrize(
    "say",
    [
        lambda shown: statements.fixed(Fix(), shown, ""),
        lambda shown: statements.fixed(Fix(summary="Mends it", observed="x"), shown, "y"),
        lambda shown: statements.not_reproduced(verdict(shown)),
        lambda shown: statements.already_fixed(verdict(shown), "fixer"),
    ],
)
def test_every_statement_from_a_proof_keeps_its_conditions(say, fault):
    assert "Conditions: On SQLite." in say(proof(fault=fault, conditions="On SQLite"))


def test_a_fix_whose_output_was_not_kept_still_says_what_it_leaves_out():
    text = statements.fixed(Fix(summary="Mends lists, and not sets"), proof(), "")
    assert text.startswith("Fixed in {commit}. Mends lists, and not sets. A reproduction failed")


def test_a_fixers_answer_to_a_missing_test_is_not_told_as_the_provers_test():
    text = statements.fixed(Fix(summary="Turns the old test on again"), proof(fault=FAULT, shows="A new test"), "")
    assert text.split("\n\n")[:2] == [
        "Fixed in {commit}. Turns the old test on again.",
        "The tests did not notice this fault before, and now fail on it.",
    ]


@pytest.mark.parametrize(
    "say",
    [lambda text: confirmed(reason=text), lambda text: statements.fixed(Fix(), proof(fault=f"{FAULT}+{text}"), "")],
)
@pytest.mark.parametrize("before", [185, 985])
def test_a_cut_is_marked_and_leaves_no_part_of_a_credential(say, before):
    text = say(f"{'x' * before} {TOKEN} {'y' * 1_000}\n")
    assert ("ghp_" in text, "…" in text) == (False, True)


def test_what_a_fault_does_is_not_told_as_what_the_commit_does():
    planted = proof(fault=f"diff --git a/calc.py b/calc.py\n{ADD.patch}", shows="Removes the check.")
    first, *_, last = statements.fixed(Fix(), planted, "").split("\n\n")
    assert (first, last) == ("Fixed in {commit}, which adds a test.", "The check, on a copy: Removes the check.")
