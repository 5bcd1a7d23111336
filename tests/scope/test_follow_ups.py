"""Issues for what is not done in the pull request."""

from dataclasses import replace

import pytest

from babysit.scope.models import Approval, Write
from tests.support import sample
from tests.support.sample import ADD

OFFER = "Open a follow-up issue"


def defer(babysit, approver, pull, words=ADD.comment):
    approver.finding(babysit.finding(pull, words)).press("Defer", reason="After the release.")


@pytest.fixture
def thread(babysit, approver, pull):
    """Of a bug that was reproduced, and deferred."""
    (thread,) = babysit.settle(pull, ADD)
    defer(babysit, approver, pull)
    return thread


def test_it_is_offered_unticked_and_holds_nothing_up(babysit, hub, approver, pull, thread):
    assert (OFFER, False) in approver.scope(pull).ticks
    approver.scope(pull).press("Grant routine work")
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["reply", "resolve"]
    assert babysit.state(pull) == "ready"


@pytest.mark.both_databases
def test_it_has_the_claim_the_evidence_and_the_proof_and_the_reply_links_to_it(babysit, approver, pull, thread):
    approver.approve(pull, everything=True)
    babysit.sync()

    (issue,) = pull.repository.issues
    assert issue.title == babysit.status(pull)["findings"][0]["title"]
    for said in (
        "It was left for later: After the release.",
        ADD.comment,
        thread.comments[0].url,
        "fails on",
        "got = add(2, 3)",
    ):
        assert said in issue.body
    assert "without the pull request's changes" not in issue.body
    assert "altered" not in issue.body
    assert f"Left for later. After the release.\n\nFollow-up: {issue.url}\n\n<sub>" in thread.comments[1].body
    assert babysit.status(pull)["findings"][0]["follow_up"] == issue.url
    assert approver.scope(pull).ticks == []
    assert babysit.state(pull) == "ready"


def test_it_says_so_where_the_proof_had_to_be_altered(babysit, approver, pull):
    files = {"proof.py": f"# @coderabbitai review\n{ADD.proof['files']['proof.py']}"}
    babysit.settle(pull, replace(ADD, proof=ADD.proof | {"files": files}))
    defer(babysit, approver, pull)
    assert "@coderabbitai" not in approver.scope(pull).text
    assert "This copy is altered" in approver.scope(pull).text


def test_a_person_edits_it(babysit, approver, pull, thread):
    page = approver.scope(pull).tick(OFFER)
    assert "may have 256 characters" in page.edit("## The claim", "x" * 300).press("Approve").text
    approver.scope(pull).tick(OFFER).edit("xxx", "Mend the sum\n\nIn my words.").press("Approve")
    babysit.sync()
    (issue,) = pull.repository.issues
    assert (issue.title, issue.body.partition("\n")[0]) == ("Mend the sum", "In my words.")


def test_one_that_comes_after_the_reply_gets_a_line_of_its_own(babysit, approver, pull, thread):
    approver.approve(pull)
    babysit.sync()
    for _ in ("the issue", "the link"):
        approver.approve(pull, everything=True)
        babysit.sync()

    (issue,) = pull.repository.issues
    assert [comment.body.count(issue.url) for comment in thread.comments] == [0, 0, 1]
    assert approver.scope(pull).ticks == []


def test_one_whose_answer_is_lost_is_opened_once(babysit, hub, approver, pull, thread):
    approver.approve(pull, everything=True)
    hub.fail("POST /api/v3/repos/acme/widgets/issues", after=True)
    babysit.sync()
    (issue,) = pull.repository.issues
    assert issue.url in thread.comments[1].body


def test_a_database_from_before_it_was_opened_does_not_open_it_again(babysit, approver, pull, thread):
    approver.scope(pull).tick("", on=False).tick(OFFER).press("Approve")
    babysit.sync()
    Write.objects.all().delete()
    Approval.objects.update(done_at=None)
    approver.approve(pull, everything=True)
    babysit.sync()
    (issue,) = pull.repository.issues
    assert issue.url in thread.comments[1].body


def test_the_reply_waits_for_one_that_is_refused(babysit, hub, approver, pull, thread):
    approver.approve(pull, everything=True)
    hub.fail("POST /api/v3/repos/acme/widgets/issues", status=403, message="Not allowed")
    babysit.sync()
    assert hub.writes == []
    assert "Not allowed" in babysit.reasons(pull)["write_held"]

    approver.scope(pull).press("Try again")
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["issue", "reply", "resolve"]


def test_undoing_the_decision_ends_the_approval(babysit, approver, pull, thread):
    approver.scope(pull).tick("", on=False).tick(OFFER).press("Approve")
    approver.finding(babysit.finding(pull, ADD.comment)).press("Undo")
    babysit.sync()
    assert pull.repository.issues == []


def test_it_cannot_be_ticked_where_issues_are_off(babysit, approver, pull):
    pull.repository.has_issues = False
    babysit.settle(pull, ADD)
    defer(babysit, approver, pull)
    assert "has its issues turned off" in approver.scope(pull).text
    approver.approve(pull, everything=True)
    assert not Approval.objects.filter(kind="issue").exists()


def test_what_an_agent_holds_to_be_out_of_scope_is_not_worded_as_proven(babysit, approver, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD, "disagree", reason="It needs a new API. Ask @sample-lead.")
    approver.approve(pull, everything=True)
    babysit.sync()
    (issue,) = pull.repository.issues
    assert "wrote: It needs a new API. Ask @\u200bsample-lead." in issue.body
    assert "No reproduction has shown" in issue.body


def test_a_bug_that_the_base_had_can_get_an_issue_beside_its_fix(babysit, hub, approver):
    pull = hub.repository("acme/old", sample.BRANCH).open_pull("Note it", {"calc.py": f"{sample.CALC}# A note.\n"})
    (thread,) = babysit.settle(pull, ADD)
    approver.approve(pull, everything=True)
    babysit.sync()

    assert [write.kind for write in hub.writes] == ["push", "issue", "reply", "resolve"]
    (issue,) = pull.repository.issues
    assert "It also fails without the pull request's changes." in issue.body
    assert issue.url in thread.comments[1].body


@pytest.mark.parametrize(
    ("comment", "is_private", "warns"),
    [
        ("SQL injection through `a`.", False, True),
        ("SQL injection through `a`.", True, False),
        (ADD.comment, False, False),
    ],
)
def test_a_security_finding_is_not_made_public_unawares(babysit, approver, pull, comment, is_private, warns):
    pull.repository.is_private = is_private
    pull.thread(sample.BOT, "calc.py", 2, comment)
    babysit.watch(pull)
    defer(babysit, approver, pull, comment)
    assert ("looks like a security finding" in approver.scope(pull).text) == warns


def test_a_later_pull_request_is_shown_the_earlier_decision(babysit, approver, pull, thread):
    approver.approve(pull, everything=True)
    babysit.sync()
    later = pull.repository.open_pull("Add more arithmetic", sample.BRANCH)
    later.thread(sample.OTHER_BOT, "calc.py", 2, "`add` subtracts the operands instead of adding them.")
    sample.HALF.raise_on(later)
    babysit.watch(later)

    told = "On #1, sample-approver deferred it. After the release."
    page = approver.finding(babysit.finding(later, "subtracts"))
    assert told in page.text.replace(" ,", ",")
    assert page.soup.find("a", href=pull.repository.issues[0].url)
    assert "was made before" not in approver.finding(babysit.finding(later, "Halving")).text
    assert babysit.outcomes(later) == ["pending", "pending"]
    briefs = [babysit.json("agent", "next", later.url, "--role", "investigate")["brief"] for _ in range(2)]
    assert [told in brief for brief in briefs] == [True, False]


def test_a_repeat_neither_voids_its_approval_nor_gets_another(babysit, approver, pull, thread):
    approver.approve(pull, everything=True)
    ADD.raise_on(pull)
    babysit.sync()
    again = ADD.raise_on(pull)
    babysit.sync()
    approver.approve(pull, everything=True)
    babysit.sync()
    (issue,) = pull.repository.issues
    assert issue.url in again.comments[1].body


def test_it_outlasts_a_push_whose_fix_amends_the_proof(babysit, hub, approver):
    pull = hub.repository("acme/old", sample.BRANCH).open_pull("Note it", {"calc.py": f"{sample.CALC}# A note.\n"})
    babysit.settle(pull, replace(ADD, patch=""))
    result = {"message": ADD.message, "patch": ADD.patch, "proof": sample.proof("add(4, 3)", 7)}
    babysit.submit(babysit.next("fix"), result)
    approver.approve(pull, everything=True)
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push", "issue", "reply", "resolve"]


def test_a_late_link_leaves_a_reopened_thread_open(babysit, approver, pull, thread):
    approver.scope(pull).press("Grant routine work")
    babysit.sync()
    thread.resolved = False
    approver.scope(pull).tick(OFFER).press("Approve")
    babysit.sync()
    assert (len(thread.comments), thread.resolved) == (3, False)
