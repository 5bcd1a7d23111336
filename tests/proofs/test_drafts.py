"""Provers' and fixers' results, and what becomes of evidence when the head moves."""

import dataclasses
import io
import itertools
import subprocess
import zipfile

import pytest

from babysit.environments import runs
from babysit.environments.models import Run
from babysit.errors import Problem
from babysit.proofs.models import Verdict
from tests.support.sample import ADD, BOT, CALC, DOUBLE, diff, patch, proof

FIXED = CALC.replace("a - b", "a + b")
BLUFF = ADD.proof | {"files": {"proof.py": "raise SystemExit('IS_WRONG')"}}


@pytest.fixture
def finding(babysit, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    return babysit.finding(pull, "add")


@pytest.fixture
def fixer(babysit, finding):
    babysit.prove(finding, ADD.proof)
    return babysit.next("fix")


def test_a_rejected_prover_is_told_why_and_tries_again(babysit, pull, finding):
    babysit.investigate(ADD)
    job = babysit.next("prove")
    with pytest.raises(Problem, match=r"(?s)never tripped.*tries left: 4"):
        babysit.submit(job, BLUFF)
    assert babysit.outcomes(pull) == ["pending"]
    assert babysit.submit(job, ADD.proof)["outcome"] == "reproduced"
    with pytest.raises(Problem, match="done already"):
        babysit.submit(job, ADD.proof)


def test_a_prover_that_runs_out_of_tries_leaves_it_unable_until_a_person_hints(babysit, pull, finding, approver):
    babysit.investigate(ADD)
    job = babysit.next("prove")
    for _ in range(5):
        with pytest.raises(Problem, match="Refused"):
            babysit.submit(job, BLUFF)
    assert (babysit.outcomes(pull), babysit.next()) == (["unable"], {"job": None})
    approver.finding(finding).press("Prove", hint="Import the module.")
    assert "Import the module." in babysit.next("prove")["brief"]


@pytest.mark.parametrize("path", ["../out", "/tmp/out", ".git/config", "calc.py/x", "a\nb"])
def test_a_proof_cannot_write_outside_the_tree(babysit, finding, path):
    with pytest.raises(Problem, match=r"outside the repository|lies under|cannot be a file's name"):
        babysit.prove(finding, ADD.proof | {"files": {path: "x"}})


def test_every_run_is_recorded(babysit, pull, finding):
    babysit.prove(finding, ADD.proof)
    assert [run.label for run in Run.objects.order_by("pk")] == ["head", "head", "control", "error", "base"]
    run = Run.objects.earliest("pk")
    assert (run.commit, run.sandbox, run.command, run.files) == (
        pull.head,
        "bubblewrap",
        *map(ADD.proof.get, ("command", "files")),
    )
    assert (run.exit_code, run.seconds > 0, sorted(run.output.split())) == (1, True, ["-1", "IS_WRONG"])


@pytest.mark.parametrize(("on_main", "told"), [(FIXED, "This pull request introduced it."), (CALC, "on the base too")])
def test_the_merge_base_shows_who_introduced_it(babysit, repo, on_main, told):
    repo.commit({"calc.py": on_main}, "Add calc")
    pull = repo.open_pull("Change", {"calc.py": CALC + "# more\n"})
    babysit.settle(pull, ADD)
    assert told in babysit.status(pull)["findings"][0]["summary"]


def test_bisection_names_the_fixing_commit(babysit, pull, finding, approver):
    commits = [pull.push({"calc.py": (FIXED if n >= 3 else CALC) + f"# {n}\n"}) for n in range(6)]
    babysit.sync()
    assert babysit.prove(finding, ADD.proof)["outcome"] == "already_fixed"
    assert f"Already fixed in {commits[3]}" in approver.scope(pull).text


def test_a_new_head_runs_the_stored_proof_again_and_keeps_the_old_evidence(babysit, pull, finding, fixer, approver):
    pull.push({"calc.py": FIXED})
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.next()) == (["already_fixed"], {"job": None})
    assert [verdict.outcome for verdict in Verdict.objects.order_by("pk")] == ["reproduced", "already_fixed"]
    assert "Outdated" in approver.finding(finding).text
    with pytest.raises(Problem, match="withdrawn"):
        babysit.submit(fixer, {"message": "Late", "patch": ADD.patch})


@pytest.mark.parametrize(
    ("result", "why"),
    [
        ({"patch": patch("a - b", "a * b")}, "still fails"),
        ({"patch": patch("a - b", "a +")}, "does not pass"),
        ({"patch": diff("calc.py", "other\n", "text\n")}, "does not apply"),
        ({"patch": diff("proof.py", "", "print('IS_RIGHT')\n")}, "still fails"),
        ({}, "changes nothing"),
        ({"patch": ADD.patch + diff("test_a.py", "", "import calc\n"), "test": "python3 test_a.py"}, "guards nothing"),
        ({"patch": ADD.patch, "proof": proof("1", 1)}, "must itself reproduce"),
    ],
)
def test_a_fix_that_is_not_seen_to_work_is_refused(babysit, fixer, result, why):
    with pytest.raises(Problem, match=why):
        babysit.submit(fixer, {"message": "Fix", **result})
    assert babysit.submit(fixer, {"message": "Fix", "patch": ADD.patch})["accepted"]


def test_a_fix_can_be_made_and_tried_through_the_tools(babysit, pull, fixer, approver):
    babysit.call(fixer, "edit_file", path="calc.py", old="a - b", new="a + b")
    babysit.call(fixer, "write_file", path="test_a.py", text="import calc\nassert calc.add(1, 1) == 2\n")
    assert babysit.call(fixer, "run", command="python3 proof.py") == {"exit_code": 0, "output": "5\nIS_RIGHT\n"}
    babysit.submit(fixer, {"message": "Fix", "test": "python3 test_a.py"})
    approver.approve(pull)
    babysit.sync()
    assert pull.repository.git("diff", "--name-only", f"{pull.head}~", pull.head).split() == ["calc.py", "test_a.py"]


def test_a_fix_that_changes_a_signature_brings_an_amended_proof(babysit, pull, fixer, approver):
    renamed = patch("def add(a, b):\n    total = a - b", "def plus(a, b):\n    total = a + b")
    with pytest.raises(Problem, match="does not pass"):
        babysit.submit(fixer, {"message": "Fix", "patch": renamed})
    amended = proof("(globals().get('plus') or add)(2, 3)", 5)
    babysit.submit(fixer, {"message": "Fix", "patch": renamed, "proof": amended})
    pull.push({"README.md": "Moved on.\n"})
    approver.approve(pull)
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.state(pull)) == (["fixed"], "ready")


def test_an_amended_proof_keeps_the_conditions(babysit, pull, finding, approver):
    babysit.prove(finding, ADD.proof | {"conditions": "Whole numbers only"})
    babysit.submit(babysit.next("fix"), {"message": "Fix", "patch": ADD.patch, "proof": proof("add(1, 3)", 4)})
    (reply,) = (area.text for area in approver.scope(pull).soup.select("textarea") if "Fixed in" in area.text)
    assert "Conditions: Whole numbers only." in reply


def test_a_race_that_fires_three_times_in_ten(babysit, pull, monkeypatch):
    # The runs are real. Only their luck is dealt from outside, so that the test cannot be unlucky.
    luck, record = itertools.cycle([5, 9, 4, 0, 7, 8, 1, 6, 3, 2]), runs.record

    def dealt(run, box, request):
        return record(run, box, dataclasses.replace(request, env={**request.env, "LUCK": str(next(luck))}))

    monkeypatch.setattr(runs, "record", dealt)
    racy = "import os\n\n\ndef count():\n    return 1 if int(os.environ['LUCK']) < 3 else 2\n"
    pull.push({"calc.py": racy})
    pull.thread(BOT, "calc.py", 5, "Two writers lose an update.")
    babysit.watch(pull)
    assert babysit.prove(babysit.finding(pull, "lose"), proof("count()", 2, timing=True))["outcome"] == "reproduced"
    job = babysit.next("fix")
    with pytest.raises(Problem, match="still fails"):
        babysit.submit(job, {"message": "Hope", "patch": diff("calc.py", racy, racy + "# Fixed.\n")})
    before = Run.objects.count()
    babysit.submit(job, {"message": "Lock", "patch": patch("< 3", "< 0", text=racy)})
    assert Run.objects.count() - before == 20


def test_a_flip_that_worked_outlives_its_patch(babysit, pull, approver):
    babysit.settle(pull, DOUBLE)
    pull.push({"calc.py": CALC.replace("n * 2", "n + n")})
    babysit.sync()
    assert approver.scope(pull).ticks == [(f"Reply to {BOT[:-5]} and resolve", True)]


def test_a_person_writes_and_edits_a_proof_in_the_console(babysit, pull, finding, approver):
    editor, source = f"/-/findings/{finding}/proof/", ADD.proof["files"]["proof.py"]
    typed = {name: ADD.proof[name] for name in ("command", "fails_with", "passes_with")}
    refused = approver.open(editor).press("Save", **typed, **{"form-0-path": "calc.py", "form-0-text": source})
    assert "The target was changed" in refused.text
    refused.press("Save", **{"form-0-path": "proof.py"})
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]
    approver.open(editor).edit("add(2, 3)", source.replace("!= 5", "!= -1")).press("Save")
    babysit.sync()
    assert babysit.outcomes(pull) == ["not_reproduced"]


def test_a_downloaded_proof_replays_without_babysit(babysit, pull, approver, tmp_path):
    babysit.settle(pull, ADD)
    link = approver.finding(babysit.finding(pull, "add")).soup.find("a", string=lambda text: "replays" in (text or ""))
    zipfile.ZipFile(io.BytesIO(approver.client.get(link["href"]).content)).extractall(tmp_path)
    (folder,) = tmp_path.glob("proof-*")
    subprocess.run(["git", "clone", "-q", pull.repository.bare.path, tmp_path / "clone"], check=True)

    def replay(*arguments):
        done = subprocess.run(["bash", folder / "replay.sh", *arguments], cwd=tmp_path / "clone", capture_output=True)
        return done.returncode, done.stdout.decode().splitlines()[-1]

    assert replay() == (1, "The proof fails.")
    assert replay(pull.head, folder / "fix.patch") == (0, "The proof passes.")
    assert replay("main") == (2, "The proof says nothing.")
