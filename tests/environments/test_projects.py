"""Projects with real dependencies, proven and fixed through the commands."""

import json

import pytest

from babysit.environments.models import Run
from tests.support import sample, sandboxes
from tests.support.recipes import WORKFLOW, prove_and_fix

NAMES = "import inflection\n\n\ndef table(name):\n    return inflection.underscore(name)\n"
PYTHON = {
    "api/pyproject.toml": '[project]\nname = "names"\nversion = "1"\ndependencies = ["inflection==0.5.1"]\n',
    "api/src/names/__init__.py": NAMES,
    "api/tests/test_names.py": "import names\n\n\ndef test_case():\n    assert names.table('A').islower()\n",
}
PYTHON_PROOF = """\
import names

def test_plural():
    assert names.table("LineItem") == "line_items", "IS_" + "WRONG"
    print("IS_" + "RIGHT")
"""

WAIT = 'import ms from "ms";\n\nexport const seconds = (text) => ms(text) / 100;\n'
NODE = {
    "package.json": json.dumps(
        {
            "workspaces": ["packages/*"],
            "type": "module",
            "scripts": {"test": "vitest run"},
            "devDependencies": {"vitest": "3.2.4", "vite": "^6"},
        }
    ),
    "packages/wait/package.json": json.dumps({"name": "@acme/wait", "type": "module", "dependencies": {"ms": "2.1.3"}}),
    "packages/wait/index.js": WAIT,
    "zero.test.js": 'import { test } from "vitest";\ntest("loads", () => import("@acme/wait"));\n',
}
NODE_PROOF = """\
import { test } from "vitest";
import { seconds } from "@acme/wait";

test("a minute", () => {
  if (seconds("1m") !== 60) throw new Error("IS_" + "WRONG");
  console.log("IS_" + "RIGHT");
});
"""


@pytest.mark.parametrize("sandbox", ["bubblewrap", "docker"])
def test_a_python_project_in_a_subfolder(babysit, approver, repo, settings, sandbox):
    settings.SANDBOX, settings.IMAGE = sandbox, sandboxes.require(sandbox)
    path = "api/src/names/__init__.py"
    proof = {"files": {"api/tests/test_proof.py": PYTHON_PROOF}, "command": "pytest api/tests/test_proof.py"}
    patch = sample.patch("underscore", "tableize", path, NAMES)
    verified = prove_and_fix(babysit, approver, repo.open_pull("Name tables", PYTHON), path, proof, patch)
    assert verified["cd ./api && python -m pytest"] == 0


def test_a_node_workspace_with_vitest(babysit, approver, repo, settings):
    path = "packages/wait/index.js"
    proof = {"files": {"proof.test.js": NODE_PROOF}, "command": "npx vitest run proof.test.js"}
    patch = sample.patch("/ 100", "/ 1000", path, WAIT)
    verified = prove_and_fix(babysit, approver, repo.open_pull("Count seconds", NODE), path, proof, patch)
    assert verified["npm test"] == 0
    assert Run.objects.filter(label="set-up").count() == 1
    assert not list(settings.HOME.glob("cache/deps/*/files/node/packages/wait/index.js"))


def test_a_set_up_that_installs_the_project_leaves_no_copy_of_it(babysit, hub, settings):
    files = {"setup.py": "import setuptools\nsetuptools.setup(name='calc', version='7', py_modules=['calc'])\n"}
    repo = hub.repository("acme/calc", files | {".babysit.toml": 'setup = "pip install ."'})
    pull = repo.open_pull("Add arithmetic", sample.BRANCH)
    sample.ADD.raise_on(pull)
    babysit.watch(pull)
    # Isolated mode ignores PYTHONPATH, so only what the install left can lead to the module.
    command = "python -I proof.py; s=$?; pip show calc | grep -q 'Version: 7' || exit 0; exit $s"
    ruling = babysit.prove(babysit.finding(pull, "add"), sample.ADD.proof | {"command": command})
    assert ruling["outcome"] == "reproduced"
    cached = [path.name for path in (settings.HOME / "cache" / "deps").rglob("calc*")]
    assert cached == ["calc-7.dist-info"]


def test_a_project_whose_coverage_threshold_no_proof_can_reach(babysit, approver, hub):
    files = {
        "requirements.txt": "pytest-cov\n",
        "pytest.ini": "[pytest]\naddopts = --cov=calc --cov-fail-under=100\n",
        "test_calc.py": "import calc\n\n\ndef test_double():\n    assert calc.double(2) == 4\n",
    }
    source = "import calc\n\n\ndef test_it():\n    assert calc.add(2, 3) == 5, 'IS_' + 'WRONG'\n"
    proof = {"files": {"test_proof.py": source}, "command": "pytest test_proof.py && echo IS_RIGHT"}
    pull = hub.repository("acme/calc", files).open_pull("Add arithmetic", sample.BRANCH)
    assert prove_and_fix(babysit, approver, pull, "calc.py", proof, sample.ADD.patch)["python -m pytest"] == 1
    assert "passes its tests and misses its coverage threshold" in approver.scope(pull).text


HALF = "export const half = (n: number) => Math.floor(n / 2);\n"
BUN_PROOF = """\
import { test } from "bun:test";
import { half } from "./half";
test("keeps the half", () => {
  if (half(3) !== 1.5) throw new Error("IS_" + "WRONG");
  console.log("IS_" + "RIGHT");
});
"""


def test_a_bun_project(babysit, approver, repo, kept_tools):
    files = {
        "package.json": json.dumps({"name": "half", "packageManager": "bun@1.3.0", "dependencies": {"ms": "2.1.3"}}),
        "half.ts": HALF,
        "ms.test.ts": 'import { test } from "bun:test";\nimport ms from "ms";\ntest("loads", () => { ms("1s") });\n',
    }
    proof = {"files": {"proof.test.ts": BUN_PROOF}, "command": "bun test proof.test.ts"}
    patch = sample.patch("Math.floor(n / 2)", "n / 2", "half.ts", HALF)
    assert prove_and_fix(babysit, approver, repo.open_pull("Halve", files), "half.ts", proof, patch)["bun test"] == 0


def test_a_project_that_tox_and_make_run(babysit, approver, hub):
    files = {
        WORKFLOW: "on: pull_request\njobs: {test: {steps: [{run: pip install tox}, {run: make check}]}}\n",
        "Makefile": "check:\n\tmv .env.example .env\n\ttox -e unit\n",
        "tox.ini": "[testenv:unit]\ndeps = inflection==0.5.1\nsetenv = MODE = unit\ncommands = python -m unittest -v\n",
        ".env.example": "",
        "test_calc.py": (
            "import glob, os, unittest, inflection\n\n\nclass Case(unittest.TestCase):\n    def test_set_up(self):\n"
            "        assert os.environ['MODE'] == 'unit' and glob.glob('.env*') == ['.env']\n"
        ),
    }
    pull = hub.repository("acme/calc", files).open_pull("Add arithmetic", sample.BRANCH)
    verified = prove_and_fix(babysit, approver, pull, "calc.py", sample.ADD.proof, sample.ADD.patch)
    assert verified["python -m unittest -v"] == 0
