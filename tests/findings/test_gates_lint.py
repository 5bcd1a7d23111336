"""The lint tool, and what its output counts for."""

import dataclasses
import subprocess
import sys

import pytest

from babysit.environments import environment, recipes
from babysit.errors import Problem
from babysit.findings.linter_output import LinterOutput
from babysit.text import plain
from tests.support.sample import ADD

FILES = {"a.py", "data.py", "api/a.py", "api/b.py", "api/my file.py", "api/app/[id]/page.tsx"}
STYLE = {"verdict": "candidate", "hypothesis": "Unused.", "severity": "minor", "rule": "python/style:lint"}


@pytest.mark.parametrize(
    ("text", "folder", "reported"),
    [
        ("data.py:1:8: F401 `os` imported but unused", "", {"data.py"}),
        ("F401 `os` imported but unused\n --> a.py:1:8\n  |", "api", {"api/a.py"}),
        ("api/b.py:3: error: Missing return statement", "api", {"api/b.py"}),
        ("./my file.py:3:1: E302", "api", {"api/my file.py"}),
        ("Would reformat: a.py", "", {"a.py"}),
        ("/work/api/a.py\n  1:1  error  no-undef", "", {"api/a.py"}),
        ("app/[id]/page.tsx(3,7): error TS2322", "api", {"api/app/[id]/page.tsx"}),
        ("Checking a.py\nAll checks passed!", "", set()),
    ],
)
def test_the_files_that_output_reports(text, folder, reported):
    assert LinterOutput(text, FILES, folder).reported() == reported


def test_what_concerns_one_file():
    text = "E1\n --> data.py:1:1\n\nE2\n --> a.py:1:1\n\ndata.py:2: error\na.py:2: error\n"
    assert LinterOutput(text, FILES).about("a.py") == "E2\n --> a.py:1:1\na.py:2: error"


@pytest.mark.parametrize("command", ["check", "check --output-format=concise", "format --check"])
@pytest.mark.slow
def test_the_output_of_real_ruff(tmp_path, command):
    (tmp_path / "a.py").write_text("import  os\n")
    (tmp_path / "b.py").write_text("x = 1\n")
    ruff = [sys.executable, "-m", "ruff", *command.split(), "--isolated", "--no-cache"]
    output = LinterOutput(
        plain(subprocess.run(ruff, cwd=tmp_path, capture_output=True, text=True).stdout), FILES, "api"
    )
    assert output.reported() == {"api/a.py"}
    assert "a.py" in output.about("api/a.py")


@pytest.fixture
def job_with(babysit, pull, monkeypatch):
    detected = recipes.recipe_of

    def start(command):
        def recipe_of(*given, **named):
            return dataclasses.replace(detected(*given, **named), lint=(command,))

        for module in (recipes, environment):
            monkeypatch.setattr(module, "recipe_of", recipe_of)
        ADD.raise_on(pull)
        babysit.watch(pull)
        return babysit.next("investigate")

    return start


def test_style_counts_once_the_linter_reports_the_file(babysit, job_with):
    job = job_with("echo README.md:1: long; echo calc.py:2: unused; exit 1")
    assert babysit.call(job, "lint")["about_this_file"] == "calc.py:2: unused"
    assert babysit.submit(job, STYLE)["accepted"]


@pytest.mark.parametrize(
    ("command", "reason"), [("echo README.md:1: long; exit 1", "matter of style"), ("no-such-linter", "Evidence")]
)
def test_a_linter_that_says_nothing_of_the_file_backs_nothing(babysit, job_with, command, reason):
    job = job_with(command)
    assert babysit.call(job, "lint")["reported"] == []
    with pytest.raises(Problem, match=reason):
        babysit.submit(job, STYLE)
