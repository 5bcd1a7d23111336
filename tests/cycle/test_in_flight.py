"""A push while a job is under way, and after an investigation."""

import pytest

from babysit.agents.models import Job
from babysit.cycle import approving, delivery, rechecks, refresh, rereading, steering
from babysit.errors import Problem
from babysit.proofs.models import Fix, FixCheck, Proof
from babysit.pulls.models import Pull
from tests.support.sample import ADD, CALC, HALF

README = {"README.md": "Later.\n"}
LOWER = {"calc.py": f"import sys\n\n\n{CALC}"}


@pytest.fixture
def fixer(babysit, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, ADD.comment), ADD.proof)
    job = babysit.next("fix")
    babysit.call(job, "edit_file", path="calc.py", old="a - b", new="a + b")
    return job


@pytest.fixture
def skipped(babysit, pull):
    thread = HALF.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(HALF, "skip")
    return thread


def test_a_fix_job_keeps_its_edits_and_is_checked_on_the_new_head(babysit, pull, fixer, approver):
    began_on = pull.head
    for files in (README, {"calc.py": f"{CALC}# More.\n"}):
        pull.push(files)
        babysit.sync()
    assert babysit.next() == {"job": None}
    assert "# More." not in babysit.call(fixer, "read_file", path="calc.py")["text"]
    babysit.submit(fixer, {"message": ADD.message})
    babysit.sync()
    assert list(FixCheck.objects.order_by("pk").values_list("head", flat=True)) == [began_on, pull.head]
    approver.approve(pull)
    babysit.sync()
    assert pull.file("calc.py") == f"{CALC}# More.\n".replace("a - b", "a + b")
    assert not Job.objects.filter(role="fix", end="withdrawn").exists()


def test_edits_that_do_not_fit_the_new_head_are_shown_to_the_next_job(babysit, pull, fixer):
    pull.push({"calc.py": CALC.replace("a - b", "a - b - 0")})
    babysit.sync()
    babysit.submit(fixer, {"message": ADD.message})
    babysit.sync()
    brief = babysit.next("fix")["brief"]
    assert "+    total = a + b" in brief
    assert "does not apply" in brief


def test_a_fix_job_ends_when_the_push_has_fixed_the_bug(babysit, pull, fixer):
    pull.push({"calc.py": CALC.replace("a - b", "b + a")})
    babysit.sync()
    with pytest.raises(Problem, match="withdrawn"):
        babysit.submit(fixer, {"message": ADD.message})


def test_a_proof_from_before_the_push_is_run_on_the_new_head(babysit, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD)
    job = babysit.next("prove")
    pull.push({"calc.py": CALC.replace("a - b", "b + a")})
    babysit.sync()
    babysit.submit(job, ADD.proof)
    assert babysit.outcomes(pull) == ["pending"]
    babysit.sync()
    assert babysit.outcomes(pull) == ["already_fixed"]


def test_an_investigation_stands_until_the_code_that_it_cites_changes(babysit, pull, skipped, approver):
    pull.push(LOWER)
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.next()) == (["skip"], {"job": None})
    approver.approve(pull)
    pull.push({"calc.py": CALC.replace("n // 2", "n // 3")})
    babysit.sync()
    assert len(skipped.comments) == 1
    assert "cites in calc.py has changed" in babysit.next("investigate")["brief"]


def test_an_investigation_whose_answer_is_posted_stands(babysit, pull, skipped, approver):
    approver.approve(pull)
    babysit.sync()
    pull.push({"calc.py": CALC.replace("n // 2", "n // 3")})
    babysit.sync()
    assert (babysit.outcomes(pull), len(skipped.comments)) == (["skip"], 2)


def test_an_investigation_from_before_the_push_is_compared_with_the_new_head(babysit, pull):
    HALF.raise_on(pull)
    babysit.watch(pull)
    job = babysit.next("investigate")
    pull.push({"calc.py": None})
    babysit.sync()
    babysit.call(job, "read_file", path="calc.py", line=HALF.line)
    citations = [{"path": "calc.py", "line": HALF.line, "code": HALF.code}]
    babysit.submit(job, {"verdict": "skip", "reason": "It is meant.", "citations": citations})
    babysit.sync()
    assert babysit.outcomes(pull) == ["pending"]
    assert "cites in calc.py has changed" in babysit.next("investigate")["brief"]


@pytest.fixture
def redrafter(babysit, pull, approver):
    """A job that drafts again what a person sent back, and has outlasted a push."""
    babysit.settle(pull, ADD)
    approving.send_back(Fix.objects.get(), approver.user, "Too wide.")
    job = babysit.next("fix")
    pull.push(README)
    babysit.sync()
    assert Job.objects.get(pk=job["job"]).end == ""
    return job


def test_new_constraints_reach_the_work_of_a_job_that_outlasted_a_push(babysit, redrafter, approver):
    steering.constrain(Pull.objects.get(), approver.user, "Keep the signature.", "")
    assert Job.objects.get(pk=redrafter["job"]).end == "withdrawn"
    assert "Keep the signature." in babysit.next("fix")["brief"]


def test_new_constraints_reopen_an_investigation_that_waits_for_its_citations(babysit, pull, skipped, approver):
    pull.push(README)
    refresh.refresh(Pull.objects.get())
    assert babysit.outcomes(pull) == ["pending"]
    assert "reopened 1 finding" in steering.constrain(Pull.objects.get(), approver.user, "Be strict.", "")


def test_babysits_own_push_excuses_only_its_own_change(babysit, pull, approver):
    babysit.settle(pull, ADD)
    thread = HALF.raise_on(pull)
    babysit.sync()
    babysit.investigate(HALF, "skip")
    approver.approve(pull)
    pull.push({"calc.py": CALC.replace("n // 2", "n // 3")})
    refresh.refresh(Pull.objects.get())
    rechecks.prove(Pull.objects.get(), Proof.objects.get().pk)
    rechecks.check_fix(Pull.objects.get(), Fix.objects.get().pk)
    for step in (delivery.verify, delivery.verify, delivery.deliver, refresh.refresh):
        step(Pull.objects.get())
    assert "a + b" in pull.file("calc.py")
    rereading.check_citations(Pull.objects.get())
    assert "cites in calc.py has changed" in babysit.next("investigate")["brief"]
    assert len(thread.comments) == 1
