"""Verification on suites that were not green to begin with."""

import json

from babysit.environments.models import Run
from tests.support import sample
from tests.support.recipes import WORKFLOW
from tests.support.sample import ADD

SUITE = """\
import os, unittest
import calc


class Case(unittest.TestCase):
    def test_double(self):
        assert calc.double(2) == 4

    def test_long_broken(self):
        self.fail()
"""
UNITTEST = "python3 -S -m unittest"


def deliver(babysit, approver, repo, files):
    repo.commit({".babysit.toml": f"verify = '{UNITTEST}'"} | files)
    pull = repo.open_pull("Add arithmetic", sample.BRANCH | {"notes.txt": ""})
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    return pull


def test_a_test_that_failed_before_is_named_and_holds_nothing(babysit, approver, repo):
    pull = deliver(babysit, approver, repo, {"test_calc.py": SUITE})
    assert babysit.outcomes(pull) == ["fixed"]
    assert "1 test that failed before the fixes too: test_calc.Case > test_long_broken" in approver.scope(pull).text
    runs = Run.objects.filter(command=UNITTEST)
    assert [(run.results.passed_count, len(run.results.failed)) for run in runs] == [(1, 1), (1, 1)]
    assert "1 test passed, 1 failed" in approver.open(runs[0].get_absolute_url()).text


def test_a_test_that_newly_fails_sends_the_fix_back_whatever_else_is_red(babysit, approver, hub, repo):
    relying = "\n    def test_relied_on(self):\n        assert calc.add(3, 1) == 2\n"
    deliver(babysit, approver, repo, {"test_calc.py": SUITE + relying})
    assert hub.writes == []
    assert "and not without, on `test_calc.Case > test_relied_on`." in babysit.next("fix")["brief"]
    assert Run.objects.filter(command=UNITTEST, label="verify").count() == 2


def test_a_failure_that_does_not_repeat_is_not_blamed_on_the_fix(babysit, approver, repo, settings, tmp_path):
    settings.SANDBOX = "process"  # so that a run can leave a trace for the next
    once = f"\n    def test_flaky(self):\n        assert os.system('! mkdir {tmp_path}/seen') == 0\n"
    pull = deliver(babysit, approver, repo, {"test_calc.py": SUITE + once})
    assert babysit.outcomes(pull) == ["fixed"]
    assert "only one of two runs on test_calc.Case > test_flaky" in approver.scope(pull).text


def test_a_suite_in_which_nothing_passes_holds_the_push(babysit, approver, repo):
    pull = deliver(babysit, approver, repo, {"test_calc.py": "import missing_module\n"})
    assert "fails without the fixes too" in babysit.reasons(pull)["push_held"]


def test_an_old_failure_that_the_bug_had_hidden_is_not_blamed_on_the_fix(babysit, approver, repo):
    first = SUITE.split("\n\n    def test_long")[0].replace("double(2) == 4", "add(2, 2) == 4")
    files = {"test_first.py": first, "test_second.py": SUITE, "calc.py": sample.CALC.replace("a - b", "a + b")}
    files[".babysit.toml"] = f"verify = '{UNITTEST} test_first && {UNITTEST} test_second'"
    assert babysit.outcomes(deliver(babysit, approver, repo, files)) == ["fixed"]


def test_a_workflows_check_that_cannot_run_here_is_named_as_not_covered(babysit, approver, repo):
    steps = json.dumps([{"run": "codespell"}, {"run": UNITTEST}])
    files = {".babysit.toml": "", "test_calc.py": SUITE, WORKFLOW: f"on: push\njobs: {{a: {{steps: {steps}}}}}"}
    pull = deliver(babysit, approver, repo, files)
    assert babysit.outcomes(pull) == ["fixed"]
    assert "Not covered: codespell fails without the fixes too" in approver.scope(pull).text


def test_the_roots_type_check_runs_for_a_change_in_a_package(babysit, approver, repo):
    root = {"workspaces": ["packages/*"], "scripts": {"typecheck": "! grep -r 'a + b' packages/calc/index.js"}}
    source = "exports.add = (a, b) => a - b;\n"
    path = "packages/calc/index.js"
    repo.commit({"package.json": json.dumps(root), "packages/calc/package.json": '{"name": "calc"}'})
    pull = repo.open_pull("Add arithmetic", {path: source})
    pull.thread(sample.BOT, path, 1, ADD.comment)
    babysit.watch(pull)
    script = "const right = require('calc').add(2, 3) === 5; console.log('IS_' + (right ? 'RIGHT' : 'WRONG'));"
    proof = ADD.proof | {"files": {"p.js": f"{script} process.exitCode = +!right"}, "command": "node p.js"}
    babysit.prove(babysit.finding(pull, ADD.comment), proof)
    babysit.submit(babysit.next("fix"), {"message": "Add", "patch": sample.patch("a - b", "a + b", path, source)})
    approver.approve(pull)
    babysit.sync()
    assert "`npm run typecheck` fails with it" in babysit.next("fix")["brief"]


def test_an_old_failure_cannot_hide_a_new_one_behind_pytests_x(babysit, approver, repo):
    later = "\n    def test_relied_on(self):\n        assert calc.add(3, 1) == 2\n"
    files = {
        ".babysit.toml": "verify = 'python -m pytest -x'",
        "requirements.txt": "pytest",
        "test_calc.py": SUITE + later,
    }
    deliver(babysit, approver, repo, files)
    assert "and not without, on `test_calc.Case > test_relied_on`." in babysit.next("fix")["brief"]
