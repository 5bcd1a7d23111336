"""Verification, the push, and what happens to a fix afterwards."""

import subprocess

import pytest

from babysit.environments.models import Run
from babysit.pulls.models import Repository
from tests.support.sample import ADD, BOT, BRANCH, CALC, DOUBLE, HALF, Case, patch, proof


def verify_with(command):
    Repository.objects.update(verify=command)


def test_the_batch_is_verified_once_proofs_first(babysit, pull, approver):
    babysit.settle(pull, ADD, HALF)
    verify_with("python3 -c 'import calc'")
    assert "Every proof, and then: python3 -c 'import calc'" in approver.scope(pull).text
    approver.approve(pull)
    babysit.sync()
    runs = Run.objects.filter(label="verify").order_by("pk")
    commands = [ADD.proof["command"], HALF.proof["command"], "python3 -c 'import calc'"]
    assert [(run.command, run.commit) for run in runs] == [(command, pull.head) for command in commands]


def test_with_no_commands_the_table_says_that_proofs_alone_verify(babysit, pull, approver):
    babysit.settle(pull, ADD)
    assert "only proofs are run" in approver.scope(pull).text
    approver.approve(pull)
    babysit.sync()
    assert "Not covered: the repository has no verification commands" in approver.scope(pull).text


@pytest.mark.parametrize(("command", "told"), [("exit 1", "fails without the fixes too"), ("absent", "could not run")])
def test_a_verification_that_says_nothing_holds_the_push(babysit, hub, pull, approver, command, told):
    babysit.settle(pull, ADD)
    verify_with(command)
    approver.approve(pull)
    babysit.sync()
    assert (hub.writes, told in babysit.reasons(pull)["push_held"]) == ([], True)
    approver.scope(pull).press("Push anyway")
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]


def test_a_fix_that_fails_verification_is_left_out_and_the_rest_go_on(babysit, pull, approver):
    add, half = babysit.settle(pull, ADD, HALF)
    verify_with("python3 -c 'import calc; assert calc.add(3, 1) == 2, \"callers rely on it\"'")
    approver.approve(pull)
    babysit.sync()
    assert [message for _, message in pull.commits()[1:]] == [HALF.message]
    assert (len(add.comments), len(half.comments)) == (1, 2)
    assert "callers rely on it" in babysit.next("fix")["brief"]


def test_a_fix_that_breaks_another_findings_proof_is_left_out(babysit, hub, pull, approver):
    careless = Case(
        ADD.comment, 2, ADD.proof, "Careless", patch(CALC, CALC.replace("a - b", "a + b").replace("n * 2", "4"))
    )
    babysit.settle(pull, careless, DOUBLE)
    approver.approve(pull)
    babysit.sync()
    assert "push" not in [write.kind for write in hub.writes]
    assert "does not pass" in babysit.next("fix")["brief"]


def test_fixes_that_overlap_are_drafted_again_in_order(babysit, pull, approver):
    text = Case(
        "Numeric strings crash.",
        3,
        proof("type(add(2.0, 0.0))", "int"),
        "Cast",
        patch("return total", "return int(total)"),
    )
    babysit.settle(pull, ADD, text)
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed", "reproduced"]
    again = patch("return total", "return int(total)", text=pull.file("calc.py"))
    babysit.submit(babysit.next("fix"), {"message": "Cast", "patch": again})
    ticked = [label for label, ticked in approver.scope(pull).ticks if ticked]
    assert ticked == ["Push a commit", f"Reply to {BOT[:-5]} and resolve"]
    approver.approve(pull)
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.state(pull)) == (["fixed", "fixed"], "ready")


def test_a_refused_push_is_cited_by_no_reply(babysit, hub, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.approve(pull)
    hub.fail("git-receive-pack", status=403, times=None)
    babysit.sync()
    assert (hub.writes, thread.resolved, babysit.outcomes(pull)) == ([], False, ["reproduced"])
    assert "GitHub refused the push" in babysit.reasons(pull)["write_held"]
    assert "Download the patch" in approver.scope(pull).text


def test_the_push_goes_to_the_fork(babysit, repo, approver):
    pull = repo.open_pull("From afar", BRANCH, fork=True)
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    assert pull.source.git("log", "-n1", "--format=%s", pull.branch).strip() == ADD.message
    assert pull.branch not in repo.git("branch")


def test_without_the_right_to_push_the_patch_is_offered(babysit, hub, repo, approver, tmp_path):
    pull = repo.open_pull("From afar", BRANCH, fork=True)
    pull.maintainer_can_modify = False
    babysit.settle(pull, ADD)
    page = approver.approve(pull, everything=True)
    babysit.sync()
    assert hub.writes == []
    (tmp_path / "calc.py").write_text(CALC)
    download = approver.client.get(page.soup.find("a", string="Download the patch")["href"])
    subprocess.run(["git", "apply"], input=download.content, cwd=tmp_path, check=True)
    assert "a + b" in (tmp_path / "calc.py").read_text()


def test_nothing_from_the_repository_or_the_users_git_runs_on_the_host(babysit, pull, approver, tmp_path, monkeypatch):
    trace = tmp_path / "ran"
    (tmp_path / "hooks").mkdir()
    (tmp_path / "hooks/pre-push").write_text(f"#!/bin/sh\ntouch {trace}\n")
    (tmp_path / "hooks/pre-push").chmod(0o755)
    config = f'[core]\nhooksPath = {tmp_path}/hooks\n[filter "x"]\nsmudge = touch {trace}\nclean = touch {trace}\n'
    (tmp_path / ".gitconfig").write_text(config)
    monkeypatch.setenv("HOME", str(tmp_path))
    pull.push({".gitattributes": "* filter=x\ncalc.py export-ignore\n", ".gitconfig": config})
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    assert (babysit.outcomes(pull), trace.exists()) == (["fixed"], False)


@pytest.mark.parametrize("back_to_the_same_commit", [False, True])
def test_a_force_push_that_drops_a_fix_reopens_its_finding(babysit, pull, approver, back_to_the_same_commit):
    (thread,), before = babysit.settle(pull, ADD), pull.head
    approver.approve(pull)
    babysit.sync()
    if back_to_the_same_commit:
        pull.repository.git("update-ref", f"refs/heads/{pull.branch}", before)
        pull.follow_branch(before)
    else:
        pull.push({"README.md": "Rebased.\n"}, onto=before)
    babysit.sync()
    assert (thread.resolved, babysit.outcomes(pull), babysit.state(pull)) == (True, ["reproduced"], "blocked")
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]
    assert pull.head in thread.comments[2].body


def test_a_fix_survives_a_squash(babysit, pull, repo, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    pull.push({"calc.py": pull.file("calc.py")}, "Squashed", onto=repo.head)
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.state(pull)) == (["fixed"], "ready")
