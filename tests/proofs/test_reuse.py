"""What a push costs: a proof runs once, and its other runs are reused while what they rest on is unchanged."""

import pytest

from babysit.environments.models import Run
from babysit.proofs.models import Verdict
from babysit.pulls.models import Repository
from tests.support.sample import ADD, BOT, CALC, DOUBLE, diff, proof

README = {"README.md": "Later.\n"}
FIXED = CALC.replace("a - b", "a + b")
# `price` is only as right as `RATE`, which another file holds.
PRICE = "from rates import RATE\n\n\ndef price(n):\n    return n * RATE\n"


@pytest.fixture
def cost(babysit):
    """The labels of the runs that a sync makes."""

    def of_a_sync():
        last = Run.objects.latest("pk").pk
        babysit.sync()
        return list(Run.objects.filter(pk__gt=last).order_by("pk").values_list("label", flat=True))

    return of_a_sync


def summaries(babysit, pull):
    return [finding["summary"] for finding in babysit.status(pull)["findings"]]


def test_a_push_elsewhere_costs_one_run_a_proof_and_a_reworded_commit_none(babysit, pull, approver, cost):
    babysit.settle(pull, ADD, DOUBLE)
    first = pull.head
    offered = approver.scope(pull).ticks
    second = pull.push(README)
    assert cost() == ["head", "head"]
    assert summaries(babysit, pull)[0].startswith(
        f"The proof still fails on the head. Its full check was on {first[:7]}, where the proof failed twice."
    )
    page = approver.finding(babysit.finding(pull, ADD.comment)).text
    assert f"Head {second[:7]}" in page
    assert f"Control {first[:7]}" in page
    assert f"Its runs are from {first[:7]}. It still applies" in page

    pull.push(README, "In other words", onto=first)
    assert pull.head != second
    assert cost() == []
    assert f"The head has the same files as {second[:7]}" in summaries(babysit, pull)[1]

    pull.push({"calc.py": CALC.replace("return n // 2", "whole = n >> 1\n    return whole")})
    assert cost() == ["head", "head"]
    assert (babysit.outcomes(pull), approver.scope(pull).ticks) == (["reproduced", "not_reproduced"], offered)


def test_a_change_to_the_function_has_all_but_the_base_run_again(babysit, pull, cost):
    babysit.settle(pull, ADD)
    pull.push({"calc.py": CALC.replace("return total", "return +total")})
    assert cost() == ["head", "head", "control", "error"]
    assert [run.label for run in Verdict.objects.latest("pk").runs.all()].count("base") == 1


def test_a_new_merge_base_has_its_own_run(babysit, repo, pull, cost):
    babysit.settle(pull, ADD)
    repo.commit({"other.txt": "More.\n"}, "Merge another")
    pull.update_branch()
    assert cost() == ["head", "base"]
    on_base = Verdict.objects.latest("pk").runs.get(label="base")
    assert on_base.commit == repo.head


def test_a_push_to_another_file_can_fix_and_break_the_code(babysit, repo, cost):
    pull = repo.open_pull("Prices", {"calc.py": PRICE, "rates.py": "RATE = 3\n"})
    pull.thread(BOT, "calc.py", 5, "`price` triples, where it should double.")
    babysit.watch(pull)
    assert babysit.prove(babysit.finding(pull, "triples"), proof("price(2)", 4))["outcome"] == "reproduced"

    mending = pull.push({"rates.py": "RATE = 2\n"})
    assert cost()[:3] == ["head", "head", "control"]
    assert babysit.outcomes(pull) == ["already_fixed"]

    reworded = pull.push({"rates.py": "RATE = 2\n"}, "In other words", onto=f"{mending}^")
    assert cost() == []
    assert f"Commit {reworded[:7]} fixed it" in summaries(babysit, pull)[0]

    pull.push({"rates.py": "RATE = 4\n"})
    assert cost() == ["head", "head", "control", "error"]
    assert babysit.outcomes(pull) == ["reproduced"]


def test_the_full_check_comes_before_the_push(babysit, pull, approver, cost):
    babysit.settle(pull, ADD)
    head = pull.push(README)
    babysit.sync()
    approver.approve(pull)
    assert cost()[:6] == ["head", "control", "error", "fixed", "fixed", "verify"]
    full = Verdict.objects.filter(head=head, origin=None).get()
    assert list(full.runs.filter(label="head").values_list("commit", flat=True)) == [head, head]
    assert pull.file("calc.py") == FIXED


def test_nothing_is_pushed_for_a_proof_that_no_longer_reaches_the_function(babysit, repo, approver):
    pull = repo.open_pull("Sums", {"calc.py": CALC, "api.py": "from calc import add\n"})
    ADD.raise_on(pull)
    babysit.watch(pull)
    through_the_api = {"proof.py": ADD.proof["files"]["proof.py"].replace("from calc", "from api")}
    babysit.prove(babysit.finding(pull, ADD.comment), ADD.proof | {"files": through_the_api})
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})
    head = pull.push({"api.py": "def add(a, b):\n    return 0\n"})
    babysit.sync()
    approver.approve(pull)
    babysit.sync()
    assert (pull.head, babysit.outcomes(pull)) == (head, ["unable"])
    assert "never tripped" in summaries(babysit, pull)[0]


def test_a_draft_that_no_longer_applies_is_not_carried_over(babysit, repo):
    pull = repo.open_pull("Sums", {"calc.py": CALC, "notes.txt": "old\n"})
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, ADD.comment), ADD.proof)
    babysit.submit(babysit.next("fix"), {"message": "Add", "patch": ADD.patch + diff("notes.txt", "old\n", "new\n")})
    pull.push({"notes.txt": "other\n"})
    babysit.sync()
    assert "does not apply" in babysit.next("fix")["brief"]


def test_a_return_to_files_that_passed_is_a_fix_of_the_bug_in_between(babysit, repo):
    pull = repo.open_pull("Prices", {"calc.py": PRICE, "rates.py": "RATE = 2\n"})
    pull.thread(BOT, "calc.py", 5, "`price` triples, where it should double.")
    babysit.watch(pull)
    assert babysit.prove(babysit.finding(pull, "triples"), proof("price(2)", 4))["outcome"] == "not_reproduced"
    for rate, outcome in ((3, "reproduced"), (2, "already_fixed")):
        pull.push({"rates.py": f"RATE = {rate}\n"})
        babysit.sync()
        assert babysit.outcomes(pull) == [outcome]


def test_another_environment_has_every_run_made_again(babysit, repo, pull, cost):
    babysit.settle(pull, ADD)
    first = pull.head
    pull.push(README)
    babysit.sync()
    Repository.objects.update(env="SAMPLE=1")
    pull.push({}, "Back", onto=first)
    assert cost() == ["head", "head", "control", "error", "base", "fixed", "fixed"]
