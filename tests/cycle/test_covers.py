"""Evidence stays with the claims that it covers, whatever is split, merged, withdrawn or reverted."""

import pytest

from babysit.errors import Problem
from tests.support.sample import ADD, CALC, HALF, patch

RENAME = patch("total = a - b\n    return total", "result = a - b\n    return result")


def outcomes(babysit, pull):
    """By the first word of each claim."""
    findings = babysit.status(pull)["findings"]
    return {claim["text"].split()[0]: claim["outcome"] for finding in findings for claim in finding["claims"]}


def claim_id(babysit, pull, case):
    findings = babysit.status(pull)["findings"]
    return next(claim["id"] for finding in findings for claim in finding["claims"] if claim["text"] == case.comment)


def merge(babysit, pull, approver):
    return approver.finding(babysit.finding(pull, "subtracts")).press("Merge it")


@pytest.fixture
def together(babysit, pull, approver):
    """Two unrelated claims in one finding. Returns their threads."""
    threads = ADD.raise_on(pull), HALF.raise_on(pull)
    babysit.watch(pull)
    merge(babysit, pull, approver)
    return threads


@pytest.mark.parametrize("leaving", [0, 1])
def test_after_a_split_a_fix_is_said_only_of_the_claim_that_a_person_names(babysit, pull, approver, together, leaving):
    add, half = together
    babysit.prove(babysit.finding(pull, "subtracts"), ADD.proof)
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})
    approver.scope(pull).tick("Reply to", on=False).press("Approve")
    babysit.sync()
    approver.finding(babysit.finding(pull, "subtracts")).press("Split off", nth=leaving)
    assert outcomes(babysit, pull) == {"`add`": "pending", "Halving": "pending"}

    page = approver.finding(babysit.finding(pull, "subtracts")).press("It is about this finding")
    assert ("Split and merged" in page.text, "Evidence from before the split" in page.text) == (True, False)
    babysit.investigate(HALF, "skip")
    approver.scope(pull).tick("Reply to").press("Approve")
    babysit.sync()
    assert outcomes(babysit, pull) == {"`add`": "fixed", "Halving": "skip"}
    assert add.comments[1].body.startswith(f"Fixed in {pull.head}.")
    assert half.comments[1].body.startswith("No change made.")


@pytest.mark.both_databases
def test_evidence_follows_its_claim_through_a_merge_and_a_split(babysit, pull, approver):
    half = HALF.raise_on(pull)
    (add,) = babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    approver.finding(babysit.finding(pull, "Halving")).press("Merge it")
    assert (babysit.outcomes(pull), outcomes(babysit, pull)) == (["pending"], {"`add`": "fixed", "Halving": "pending"})
    babysit.investigate(HALF, "skip")
    approver.approve(pull)
    babysit.sync()
    assert (babysit.outcomes(pull), outcomes(babysit, pull)) == (["skip"], {"`add`": "fixed", "Halving": "skip"})
    assert "That is for 1 of its 2 claims." in babysit.status(pull)["findings"][0]["summary"]
    assert (len(add.comments), half.comments[1].body[:15]) == (2, "No change made.")
    approver.finding(babysit.finding(pull, "Halving")).press("Split off", nth=1)
    assert outcomes(babysit, pull) == {"`add`": "fixed", "Halving": "pending"}


def test_claims_that_a_proof_leaves_out_get_a_finding_of_their_own(babysit, pull, together):
    finding = babysit.finding(pull, "subtracts")
    with pytest.raises(Problem, match="takes ids of this finding's claims"):
        babysit.prove(finding, ADD.proof | {"covers": [999]})
    only_add = ADD.proof | {"covers": [claim_id(babysit, pull, ADD)]}
    babysit.investigate(ADD)
    with pytest.raises(Problem, match="A person grouped these claims"):
        babysit.submit(babysit.next("prove"), only_add)
    babysit.prove(finding, only_add)
    assert outcomes(babysit, pull) == {"`add`": "reproduced", "Halving": "pending"}


def test_a_claim_that_comes_back_takes_no_ruling_that_was_reached_without_it(babysit, pull, together):
    add, _ = together
    add.resolved = True
    babysit.sync()
    babysit.investigate(HALF, "skip")
    add.resolved = False
    babysit.sync()
    assert babysit.outcomes(pull) == ["pending"]


@pytest.mark.parametrize("how", ["resolved", "deleted"])
def test_a_reproduced_bug_outlives_its_comment(babysit, hub, pull, approver, how):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, "subtracts"), ADD.proof)
    thread.comments[0].delete() if how == "deleted" else setattr(thread, "resolved", True)
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.state(pull)) == (["reproduced"], "blocked")
    job = babysit.next("fix")
    assert ADD.comment in job["brief"]
    babysit.submit(job, {"message": ADD.message, "patch": ADD.patch})
    approver.approve(pull)
    babysit.sync()
    assert ([write.kind for write in hub.writes], babysit.state(pull)) == (["push"], "ready")


def test_a_requested_change_is_fixed_only_while_it_is_on_the_branch(babysit, pull, approver):
    pull.thread("sample-reviewer", "calc.py", 2, "Please call it `result`.")
    babysit.watch(pull)
    babysit.investigate(ADD, "request")
    babysit.submit(babysit.next("fix"), {"message": "Rename", "patch": RENAME})
    approver.approve(pull, everything=True)
    babysit.sync()
    renamed = pull.file("calc.py")
    for text, outcome in [
        (renamed.replace("These gaps", "Gaps"), "fixed"),
        (CALC, "request"),
        (CALC.replace("total", "x"), "unsure"),
    ]:
        pull.push({"calc.py": text})
        babysit.sync()
        assert babysit.outcomes(pull) == [outcome]


def test_words_about_one_patch_are_not_posted_about_the_next(babysit, hub, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.scope(pull).edit("Fixed in", "I only turned the sign, in {commit}.").press("Approve")
    approver.finding(babysit.finding(pull, "subtracts")).press("Fix", hint="Use sum.")
    babysit.submit(babysit.next("fix"), {"message": "Sum them", "patch": patch("a - b", "sum([a, b])")})
    page = approver.scope(pull)
    assert ("I only turned the sign" in page.text, [ticked for _, ticked in page.ticks]) == (True, [True, False])
    page.press("Approve").press("Grant routine work")
    babysit.sync()
    assert ([write.kind for write in hub.writes], len(thread.comments)) == (["push"], 1)
