"""Projects with real dependencies, proven and fixed through the commands."""

import json

import pytest

from babysit.environments.models import Run
from tests.support import sample, sandboxes

MARKERS = {"fails_with": "IS_WRONG", "passes_with": "IS_RIGHT"}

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


def prove_and_fix(babysit, approver, pull, path, proof, patch):
    pull.thread(sample.BOT, path, 3, "The result is wrong.")
    babysit.watch(pull)
    ruling = babysit.prove(babysit.finding(pull, "wrong"), proof | MARKERS)
    assert ruling["outcome"] == "reproduced", [ruling, *Run.objects.values_list("output", flat=True)]
    babysit.submit(babysit.next("fix"), {"message": "Mend it", "patch": patch})
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]
    assert Run.objects.filter(label="set-up").count() == 1  # for the proof, the fix and the new head together
    return dict(Run.objects.filter(label="verify").values_list("command", "exit_code"))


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
