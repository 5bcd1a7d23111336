"""Unknown bots, the author's replies, and comments that an earlier release took in."""

import pytest

from babysit.bots import bodies, known
from babysit.bots.values import Content
from babysit.findings import intake
from babysit.findings.models import Claim, Comment
from babysit.pulls.models import Site
from tests.support.sample import ADD, HALF, PERSON

LINTER = "sample-linter[bot]"


def test_an_unknown_bot_is_named_and_an_admin_listens_with_one_button(babysit, pull, approver, admin):
    Site.change(known_bots="another")
    pull.review(LINTER, "", association="NONE")
    for case in (ADD, HALF):
        case.raise_on(pull, LINTER)
    babysit.watch(pull)
    assert "sample-linter has 2 comments held" in approver.pull(pull).text
    assert "Listen to" not in approver.pull(pull).text
    assert "its failed checks stop blocking" in admin.pull(pull).text
    page = admin.pull(pull).press("Listen to sample-linter")
    assert "comments held" not in page.text
    assert (len(babysit.outcomes(pull)), Site.load().known_bots) == (2, "another sample-linter")


@pytest.mark.parametrize("resolver", ["Babysit", "a person"])
def test_the_authors_reply_is_context_while_its_thread_is_resolved(babysit, pull, approver, resolver):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD, "skip")
    if resolver == "Babysit":
        approver.approve(pull)
    else:
        thread.resolved = True
    babysit.sync()
    reply = thread.reply(pull.author, "I have left the sign as it was.")
    babysit.sync()
    status = babysit.status(pull)
    assert {"url": reply.url, "reason": intake.CONTEXT} in status["ignored"]
    assert status["readiness"]["state"] == "ready"
    thread.resolved = False
    babysit.sync()
    assert Claim.objects.live().get(comment__url=reply.url).whole


def test_whoever_reads_a_later_reply_sees_the_authors(babysit, pull):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    thread.resolved = True
    babysit.sync()
    thread.reply(pull.author, "I have left the sign as it was.")
    thread.reply(PERSON, "Please do not.")
    babysit.sync()
    assert "I have left the sign as it was." in babysit.next("group")["brief"]


def test_an_upgrade_reads_no_comment_again_until_it_changes(babysit, pull, monkeypatch):
    Site.change(known_bots="deepsource-io")
    thanks = pull.comment(PERSON, "Thanks!")
    pull.comment("deepsource-io[bot]", "All is well.")
    with monkeypatch.context() as earlier:
        earlier.setattr(known, "BOTS", ())
        earlier.setattr(bodies, "read", lambda *_: Content(ignored="Only thanks."))
        babysit.watch(pull)
    babysit.sync()
    assert set(Comment.objects.values_list("ignored", flat=True)) == {"Only thanks."}
    thanks.edit("Thanks! It still leaks.")
    babysit.sync()
    assert Claim.objects.get().whole
