"""A set-up that falls short says so, and an agent proposes a recipe where detection fails."""

import json

import pytest

from babysit.agents.models import Job
from babysit.environments.models import Run
from babysit.errors import Problem
from babysit.pulls.models import Pull
from tests.support import sample
from tests.support.driver import Person
from tests.support.recipes import WORKFLOW, logs, run_on_head
from tests.support.sample import ADD

PAGE = "/acme/widgets/"
TEST = "import os, unittest\n\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n        os.environ['MODE']\n"
TRUNK = {"requirements.txt": "./missing-folder\n", "test_mode.py": TEST}
RECIPE = {
    "setup": ["true"],
    "env": {"MODE": "test"},
    "verify": ["python3 -m unittest"],
    "reason": "Nothing to install.",
}


def blocked(babysit, repo, branch):
    pull = repo.open_pull("SAID IN THE TITLE", sample.BRANCH | branch, body="SAID IN THE BODY")
    ADD.raise_on(pull)
    babysit.watch(pull)
    assert babysit.prove(babysit.finding(pull, ADD.comment), ADD.proof)["outcome"] == "unable"
    babysit.sync()
    return pull


@pytest.mark.both_databases
def test_a_recipe_is_proposed_tried_and_accepted(babysit, repo, approver):
    repo.commit(TRUNK)
    pull = blocked(babysit, repo, {"requirements.txt": "./SAID-IN-A-MANIFEST\n"})
    assert "A set-up job is waiting" in approver.open(PAGE).text
    job = babysit.next("setup")
    assert "missing-folder" in job["brief"]
    assert "SAID" not in job["brief"] and ADD.comment not in job["brief"]
    assert "calc.py" not in babysit.call(job, "list_files")["files"]
    assert babysit.call(job, "try_recipe", setup=["true"], command="ls")["runs"][0]["output"].split() == sorted(
        ["README.md", *TRUNK]
    )
    for change in ({"verify": ["echo fine"]}, {"env": {}}):  # no test ran; none passed
        with pytest.raises(Problem, match="No test was seen to pass"):
            babysit.submit(job, RECIPE | change)
    with pytest.raises(Problem, match="is no service"):
        babysit.submit(job, RECIPE | {"services": ["kafka"]})
    assert "1 test passed" in babysit.submit(job, RECIPE)["reason"]

    babysit.sync()
    assert babysit.outcomes(pull) == ["unable"]
    assert "proposed a recipe" in babysit.reasons(pull)["environment"]
    assert "Accept this recipe" not in Person("viewer").open(PAGE).text
    page = approver.open(PAGE)
    assert "Ran 1 test" in approver.open(page.soup.select("[id^=proposal] a")[-1]["href"]).text
    assert "Variables From the accepted recipe MODE=test" in page.press("Accept this recipe").text
    assert "decided about that recipe already" in page.press("Accept this recipe").text
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]

    Pull.objects.update(watching=False)
    babysit.run("forget", pull.url)
    babysit.watch(repo.open_pull("Add arithmetic again", sample.BRANCH))
    assert "From the accepted recipe" in (page := approver.open(PAGE)).text
    assert "From the accepted recipe" not in page.press("Discard").text


def test_no_agent_is_asked_about_what_the_pull_request_broke(babysit, repo):
    repo.commit({"test_mode.py": TEST.replace("os.environ['MODE']", "pass"), "requirements.txt": ""})
    blocked(babysit, repo, {"requirements.txt": "./missing-folder\n"})
    assert Run.objects.filter(label="environment test", commit=repo.head, exit_code=0).exists()
    assert not Job.objects.filter(role="setup").exists()


def test_a_person_can_ask_for_a_recipe(babysit, repo, approver):
    repo.commit({"test_mode.py": TEST})
    babysit.watch(repo.open_pull("Add arithmetic", sample.BRANCH))
    approver.open(PAGE).press("Ask an agent for a recipe")
    babysit.sync()
    assert babysit.submit(babysit.next("setup"), RECIPE)["accepted"]


def test_a_package_that_was_dropped_is_named_above_the_log_and_takes_no_other_with_it(babysit, repo, approver):
    repo.commit({"requirements.txt": "six\n", "requirements-dev.txt": "inflection==0.5.1\nidna==0.0.0  # a comment\n"})
    babysit.watch(repo.open_pull("Add arithmetic", sample.BRANCH))
    assert run_on_head("python -c 'import inflection, six'").exit_code == 0, logs()
    said = "idna==0.0.0 was left out: no release of idna==0.0.0 could be found."
    assert said in approver.open(Run.objects.get(label="set-up").get_absolute_url()).text
    assert said in approver.open(PAGE).text


COMPUTED_EXTRAS = """\
import setuptools

EXTRAS = {"tests": ["inflection==0.5.1"], "fast": ["six"]}
EXTRAS["dev"] = EXTRAS["tests"] + ["idna==0.0.0"]
setuptools.setup(name="calc", version="1", py_modules=["calc"], extras_require=EXTRAS)
"""


def test_an_extra_that_does_not_install_takes_no_other_with_it(babysit, repo, approver):
    steps = "[{run: 'pip install .[fast]'}, {run: python -m unittest}]"
    repo.commit({"setup.py": COMPUTED_EXTRAS, WORKFLOW: f"on: pull_request\njobs: {{test: {{steps: {steps}}}}}\n"})
    babysit.watch(repo.open_pull("Add arithmetic", sample.BRANCH))
    assert run_on_head("python -c 'import inflection, six'").exit_code == 0, logs()
    page = approver.open(PAGE).text
    assert "The extra dev was left out: no release of idna==0.0.0 could be found." in page
    assert page.count("was left out:") == 1


def test_a_project_that_failed_to_install_is_named(babysit, repo):
    repo.commit({"requirements.txt": "six\n", "setup.py": "raise RuntimeError('no licence file')\n"})
    babysit.watch(repo.open_pull("Add arithmetic", sample.BRANCH))
    assert run_on_head("python -c 'import calc, six'").exit_code == 0
    note = Run.objects.get(label="set-up").note
    assert note.startswith("The project itself was not installed") and "RuntimeError: no licence file" in note


def test_a_second_pull_request_installs_nothing(babysit, repo):
    repo.commit({"package.json": json.dumps({"name": "a", "dependencies": {"ms": "2.1.3"}})})
    for name in ("a.js", "lib/b.js"):
        babysit.watch(repo.open_pull("Add a file", {name: ""}))
        assert run_on_head('node -p \'require("ms")("1s")\'', name).output == "1000\n"
    assert Run.objects.filter(label="set-up").count() == 1


def test_a_mistake_on_the_page_is_named_and_nothing_typed_is_lost(babysit, pull, approver):
    babysit.watch(pull)
    page = approver.open(PAGE).press("Save", services="kafka", env="A=1\r\nB=two words\r\n")
    assert (page.status, "Use postgres, redis, mysql or mongodb" in page.text) == (400, True)
    page.press("Save", services="", build="echo $B >built")
    assert run_on_head("echo $A; cat built").output == "1\ntwo words\n"
