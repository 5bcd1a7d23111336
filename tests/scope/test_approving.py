"""The authorization page, and what an approval does and does not cover."""

import pytest

from babysit.scope.models import Approval
from tests.support.sample import ADD, CALC, DOUBLE, HALF, PERSON, patch


def test_the_button_says_what_will_happen(babysit, pull, approver):
    babysit.settle(pull, ADD, HALF, DOUBLE)
    button = approver.scope(pull).soup.select_one("#scope button")
    assert button.text == "Approve: Push 2 commits, post 3 replies"


def test_any_subset_can_be_approved_with_edits(babysit, pull, approver):
    add, half = babysit.settle(pull, ADD, HALF)
    page = (
        approver.scope(pull).tick("Push a commit", on=False, nth=1).edit(ADD.message, "Add, at last\n\nIt subtracted.")
    )
    assert "which you left unticked were not approved" in page.press("Approve").text
    babysit.sync()
    assert [message for _, message in pull.commits()[1:]] == ["Add, at last\n\nIt subtracted."]
    assert (len(add.comments), len(half.comments)) == (2, 1)
    assert babysit.outcomes(pull) == ["fixed", "reproduced"]
    *rest, again = approver.scope(pull).ticks
    assert ([ticked for _, ticked in rest], again) == ([False, True], ("Ask Codex to review again", False))


def test_an_emptied_message_is_refused_and_the_other_edits_are_kept(babysit, pull, approver):
    babysit.settle(pull, ADD)
    page = approver.scope(pull).edit(ADD.message, " ").edit("Fixed in", "Done in {commit}.").press("Approve")
    assert "This is empty" in page.text
    assert "Done in {commit}." in page.text
    assert not Approval.objects.exists()


def test_a_stale_form_is_refused_shows_what_changed_and_keeps_the_edits(babysit, pull, approver):
    babysit.settle(pull, ADD)
    stale = approver.scope(pull).edit("Fixed in", "My own words, {commit}.")
    approver.scope(pull).note("Put b first.").press("Send back")
    job = babysit.next("fix")
    assert "Put b first." in job["brief"]
    babysit.submit(job, {"message": "Add the other way", "patch": patch("a - b", "b + a")})
    refused = stale.press("Approve")
    assert (refused.status, Approval.objects.count()) == (409, 0)
    assert "Changed since you opened the page" in refused.text
    assert [area.text.strip() for area in refused.soup.select("#scope textarea[name^=text-]")] == [
        "Add the other way",
        "My own words, {commit}.",
    ]
    refused.tick("").press("Approve")
    babysit.sync()
    assert pull.threads[0].comments[1].body.startswith(f"My own words, {pull.head}.")


def test_a_stale_form_gives_back_a_text_whose_row_has_gone(babysit, pull, approver):
    (thread,) = babysit.settle(pull, DOUBLE)
    stale = approver.scope(pull).edit("Not reproduced", "Careful words.")
    thread.resolved = True
    babysit.sync()
    assert "Careful words." in stale.press("Approve").text


@pytest.mark.both_databases
def test_a_grant_is_reused_when_the_same_patch_is_proven_again(babysit, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    moved = pull.push({"calc.py": CALC + "# More.\n"})
    babysit.sync()
    assert [sha for sha, _ in pull.commits()[1:-1]] == [moved]
    assert (babysit.outcomes(pull), Approval.objects.count()) == (["fixed"], 2)


@pytest.mark.parametrize(("change", "outcome"), [("a + b", "already_fixed"), ("a - b + 0", "reproduced")])
def test_nothing_is_pushed_or_said_on_old_evidence(babysit, hub, pull, approver, change, outcome):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    pull.push({"calc.py": CALC.replace("a - b", change)})
    babysit.sync()
    assert (hub.writes, babysit.outcomes(pull)) == ([], [outcome])


def test_an_approval_can_be_withdrawn_until_it_is_sent(babysit, hub, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull).press("Withdraw")
    babysit.sync()
    assert hub.writes == []


def test_an_approval_can_be_withdrawn_while_it_is_checked_on_a_new_head(babysit, hub, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    pull.push({"README.md": "Sums.\n"})
    babysit.read(pull)

    page = approver.scope(pull)
    assert page.text.count("waits for a new check") == 2
    page.press("Withdraw")
    babysit.sync()
    assert hub.writes == []
    assert [row for row, _ in approver.scope(pull).ticks] == ["Push a commit"]


def test_an_approval_of_a_fix_that_is_drafted_again_is_not_on_its_way(babysit, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    pull.push({"calc.py": CALC.replace("a - b", "a * b")})
    babysit.sync()
    assert babysit.next("fix")["job"]
    assert "on its way" not in approver.scope(pull).text


def test_a_blocked_finding_holds_up_no_other(babysit, pull, approver):
    HALF.raise_on(pull)
    babysit.settle(pull, ADD)
    babysit.prove(babysit.finding(pull, "Halving"), {"unable": "No way to run it."})
    approver.approve(pull)
    babysit.sync()
    assert (babysit.outcomes(pull), list(babysit.reasons(pull))) == (["unable", "fixed"], ["decision_needed"])
    assert len(pull.threads[0].comments) == 1


@pytest.fixture
def unable(babysit, pull):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, "add"), {"unable": "No way to run it."})
    return thread


@pytest.mark.parametrize(("button", "outcome"), [("Dismiss", "dismissed"), ("Defer", "deferred")])
def test_dismissing_or_deferring_tells_the_reviewer_why(babysit, pull, approver, unable, button, outcome):
    approver.scope(pull).note("It goes next week.").press(button).press("Approve")
    babysit.sync()
    assert "It goes next week." in unable.comments[1].body
    assert (babysit.outcomes(pull), babysit.state(pull)) == ([outcome], "ready")


def test_dismissing_needs_a_reason(babysit, pull, approver, unable):
    assert "Give a reason" in approver.scope(pull).press("Dismiss").text
    assert babysit.outcomes(pull) == ["unable"]


def test_fixing_anyway_is_marked_unproven(babysit, pull, approver, unable):
    approver.scope(pull).press("Fix anyway")
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})
    assert approver.scope(pull).ticks[0] == ("Push a commit Unproven", False)
    approver.approve(pull, everything=True)
    babysit.sync()
    assert "No reproduction was run." in unable.comments[1].body
    assert babysit.outcomes(pull) == ["fixed"]


def test_warnings_about_auto_merge_and_voided_approvals(babysit, pull, repo, approver):
    pull.auto_merge = repo.dismisses_stale_approvals = repo.last_push_needs_approval = True
    pull.review(PERSON, state="APPROVED")
    babysit.settle(pull, ADD)
    text = approver.scope(pull).text
    assert "Auto-merge is armed" in text
    assert f"A push will void the approval by {PERSON}" in text
    assert "Someone other than sample-maintainer" in text


@pytest.mark.parametrize("whole_site", [False, True])
def test_nothing_is_written_while_paused(babysit, hub, pull, approver, whole_site):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    page = (approver.open("/") if whole_site else approver.pull(pull)).press("Pause")
    babysit.sync()
    assert (hub.writes, "paused" in babysit.reasons(pull)) == ([], True)
    page.press("Resume")
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]
