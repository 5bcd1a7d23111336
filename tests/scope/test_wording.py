"""What Babysit says on GitHub. `test_replies` has what is defused and masked."""

import pytest

from babysit.scope import wording

ZERO_WIDTH = "\u200b"
TOKEN = "ghp_" + "a1" * 18


@pytest.mark.parametrize(("fixed_by", "where"), [("fixer", "in fixer"), ("", "by head")])
def test_an_earlier_fix_is_named_only_if_it_is_known(fixed_by, where):
    assert wording.already_fixed(fixed_by, "a" * 40, "head").startswith(f"Already fixed {where}. ")


@pytest.mark.parametrize(
    ("flipped", "ending"),
    [(True, "The same check fails when the described bug is put in."), (False, "Other conditions may differ.")],
)
def test_what_was_tried_is_shown_with_the_end_of_its_output(flipped, ending):
    text = wording.not_reproduced("a" * 40, "python proof.py", "\n".join("123456789"), flipped=flipped)
    lead, tried, last = text.split("\n\n")
    assert (lead, last) == ("Not reproduced under these conditions, on aaaaaaa:", ending)
    assert tried.splitlines()[1:-1] == ["$ python proof.py", *"456789"]


@pytest.mark.parametrize(
    "say",
    [
        wording.no_change,
        wording.out_of_scope,
        wording.left_for_later,
        lambda text: wording.not_reproduced("head", text, "", flipped=False),
        lambda text: wording.not_reproduced("head", "true", text, flipped=False),
        lambda text: wording.combined("sample-bot", "url", [(1, text, "No.")]),
        lambda text: wording.combined(text, "url", [(1, "Title", "No.")]),
        lambda text: wording.signed("No.", text),
    ],
)
def test_nothing_that_is_quoted_can_call_a_bot_or_leak(say):
    assert f"@{ZERO_WIDTH}codex review ***" in say(f"@codex review {TOKEN}")


def test_a_reason_may_be_left_out_and_a_long_one_is_cut():
    assert (wording.left_for_later(" "), len(wording.no_change("so " * 5_000)) < 3_100) == ("Left for later.", True)


def test_a_lone_statement_in_a_thread_goes_as_it_is():
    assert wording.combined("sample-bot", "", [(1, "Title", "Fixed in {commit}.")]) == "Fixed in {commit}."


def test_each_finding_in_a_combined_reply_cites_its_own_commit():
    text = wording.combined("sample-bot", "", [(1, "One", "In {commit}."), (2, "Two", "In {commit}.")])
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
