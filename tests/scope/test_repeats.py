"""A claim that several reviews make is answered in one comment."""

import pytest

from babysit.github.values import Author
from babysit.scope.actions import ActionKind
from tests.support.story import CODEX, COLLEAGUE, Story

OTHER = Author(login="sample-other-reviewer", association="MEMBER")
REVIEW = ""
THREAD = None


def raised(*places):
    (author, thread), *others = places
    finding = Story().raised(author, thread=thread)
    for author, thread in others:
        finding.claimed(author, thread=thread)
    return finding.investigated("skip")


def replies(finding):
    return [(action.title, len(action.terms.parts)) for action in finding.story.actions(ActionKind.REPLY)]


@pytest.mark.parametrize(
    ("places", "planned"),
    [
        ([(CODEX, REVIEW)] * 3, [(f"Reply to {CODEX.login}", 3)]),
        ([(CODEX, REVIEW), (CODEX, THREAD)], [(f"Reply to {CODEX.login} and resolve", 2)]),
        ([(CODEX, THREAD)] * 2, [(f"Reply to {CODEX.login} and resolve", 1)] * 2),
        ([(CODEX, REVIEW), (COLLEAGUE, REVIEW), (OTHER, REVIEW)], [(f"Reply to {COLLEAGUE.login}", 3)]),
        (
            [(CODEX, THREAD), (COLLEAGUE, REVIEW)],
            [(f"Reply to {CODEX.login} and resolve", 1), (f"Reply to {COLLEAGUE.login}", 1)],
        ),
    ],
)
def test_who_is_answered_where(places, planned):
    finding = raised(*places)
    assert replies(finding) == planned
    finding.story.approved().posted()
    assert replies(finding) == []


def test_the_one_comment_links_to_the_other_reviewers():
    (reply,) = raised((COLLEAGUE, REVIEW), (CODEX, REVIEW), (CODEX, REVIEW)).story.actions(ActionKind.REPLY)
    assert reply.text.count(f"[{CODEX.login}](https://example.com/") == 1
    assert not reply.ticked


@pytest.mark.parametrize(("author", "planned"), [(CODEX, []), (COLLEAGUE, [(f"Reply to {COLLEAGUE.login}", 1)])])
def test_a_later_repeat_is_answered_only_for_a_person(author, planned):
    finding = raised((CODEX, REVIEW))
    finding.story.approved().posted()
    assert replies(finding.claimed(author, thread=REVIEW)) == planned


def test_an_approved_combined_reply_is_not_asked_about_in_part_while_a_fix_is_checked_again():
    story = Story()
    skipped, fixed = (story.raised(thread=REVIEW) for _ in range(2))
    fixed.facts().claims[0].comment = skipped.facts().claims[0].comment
    skipped.investigated("skip")
    fixed.proven().drafted()
    story.approved().pushed()
    table = story.overview().table
    assert (table.asking, table.approvable(table.undecided), story.overview().schedule.to_post) == ([], [], [])
    assert "approval_needed" not in story.reasons()
    fixed.ran("already_fixed")
    assert [len(approval.terms.parts) for approval in story.overview().schedule.to_post] == [2]
