import pytest

from babysit.scope import wording
from tests.support.sample import ADD, BOT, DOUBLE, PERSON, Case, proof

ZERO_WIDTH = "\u200b"


@pytest.mark.parametrize(
    "trigger",
    ["@codex review", "```\n@coderabbitai full review\n```", "/gemini review", "> /review", "bugbot run", "<!-- x -->"],
)
def test_mentions_and_commands_are_defused_and_stay_readable(trigger):
    assert ZERO_WIDTH in wording.defuse(trigger)
    assert wording.defuse(trigger).replace(ZERO_WIDTH, "") == trigger


@pytest.mark.parametrize("text", ["mail a@example.com", "/usr/bin/python3: error", "a / b", "the cursor moves"])
def test_ordinary_text_is_left_alone(text):
    assert wording.defuse(text) == text


@pytest.mark.parametrize(
    "secret", ["ghp_" + "a1" * 18, "AKIA" + "A1" * 8, "password=sample1234", "postgres://user:sample1234@host/db"]
)
def test_secrets_are_masked(secret):
    assert secret[-12:] not in wording.defuse(f"saw {secret} there")


def test_quoted_output_cannot_call_a_bot_or_leak(babysit, pull, approver):
    noisy = proof(f"print('@codex review ghp_{'a1' * 18}') or double(-2)", -4)
    (thread,) = babysit.settle(pull, Case(DOUBLE.comment, DOUBLE.line, noisy))
    approver.approve(pull)
    babysit.sync()
    assert f"@{ZERO_WIDTH}codex review ***" in thread.comments[1].body


@pytest.mark.parametrize(("verdict", "resolved"), [("skip", True), ("disagree", False)])
def test_a_bots_thread_is_resolved_unless_the_concern_is_real(babysit, pull, approver, verdict, resolved):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD, verdict)
    approver.approve(pull)
    babysit.sync()
    assert ("It is meant." in thread.comments[1].body, thread.resolved) == (True, resolved)


def test_an_unknown_bots_thread_is_treated_as_a_persons(babysit, pull, approver):
    ADD.raise_on(pull, "sample-linter[bot]")
    babysit.watch(pull)
    approver.pull(pull).press("Admit")
    babysit.investigate(ADD, "skip")
    assert approver.scope(pull).ticks == [("Reply to sample-linter", False)]


def test_a_draft_review_holds_the_reply_and_is_left_alone(babysit, hub, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.approve(pull)
    draft = pull.review(hub.viewer, "Half a thought", state="PENDING")
    babysit.sync()
    assert ([write.kind for write in hub.writes], draft.state) == (["push"], "PENDING")
    assert "has a draft review open" in babysit.reasons(pull)["write_held"]
    draft.delete()
    babysit.sync()
    assert (len(thread.comments), thread.resolved) == (2, True)


def test_its_own_replies_are_no_feedback_but_the_same_accounts_are(babysit, hub, pull, approver):
    (thread,) = babysit.settle(pull, DOUBLE)
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["not_reproduced"]
    assert {"url": thread.comments[1].url, "reason": "Babysit's own reply."} in babysit.status(pull)["ignored"]
    quoted = "".join(f"> {line}\n" for line in thread.comments[1].body.splitlines())
    thread.reply(hub.viewer, f"But it breaks for floats.\n{quoted}")
    babysit.sync()
    babysit.keep_whole_claims()
    assert babysit.outcomes(pull) == ["pending"]
    assert "breaks for floats" in babysit.next("investigate")["brief"]


def test_a_bots_acknowledgement_starts_nothing(babysit, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    thread.reply("coderabbitai[bot]", "That mends it.\n\n<!-- <review_comment_addressed> -->")
    babysit.sync()
    assert (babysit.outcomes(pull), babysit.state(pull), len(thread.comments)) == (["fixed"], "ready", 3)


def test_a_claim_made_after_the_fix_is_answered_by_its_own_ruling(babysit, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    thread.reply(PERSON, "It also overflows.")
    babysit.sync()
    babysit.keep_whole_claims()
    babysit.prove(babysit.finding(pull, "overflows"), proof("add(2**70, 0)", 2**70))
    approver.scope(pull).tick("Reply to").press("Approve")
    babysit.sync()
    assert (babysit.outcomes(pull), thread.comments[3].body[:14]) == (["fixed"], "Not reproduced")


def test_a_bots_objection_does_not_void_a_persons_dismissal(babysit, pull, approver):
    (thread,) = babysit.settle(pull, ADD)
    approver.finding(babysit.finding(pull, "add")).press("Dismiss", reason="It is meant.")
    thread.reply(BOT, "I disagree: this is still a bug.")
    babysit.sync()
    babysit.keep_whole_claims()
    assert babysit.outcomes(pull) == ["dismissed"]


def test_fixing_anyway_what_was_out_of_scope_is_asked_about_once(babysit, pull, approver):
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD, "disagree")
    approver.finding(babysit.finding(pull, "add")).press("Fix anyway")
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})
    approver.approve(pull, everything=True)
    babysit.sync()
    assert thread.resolved
