"""`babysit environment`."""

import subprocess

import pytest

from babysit.errors import Problem
from tests.support import sample
from tests.support.recipes import WORKFLOW

CASES = "import unittest\n\n\nclass Case(unittest.TestCase):\n    def test_new(self):\n        pass\n"
FAILING = "\n    def test_old(self):\n        self.fail()\n"
FILES = {
    WORKFLOW: "on: push\njobs:\n  a:\n    steps:\n      - run: python3 -m unittest\n      - run: twine upload x\n",
    "test_a.py": CASES,
    ".gitignore": "test_ignored.py\n",
}


@pytest.fixture
def checkout(tmp_path, babysit, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    folder = tmp_path / "my project"
    for name, text in (FILES | {"test_ignored.py": CASES + FAILING}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("in_git", [True, False])
def test_a_folder_is_tried_as_it_is_now_with_no_token(babysit, checkout, in_git):
    if in_git:
        subprocess.run("git init -q && git add .", shell=True, cwd=checkout, check=True)
    (checkout / "test_a.py").write_text(CASES + FAILING)
    before = sorted(checkout.rglob("*"))
    shown = babysit.json("environment", checkout, "--json")
    (project,) = shown["projects"]
    assert (shown["works"], shown["passed"]) == (True, False)
    assert (project["recipe"]["verify"], project["origins"]["verify"]) == (["python3 -m unittest"], WORKFLOW)
    assert [(run["tests_passed"], run["tests_failed"]) for run in project["runs"]] == [(1, ["test_a.Case > test_old"])]
    assert sorted(checkout.rglob("*")) == before


def test_the_text_gives_each_parts_origin_what_was_left_out_and_the_result(babysit, checkout):
    (checkout / ".babysit.toml").write_bytes(b"\xef\xbb\xbf[env]\r\nA = 'b'\r\n")
    text = babysit.run("environment", checkout)
    for words in ("env, from .babysit.toml\n  A=b", f"verify, from {WORKFLOW}", "twine upload x", "1 test passed."):
        assert words in text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("setup = 'echo no such package; exit 3'", "exit status 3: “no such package”"),
        ("verify = 3", "must be a string"),
    ],
)
def test_a_failure_is_an_error_that_names_its_cause(babysit, checkout, text, cause):
    (checkout / ".babysit.toml").write_text(text)
    with pytest.raises(Problem, match=cause):
        babysit.run("environment", checkout)


def test_a_missing_folder(babysit, tmp_path):
    with pytest.raises(Problem, match="Give a checkout's folder"):
        babysit.run("environment", tmp_path / "missing")


def test_a_pull_request_is_tried_with_the_trunks_workflow(babysit, repo):
    repo.commit(FILES)
    pull = repo.open_pull(
        "Turn tests off", sample.BRANCH | {WORKFLOW: FILES[WORKFLOW].replace("unittest", "unittest x")}
    )
    babysit.watch(pull)
    shown = babysit.json("environment", pull.url, "--json")
    assert shown["passed"]
    assert [project["recipe"]["verify"] for project in shown["projects"]] == [["python3 -m unittest"]]
