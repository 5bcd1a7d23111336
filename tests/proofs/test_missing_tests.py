"""A claim that a test is missing: what runs of a suite say of a fault, and the way from there to a pushed test."""

import io
import subprocess
import zipfile

import pytest

from babysit.agents.roles import parse
from babysit.environments.models import Run
from babysit.environments.results.comparison import Seen
from babysit.environments.results.values import Results
from babysit.errors import Problem
from babysit.proofs import noticing
from babysit.proofs.models import Fix, Proof
from babysit.proofs.observing import Says
from babysit.proofs.proposing import Result
from babysit.scope.models import Delivery
from tests.support.sample import BOT, CALC, HALF, PERSON, diff, patch


def seen(failed="", passed=5, *, unnamed=0, complaints=(), exit_code=None, **more):
    results = Results(
        failed=frozenset(failed), failed_count=len(failed) + unnamed, passed_count=passed, complaints=complaints
    )
    is_red = failed or unnamed or complaints
    return Seen(exit_code=int(bool(is_red)) if exit_code is None else exit_code, results=results, **more)


GREEN = seen()
QUIET = seen(passed=0)
SILENT = seen(passed=0, exit_code=1)
LINT = seen(passed=0, complaints=("calc.py: unused",))
# For each command: its run without the fault, and those with it.
SUITES = {
    "green with the fault": ([(None, GREEN)], Says.FAILS),
    "a test fails twice": ([(GREEN, seen("a", 4), seen("a", 4))], Says.PASSES),
    "a test fails once": ([(GREEN, seen("a", 4), GREEN)], Says.FAILS),
    "another fails each time": ([(GREEN, seen("a", 4), seen("b", 4))], Says.NOTHING),
    "only its own failures": ([(seen("a"), seen("a"))], Says.FAILS),
    "one more than its own": ([(seen("a"), seen("ab", 4), seen("ab", 4))], Says.PASSES),
    "it stops at its own failure": ([(seen("a", gave_up=True), seen("a", gave_up=True))], Says.NOTHING),
    "a failure has no name": ([(GREEN, seen(passed=4, unnamed=1))], Says.NOTHING),
    "a coverage threshold": ([(GREEN, seen(exit_code=1, only_coverage=True))], Says.FAILS),
    "a linter objects": ([(QUIET, LINT), (None, GREEN)], Says.FAILS),
    "a compiler stops the tests": ([(GREEN, LINT)], Says.NOTHING),
    "the fault ends the runner quietly": ([(GREEN, QUIET), (None, GREEN)], Says.NOTHING),
    "something fails without a word": ([(None, GREEN), (QUIET, SILENT)], Says.NOTHING),
    "a command never works here": ([(SILENT, SILENT), (None, GREEN)], Says.FAILS),
    "a later command catches it": ([(QUIET, SILENT), (GREEN, seen("a", 4), seen("a", 4))], Says.PASSES),
    "nothing works here": ([(SILENT, SILENT)], Says.NOTHING),
    "no test runs": ([(QUIET, QUIET)], Says.NOTHING),
    "no commands": ([], Says.NOTHING),
}


@pytest.mark.parametrize("name", SUITES)
def test_what_a_suite_says_of_a_fault(name):
    suite, says = SUITES[name]
    with_fault = [list(runs[1:]) for runs in suite]
    commands = [str(number) for number in range(len(suite))]
    noticed = noticing.ask(commands, lambda each: with_fault[int(each)].pop(0), lambda each: suite[int(each)][0])
    assert (noticed.says, bool(noticed.why), bool(noticed.observed)) == (
        says,
        says is Says.NOTHING,
        says is not Says.NOTHING,
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"fault": "x", "flip": "y"}, "Leave out `flip`"),
        ({"patch": "x", "command": "y"}, "goes with a `fault`"),
        ({"by_hand": {"steps": ["x"], "if_true": "y", "if_false": "z"}}, "goes with `unable`"),
        ({"unable": "x", "by_hand": {"steps": [], "if_true": "y", "if_false": "z"}}, "by_hand.steps"),
        ({"unable": "x", "by_hand": {"steps": ["x"], "if_true": " ", "if_false": "z"}}, "by_hand.if_true"),
    ],
)
def test_fields_that_do_not_go_together(given, words):
    with pytest.raises(Problem, match=words):
        parse(Result, given)


def case(*checks):
    methods = "".join(f"\n    def test_{name}(self):\n        assert {check}\n" for name, check in checks)
    return f"import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):{methods}"


SUITE = "python3 -S -m unittest discover -s tests"
PRESENT = case(("half", "calc.half(4) == 2"), ("add", "calc.add(2, 3) == 5"))  # the second fails on the head
NEW = case(("double", "calc.double(-2) == -4"))
FAULT = patch("n * 2", "abs(n) * 2")
PROOF = {"fault": FAULT, "files": {"tests/test_double.py": NEW}, "message": "Test a negative"}


@pytest.fixture
def repo(hub):
    return hub.repository("acme/widgets", {".babysit.toml": f'verify = ["{SUITE}"]', "tests/test_calc.py": PRESENT})


@pytest.fixture
def finding(babysit, pull):
    pull.thread(BOT, "calc.py", 21, "Doubling a negative has no test.")
    babysit.watch(pull)
    return babysit.finding(pull, "no test")


@pytest.fixture
def job(babysit, finding):
    job = babysit.next("investigate")
    babysit.call(job, "read_file", path="calc.py", line=21)
    citations = [{"path": "calc.py", "line": 21, "code": "return n * 2"}]
    result = {"verdict": "candidate", "hypothesis": "No test fails without the sign.", "severity": "minor"}
    babysit.submit(job, result | {"citations": citations})
    return babysit.next("prove")


def summary(babysit, pull):
    babysit.sync()
    (finding,) = babysit.status(pull)["findings"]
    return finding["outcome"], finding["summary"]


def test_from_the_fault_to_a_pushed_test_and_beyond(babysit, pull, approver, finding, job):
    outside = PROOF | {"files": {"e2e/test_double.py": NEW}, "command": "python3 -S -m unittest e2e/test_double.py"}
    with pytest.raises(Problem, match="must be part of the project's suite"):
        babysit.submit(job, outside)
    answer = babysit.submit(job, PROOF)
    assert (answer["outcome"], answer["observed"]) == (
        "reproduced",
        "With the fault: 1 test passes, and the same 1 failing as without it",
    )
    assert babysit.next()["job"] is None
    assert Fix.objects.get().observed == "With the fault: 1 test fails, `test_double.Calc > test_double`"
    page = approver.finding(finding).text
    assert "With the fault in it, the tests still ran double at calc.py:20" in page
    assert ("base" in page, "proof failed" in page) == (False, False)

    approver.approve(pull)
    outcome, sentence = summary(babysit, pull)
    assert (outcome, sentence.endswith("The project's tests catch the fault on this head.")) == ("fixed", True)
    assert (pull.commits()[-1][1], pull.file("tests/test_double.py"), pull.file("calc.py")) == (
        "Test a negative",
        NEW,
        CALC,
    )

    runs = Run.objects.count()
    pull.push({"README.md": "Later.\n"})
    outcome, sentence = summary(babysit, pull)
    assert (outcome, "the tests that caught it still fail" in sentence) == ("fixed", True)
    assert Run.objects.count() == runs + 1

    pull.push({"tests/test_double.py": NEW.replace("(-2) == -4", "(2) == 4")})
    outcome, sentence = summary(babysit, pull)
    assert (outcome, "cannot be added as it was written" in sentence) == ("reproduced", True)
    again = babysit.next("fix")
    assert "abs(n) * 2" in again["brief"]
    with pytest.raises(Problem, match="still do not notice"):
        babysit.submit(again, {"message": "Test nothing", "patch": diff("tests/test_more.py", "", case(("x", "1")))})
    babysit.submit(again, {"message": "Test it again", "patch": diff("tests/test_more.py", "", NEW)})

    pull.push({"tests/test_double.py": NEW, "calc.py": CALC.replace("n * 2", "n + n")})
    outcome, sentence = summary(babysit, pull)
    assert (outcome, "no longer applies" in sentence) == ("unable", True)


def test_what_shows_nothing(babysit, finding):
    at_load = patch("def add(", "raise ImportError\ndef add(")
    greps = case(("text", "'abs' not in open('calc.py').read()"))
    unsound = {
        "from loading": [
            {"fault": patch("n * 2", "n * (2")},
            {"fault": at_load},
            PROOF | {"files": {"tests/test_text.py": greps}, "command": "python3 -S -m unittest tests/test_text.py"},
        ],
        "Only a new test": [{"fault": FAULT}],
        "It passes with the fault": [PROOF | {"files": {"tests/test_double.py": case(("x", "calc.double(2) == 4"))}}],
        "fails without it": [PROOF | {"files": {"tests/test_double.py": case(("x", "calc.double(-2) == 4"))}}],
    }
    for words, proofs in unsound.items():
        for proof in proofs:
            ruling = babysit.prove(finding, proof)
            assert (ruling["outcome"], words in ruling["reason"]) == ("unable", True), (proof, ruling)
    refused = {
        "changes tests": {"fault": patch("== 2", "== 3", "tests/test_calc.py", PRESENT)},
        "exactly one": {"fault": FAULT + diff("setup.cfg", "", "[x]\n")},
        "a file that exists": {"fault": diff("other.py", "", "x = 1\n")},
        "does not apply": {"fault": FAULT.replace("def double", "def triple")},
        "not among the tests": PROOF | {"patch": patch("a - b", "a + b")},
        "Add to it with `patch`": PROOF | {"files": {"tests/test_calc.py": NEW}},
    }
    for words, proof in refused.items():
        with pytest.raises(Problem, match=words):
            babysit.prove(finding, proof)


def test_a_fault_that_the_suite_catches(babysit, pull, approver, finding, settings):
    ruling = babysit.prove(finding, {"fault": patch("n // 2", "n // 3"), "command": "true"})
    assert (ruling["outcome"], "`test_calc.Calc > test_half` failed twice" in ruling["reason"]) == (
        "not_reproduced",
        True,
    )
    assert "test_half" in approver.open(ruling["run_url"].removeprefix(settings.CONSOLE_URL)).text
    assert {run.command for run in Run.objects.all()} == {SUITE}

    added = diff(
        "tests/test_calc.py", PRESENT, PRESENT + "\n    def test_sign(self):\n        assert calc.double(-1) < 0\n"
    )
    alone = "python3 -S -m unittest tests/test_calc.py"  # which has other names for the same tests
    assert babysit.prove(finding, {"fault": FAULT, "patch": added, "command": alone})["outcome"] == "reproduced"
    pull.push({"tests/test_double.py": NEW})
    outcome, sentence = summary(babysit, pull)
    assert (outcome, f"Commit {pull.head[:7]} fixed it." in sentence) == ("already_fixed", True)


def test_verification_says_when_a_fix_took_a_faults_lines_away(babysit, pull, approver, finding):
    babysit.prove(finding, {"fault": patch("n // 2", "n // 3")})
    pull.thread(PERSON, "calc.py", 12, "Shift here.\n```suggestion\n    return n >> 1\n```")
    babysit.sync()
    babysit.investigate(HALF, "request", use_suggestion=True)
    babysit.sync()
    approver.approve(pull, everything=True)
    babysit.sync()
    note = "Not covered: the fixes change the lines of the fault for “Doubling a negative has no test”."
    assert note in Delivery.objects.get().notes


def test_a_fault_outside_any_function(babysit, pull, finding):
    pull.push({"calc.py": f"{CALC}\n\nLIMIT = 3\n"})
    babysit.sync()
    fault = patch("LIMIT = 3", "LIMIT = 4", text=f"{CALC}\n\nLIMIT = 3\n")
    proof = {"fault": fault, "files": {"tests/test_limit.py": case(("limit", "calc.LIMIT == 3"))}}
    assert babysit.prove(finding, proof)["outcome"] == "reproduced"
    assert Proof.objects.get().verdicts.get().control == "file"


JS = "export function double(n) {\n  return n * 2;\n}\n"
JS_TEST = """\
import assert from "node:assert";
import test from "node:test";
import {{ double }} from "./calc.mjs";
test("{0}", () => assert.equal(double({0}), 2 * {0}));
"""
RUST = "pub fn double(n: i32) -> i32 {\n    n * 2\n}\n\n#[cfg(test)]\nmod tests {\n    // more\n"
RUST += "    #[test]\n    fn two() {\n        assert_eq!(super::double(2), 4);\n    }\n}\n"
RUST_TEST = "// more\n    #[test]\n    fn sign() {\n        assert_eq!(super::double(-2), -4);\n    }"


def test_in_javascript_and_rust(babysit, hub):
    project = {
        "web/package.json": '{"scripts": {"test": "node --test"}}',
        "web/calc.test.mjs": JS_TEST.format(2),
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    }
    pull = hub.repository("acme/others", project).open_pull("Double", {"web/calc.mjs": JS, "src/lib.rs": RUST})
    pull.thread(BOT, "src/lib.rs", 2, "Doubling a negative has no test.")
    babysit.watch(pull)
    finding = babysit.finding(pull, "no test")
    in_js = {"fault": patch("n * 2", "Math.abs(n) * 2", "web/calc.mjs", JS)}
    in_rust = {"fault": patch("n * 2", "n.abs() * 2", "src/lib.rs", RUST)}
    rulings = [
        babysit.prove(finding, in_js | {"files": {"web/sign.test.mjs": JS_TEST.format(-2)}}),
        babysit.prove(finding, in_rust | {"patch": patch("// more", RUST_TEST, "src/lib.rs", RUST)}),
        babysit.prove(finding, {"fault": patch("n * 2", "n * (2", "web/calc.mjs", JS)}),
        babysit.prove(finding, {"fault": patch("n * 2", "m * 2", "src/lib.rs", RUST)}),
    ]
    assert [ruling["outcome"] for ruling in rulings] == ["reproduced", "reproduced", "unable", "unable"], rulings
    with pytest.raises(Problem, match="changes tests"):
        babysit.prove(finding, {"fault": patch("(2), 4", "(2), 5", "src/lib.rs", RUST)})


def test_it_is_edited_and_replayed(babysit, pull, approver, finding, tmp_path):
    babysit.prove(finding, PROOF | {"shows": "It drops the sign."})
    approver.open(f"/-/findings/{finding}/proof/").press("Save and run")
    first, second = Proof.objects.order_by("pk")
    assert [getattr(second, name) for name in Proof.FIELDS] == [getattr(first, name) for name in Proof.FIELDS]
    zipfile.ZipFile(io.BytesIO(approver.client.get(f"/-/proofs/{first.pk}/replay/").content)).extractall(tmp_path)
    subprocess.run(["git", "clone", "-q", pull.repository.bare.path, tmp_path / "clone"], check=True)
    folder = tmp_path / f"proof-{first.pk}"
    for name, failures in (("fault.patch", 1), ("fix-and-fault.patch", 2)):
        replay = ["bash", folder / "replay.sh", pull.head, folder / name]
        done = subprocess.run(replay, cwd=tmp_path / "clone", capture_output=True, text=True, check=False)
        assert (done.returncode, f"failures={failures}" in done.stdout) == (1, True), done
