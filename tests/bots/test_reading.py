import time
import tomllib
from pathlib import Path

import pytest

from babysit import demo
from babysit.bots import bodies, known, markup, notices
from babysit.bots.values import Stated

RABBIT = known.BOTS[0]
PLACES = ["thread", "reply", "review", "conversation"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "body", ["LGTM", "Thanks, @ann!", "Done.", "🎉", ":+1:", "@codex review", "/gemini review", " "]
)
def test_commands_and_thanks_are_ignored(body, place):
    assert bodies.read(body, None, place).ignored


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "body", ["LGTM, but add a test", "Done?", "👎", "@codex fix the leak", "Use <b> & `a<b`", "遅い"]
)
def test_a_persons_words_are_one_claim_as_written(body, place):
    assert bodies.read(body, None, place).claims == (Stated(text=body, whole=place in ("review", "conversation")),)


def test_a_persons_suggestion_is_moved():
    (claim,) = bodies.read("Off by one.\r\n```suggestion\r\n    n + 1\r\n```", None, "reply").claims
    assert (claim.text, claim.suggestion) == ("Off by one.", "    n + 1")


@pytest.mark.parametrize("bot", known.BOTS, ids=lambda bot: bot.name)
def test_a_bots_plain_thread_is_one_ordinary_claim(bot):
    body = "List<String> & a < b go wrong.\n\n```html\n<details><!-- x -->\n\n\n**y**\n```"
    assert bodies.read(body, bot, "thread").claims == (Stated(text=body),)


@pytest.mark.parametrize(
    ("body", "is_claim"),
    [
        ("`@ann`, thanks! That fixes the leak.", False),
        ("You're right, but I had not seen the caller. Withdrawn.", False),
        ("Confirmed: no issues remain, and the tests still pass.", False),
        ("Thanks, but the lock is still held on the error path.", True),
        ("I disagree: an empty list gets this far.", True),
        ("Thanks! The new loop crashes on an empty cart.", True),
        ("Die Sperre bleibt bestehen.", True),
    ],
)
def test_a_bots_reply_is_a_claim_unless_it_only_acknowledges(body, is_claim):
    assert bool(bodies.read(body, RABBIT, "reply").claims) == is_claim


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
        assert bool(claim.title) == bool(bot)
        assert not claim.whole
        assert not any(noise in claim.text for noise in ("<", "Badge", "Severity", "|"))
