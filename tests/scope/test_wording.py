"""Putting a reply together. `test_replies` has what is defused and masked."""

import pytest

from babysit.outcomes import Outcome
from babysit.scope import wording
from babysit.scope.values import Answer, Source

ZERO_WIDTH = "\u200b"
TOKEN = "ghp_" + "a1" * 18


def source(author="sample-bot", url=""):
    return Source(key="k", is_thread=not url, author=author, url=url, known_bot=True)


def answer(statement="No.", finding=1, title="Title", where=None, **fields):
    where = where or source()
    return Answer(
        finding=finding, title=title, source=where, claims=(1,), outcome=Outcome.SKIP, statement=statement, **fields
    )


@pytest.mark.parametrize(
    "say",
    [
        lambda text: wording.combined([answer(title=text, where=source(url="url"))]),
        lambda text: wording.combined([answer(where=source(text, "url"))]),
        lambda text: wording.combined([answer(where=source(url="url"), also_for=(source(text, "url"),))]),
        lambda text: wording.signed("No.", text),
    ],
)
def test_nothing_that_is_quoted_can_call_a_bot_or_leak(say):
    assert f"@{ZERO_WIDTH}codex review ***" in say(f"@codex review {TOKEN}")


def test_a_lone_statement_in_a_thread_goes_as_it_is():
    assert wording.combined([answer("Fixed in {commit}.")]) == "Fixed in {commit}."


def test_each_finding_in_a_combined_reply_cites_its_own_commit():
    text = wording.combined([answer("In {commit}.", 1, "One"), answer("In {commit}.", 2, "Two")])
    assert wording.with_commits(text, {2: "bbb", 1: "aaa"}) == "**One**\nIn aaa.\n\n**Two**\nIn bbb."


@pytest.mark.parametrize(
    ("text", "commits", "posted"),
    [
        ("In {commit}.", {1: "aaa"}, "In aaa."),
        ("In {commit}.", {}, "In {commit}."),
        ("In {commit 2}.", {1: "aaa"}, "In {commit 2}."),
        (wording.defuse("In {commit}."), {1: "aaa"}, f"In {{{ZERO_WIDTH}commit}}."),
    ],
)
def test_only_a_placeholder_with_a_pushed_commit_is_filled(text, commits, posted):
    assert wording.with_commits(text, commits) == posted


def test_a_reply_names_who_approved_it():
    assert (
        wording.signed("No.", "sample-approver") == "No.\n\n<sub>Sent with Babysit, approved by sample-approver.</sub>"
    )
