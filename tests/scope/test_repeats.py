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
