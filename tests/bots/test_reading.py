import time
import tomllib
from pathlib import Path

import pytest

from babysit import demo
from babysit.bots import bodies, commands, known, layout, markup, notices
from babysit.bots.values import Stated

BOTS = {bot.name: bot for bot in known.BOTS}
RABBIT = BOTS["CodeRabbit"]
PLACES = ["thread", "reply", "review", "conversation"]


@pytest.mark.parametrize(
    ("body", "is_claim", "asked"),
    [
        ("@codex review", False, ["Codex"]),
        ("@Codex review (round 3). ", False, ["Codex"]),
        ("@coderabbitai full review of `1234abc`, please\n<!-- by a script -->", False, ["CodeRabbit"]),
        ("/gemini review\nbugbot run verbose=true", False, ["Gemini", "Cursor Bugbot"]),
        ("@cubic-dev-ai review the newest commit", False, ["Cubic"]),
        ("@coderabbitai pause", False, []),
        ("@codex review. The cart also leaks.", True, ["Codex"]),
        ("@codex review\nthe cart also leaks", True, ["Codex"]),
        ("@codex review, though `total` is still short", True, ["Codex"]),
        ("@codex review。空のリストで落ちます。", True, ["Codex"]),
        ("/review returns 500 for an empty cart", True, ["Qodo"]),
        ("cursor review missed that the cart leaks", True, ["Cursor Bugbot"]),
        ("Rebased\n\n@codex review", True, ["Codex"]),
        ("@codex fix the leak", True, []),
        ("Ask with @codex review", True, []),
        ("> Done. @codex review\n\n```\n@codex review\n```", True, []),
    ],
)
def test_a_command_is_no_claim_and_what_comes_with_it_is_kept_whole(body, is_claim, asked):
    assert bodies.read(body, None, "conversation").claims == (Stated(text=body, whole=True),) * is_claim
    assert [bot.name for bot in commands.asked_to_review(body)] == asked


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("body", ["LGTM", "Thanks, @ann!", "Done?", "🎉", "👎", "遅い"])
def test_the_engine_does_not_judge_what_a_few_words_mean(body, place):
    assert bodies.read(body, None, place).claims == (Stated(text=body, whole=True),)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("body", ["Looks good, but add a test", "Use <b> & `a<b`"])
def test_a_persons_words_are_one_claim_as_written(body, place):
    assert bodies.read(body, None, place).claims == (Stated(text=body, whole=place != "thread"),)


@pytest.mark.parametrize("body", ["Review skipped.", "Reviewing…", "No issues found."])
def test_a_declared_bots_comment_is_kept_whole(body):
    declared = known.Bot("sample-linter", ("sample-linter",))
    assert bodies.read(body, declared, "conversation").claims == (Stated(text=body, whole=True),)


def test_a_persons_suggestion_is_moved():
    (claim,) = bodies.read("Off by one.\r\n```suggestion\r\n    n + 1\r\n```", None, "reply").claims
    assert (claim.text, claim.suggestion) == ("Off by one.", "    n + 1")


@pytest.mark.parametrize("bot", known.BOTS, ids=lambda bot: bot.name)
def test_a_bots_plain_thread_is_one_ordinary_claim(bot):
    body = "List<String> & a < b go wrong.\n\n```html\n<details><!-- x -->\n\n\n**y**\n```"
    assert bodies.read(body, bot, "thread").claims == (Stated(text=body),)


ADVERT = (
    "<!-- This is an auto-generated comment: tweet message by coderabbit.ai -->\nTell a friend.\n"
    "<!-- end of auto-generated comment: tweet message by coderabbit.ai -->"
)
ACTIONS = "<details>\n<summary>✅ Actions performed</summary>\n\nDone.\n</details>"


@pytest.mark.parametrize(
    ("name", "place", "body"),
    [
        ("CodeRabbit", "reply", "Stimmt.\n\n<!-- <review_comment_addressed> -->"),
        ("CodeRabbit", "reply", "My mistake.\n\n<!-- <review_comment_withdrawn> -->"),
        ("CodeRabbit", "conversation", f"`@ann`: On it.\n\n{ACTIONS}"),
        ("Devin", "reply", "✅ **Resolved**: the loop now reaches the end."),
        ("Cubic", "reply", "✅ Addressed in [`1234abc`](https://example.invalid/c)"),
    ],
)
def test_a_bot_acknowledges_by_its_marker(name, place, body):
    assert bodies.read(body, BOTS[name], place).ignored == layout.ACKNOWLEDGEMENT


@pytest.mark.parametrize("place", ["reply", "conversation"])
@pytest.mark.parametrize(
    "body",
    [
        "Thanks! That fixes the leak.",
        "Danke! Die Sperre bleibt aber bestehen.",
        "✅ Fixed for lists.\n\nSets are as before.",
        "I left out `<!-- <review_comment_addressed> -->`, since it leaks.",
    ],
)
def test_a_bots_answer_with_no_marker_is_kept_whole(body, place):
    (claim,) = bodies.read(f"{body}\n\n{ADVERT}", RABBIT, place).claims
    assert claim.whole
    assert claim.text.endswith(body.rpartition("\n")[2])


@pytest.mark.parametrize(
    "more", ["。ただし空のリストは未対応です", f"](https://example.invalid/{'a' * 400}). Sets leak."]
)
def test_more_than_the_commit_that_addressed_it_is_kept_whole(more):
    (claim,) = bodies.read(f"Addressed in [1234abc{more}", BOTS["Cubic"], "reply").claims
    assert claim.whole


def test_more_than_a_receipt_for_a_command_is_kept_whole():
    (claim,) = bodies.read(f"On it.\n\nThe lock is still held.\n\n{ACTIONS}", RABBIT, "conversation").claims
    assert claim.whole


SPINNER = '<img src="https://example.invalid/a" width="14px" />'
CHECKLIST = f"### Looking at the cart {SPINNER}\n\n- [x] Read `cart.py:4`\n- [ ] Write it up"


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("Greptile", "`shop` has reached the 9-review limit for this plan.", "stopped"),
        ("Qodo", "**ⓘ Qodo reviews are paused for this user.**\n\n" + "See the plans. " * 40, "stopped"),
        ("Qodo", "<!-- qodo:billing-blocked -->\nAsk an admin.", "stopped"),
        ("Cursor Bugbot", "Skipping Bugbot: it is off here.", "stopped"),
        ("Kilo", "<!-- kilo-review -->\nKilo Code Review could not run: no credits.", "stopped"),
        ("Cubic", "> @cubic-dev-ai again\n\n@ann I've started the AI code review.", "started"),
        ("Qodo", "<h3>Qodo is busy working</h3>", "started"),
        ("Claude", CHECKLIST, "started"),
    ],
)
def test_a_bots_own_notice_is_no_claim(name, body, expected):
    assert notices.signal(body, BOTS[name]) == expected
    assert bodies.read(body, BOTS[name], "conversation").ignored


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"**Claude finished @ann's task**\n\n{CHECKLIST}\n\nThe cart leaks.", ""),
        (f"{CHECKLIST}\n\n`cart.py:9` leaks.", "started"),
    ],
)
def test_a_spinner_hides_no_finding(body, expected):
    assert notices.signal(body, BOTS["Claude"]) == expected
    assert "leaks" in bodies.read(body, BOTS["Claude"], "conversation").claims[0].text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Review in progress", "started"),
        ("Reviewing…", "started"),
        ("Claude Code is working…", "started"),
        ('<!-- codex-review-state:v1 {"status": "running"} -->', "started"),
        ("<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->", "stopped"),
        ("Review rate limited", "stopped"),
        ("> ## Review limit reached", "stopped"),
        ("Review skipped: draft pull request", "stopped"),
        ("This pull request is too large.", "stopped"),
        ("Copilot wasn't able to review these files.", "stopped"),
        ("Review completed", ""),
        ("**Rate limit exceeded errors are swallowed**", ""),
        ("## Walkthrough\n\nReview skipped", ""),
    ],
)
def test_signal(body, expected):
    assert notices.signal(body) == expected


def test_a_parser_that_raises_loses_nothing(monkeypatch):
    monkeypatch.setattr(markup, "parse", lambda body: 1 / 0)
    assert bodies.read("It leaks.", RABBIT, "thread").claims == (Stated(text="It leaks.", whole=True),)


@pytest.mark.parametrize(
    "unit", [*"`*_[<> \n#&1", "<details>", "<!--", "<a b='", "- ", "> ", "```\n", "a.", "![", "<br></b>", "**a** · "]
)
def test_hostile_bodies_are_read_in_good_time(unit):
    body = ("x\n" + unit * 65_536)[:65_535] + "x"
    for bot, place in [(None, "thread"), (RABBIT, "reply"), (RABBIT, "review")]:
        began = time.process_time()
        content = bodies.read(body, bot, place)
        assert content.claims or content.ignored
        assert time.process_time() - began < 3


def test_the_demos_comments_read_well():
    scenario = tomllib.loads(Path(demo.__file__).with_name("scenario.toml").read_text(encoding="utf-8"))
    for comment in (comment for finding in scenario["finding"] for comment in finding["comment"]):
        bot = next((bot for bot in known.BOTS if known.bare(comment["author"]) in bot.logins), None)
        (claim,) = bodies.read(comment["body"], bot, "review" if comment.get("review") else "thread").claims
        has_heading = bool(bot) and "**" in comment["body"]
        assert bool(claim.title) == has_heading
        assert not claim.whole
        assert not any(noise in claim.text for noise in ("<", "Badge", "Severity", "|"))
