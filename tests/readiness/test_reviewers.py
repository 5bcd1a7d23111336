"""Who is waited for, what each has produced on the head, and what that amounts to."""

from dataclasses import replace

import pytest

from babysit.github.values import Author, Check
from babysit.readiness import judging, reviewers
from tests.support.story import CODEX, COLLEAGUE, Story

UNKNOWN = Author(login="sample-linter", is_bot=True)
STRANGER = Author(login="sample-stranger")
LIMIT = "You have reached your usage limits for code reviews."


def bugbot(s, conclusion="success", name="Cursor Bugbot", **fields):
    return s.reported(name, conclusion, app="cursor", **fields)


def asked(s, by=COLLEAGUE, words="@codex review"):
    return s.commented(by, words)


def listed(s, logins):
    s.pull.repository.expected_reviewers = logins
    return s


def moved(s):
    """Later than all that has been said."""
    s.tick()
    return s.moved()


def earlier(s, heads, author=CODEX):
    for _ in range(heads):
        moved(s.reviewed(author))
    return s


def judged_earlier(s):
    """It leaves no review, only a reaction."""
    return moved(s.reacted("THUMBS_UP").judged("finished"))


def carried(s):
    """Its comment was there before the head, though the times do not show that."""
    s.commented(CODEX, "Review in progress.")
    s.pull.latest_head.carried = [s.pull.snapshot.conversation[0].mark]
    return s


EXPECTED = {
    "it reviewed once": (lambda s: s.reviewed(), {"Codex": ""}),
    "eyes": (lambda s: s.reacted(), {"Codex": "it announced itself"}),
    "an unknown bot's eyes": (lambda s: s.reacted(author=UNKNOWN), {"sample-linter": "it announced itself"}),
    "a person's eyes": (lambda s: s.reacted(author=COLLEAGUE), {}),
    "another reaction": (lambda s: s.reacted("HEART"), {}),
    "old eyes that led to nothing": (lambda s: moved(s.reacted()), {"Codex": "it announced itself"}),
    "old eyes that led to a review": (lambda s: earlier(s.reacted(), 1), {"Codex": ""}),
    "a notice": (lambda s: s.commented(CODEX, "Review in progress."), {"Codex": "it announced itself"}),
    "a notice from before the head": (lambda s: moved(s.commented(CODEX, "Review in progress.")), {}),
    "a notice that was carried over": (carried, {}),
    "a running check": (lambda s: bugbot(s, ""), {"Cursor Bugbot": "it announced itself"}),
    "a check that has passed": (bugbot, {"Cursor Bugbot": ""}),
    "a running check that is no review": (lambda s: bugbot(s, "", "Cursor Agent"), {"Cursor Bugbot": ""}),
    "requested": (lambda s: s.shows("requested_reviewers", CODEX), {"Codex": "it was asked to review"}),
    "a requested person": (lambda s: s.shows("requested_reviewers", COLLEAGUE), {"sample-reviewer": ""}),
    "commanded": (asked, {"Codex": "it was asked to review"}),
    "commanded by the author": (lambda s: asked(s, s.pull.snapshot.author), {"Codex": "it was asked to review"}),
    "commanded by a stranger": (lambda s: asked(s, STRANGER), {}),
    "a command with more words": (
        lambda s: asked(s, words="@codex review once more"),
        {"Codex": "it was asked to review"},
    ),
    "a command that is only mentioned": (lambda s: asked(s, words="Try\n@codex review"), {}),
    "a command that may be another's": (lambda s: asked(s, words="/review"), {}),
    "listed": (lambda s: listed(s, "Sample-Linter[bot]"), {"sample-linter": "it is listed for this repository"}),
    "one earlier head": (lambda s: earlier(s, 1), {"Codex": ""}),
    "two earlier heads": (lambda s: earlier(s, 2), {"Codex": "it reviewed 2 earlier heads"}),
    "two that were judged": (lambda s: judged_earlier(judged_earlier(s)), {"Codex": "it reviewed 2 earlier heads"}),
    "a person's two earlier heads": (lambda s: earlier(s, 2, COLLEAGUE), {"sample-reviewer": ""}),
    "the author's own review": (lambda s: s.reviewed(s.pull.snapshot.author), {}),
    "the empty review around a reply": (
        lambda s: s.discussed(COLLEAGUE, CODEX).reviewed(body=""),
        {"sample-reviewer": ""},
    ),
}


@pytest.mark.parametrize("row", EXPECTED)
def test_who_is_shown_and_why_they_are_waited_for(row):
    steps, expected = EXPECTED[row]
    assert {each.reviewer.name: each.reviewer.expected for each in steps(Story()).overview().reviews} == expected


def done(s):
    return s.reacted().reviewed()


STATES = {
    "not expected": (lambda s: s.reviewed(), "not waited for"),
    "only eyes": (lambda s: s.reacted(), "outstanding"),
    "nearly overdue": (lambda s: s.reacted().waited(1190), "outstanding"),
    "overdue": (lambda s: s.reacted().waited(1200), "missing"),
    "the wait begins when it is asked": (lambda s: asked(s.waited(1200)).waited(60), "outstanding"),
    "a review": (done, "unjudged"),
    "a thread": (lambda s: s.reacted().discussed(CODEX), "unjudged"),
    "a thumb": (lambda s: s.reacted().reacted("THUMBS_UP"), "unjudged"),
    "a review of an old head": (lambda s: earlier(s, 2), "outstanding"),
    "finished": (lambda s: done(s).judged("finished"), "finished"),
    "finished, long ago": (lambda s: done(s).judged("finished").waited(9000), "finished"),
    "judged to have stopped": (lambda s: done(s).judged("stopped"), "stopped"),
    "judged to be outstanding": (lambda s: done(s).judged("outstanding"), "outstanding"),
    "judged again": (lambda s: done(s).judged("outstanding").judged("finished"), "finished"),
    "its evidence has changed": (lambda s: done(s).judged("finished").reviewed(), "unjudged"),
    "a limit notice": (lambda s: s.commented(CODEX, LIMIT), "stopped"),
    "a check that timed out": (lambda s: bugbot(s, "timed_out"), "stopped"),
    "a green status that tells of a limit": (
        lambda s: s.reported("CodeRabbit", summary="Review rate limited"),
        "stopped",
    ),
    "asked again after stopping": (lambda s: asked(s.commented(CODEX, LIMIT)), "outstanding"),
    "asked again, and it has answered": (lambda s: asked(done(s).judged("finished")).reviewed(), "unjudged"),
}


@pytest.mark.parametrize("row", STATES)
def test_where_a_review_stands(row):
    steps, state = STATES[row]
    assert [review.state for review in steps(Story()).overview().reviews] == [state]


def test_a_bot_that_is_asked_again_after_finishing_is_waited_for(settings):
    settings.SETTLE_SECONDS = 300
    story = done(Story()).waited(301)
    (review,) = story.overview().reviews
    assert judging.objection("finished", [story.pull.snapshot.reviews[0].url], review.reviewer) == ""
    assert list(story.judged("finished").reasons()) == []
    assert list(asked(story).waited(301).reasons()) == ["reviewer_outstanding"]


@pytest.mark.parametrize(
    ("judged", "at_hand", "move"), [(False, True, "Babysit"), (False, False, "you"), (True, True, "you")]
)
def test_a_stop_is_a_persons_move_unless_an_agent_has_yet_to_judge_it(judged, at_hand, move):
    story = Story().commented(CODEX, LIMIT)
    (review,) = (story.judged("stopped") if judged else story).overview().reviews
    assert judging.reason(review, story.pull.head, judge_at_hand=at_hand).move == move


@pytest.mark.parametrize(
    ("name", "app", "is_review"),
    [
        ("Cursor Bugbot", "cursor", True),
        ("Cursor Review", "cursor", True),
        ("Cursor Agent", "cursor", False),
        ("CodeRabbit", "", True),
        ("CodeRabbit", "sample-ci", False),
        ("Claude Code Review", "github-actions", False),
        ("anything", "sample-linter", True),
        ("review", "sample-ci", False),
    ],
)
def test_which_checks_are_a_review_and_no_ci(name, app, is_review):
    assert reviewers.is_review_check(Check(name=name, app=app), ["sample-linter"]) == is_review


def test_a_bot_with_two_logins_is_one_reviewer_and_a_person_of_that_name_is_another():
    story = Story().reviewed(Author(login="copilot")).reviewed(Author(login="copilot", is_bot=True))
    story.reviewed(Author(login="copilot-pull-request-reviewer", is_bot=True))
    assert [(each.reviewer.name, len(each.reviewer.outputs)) for each in story.overview().reviews] == [
        ("Copilot", 2),
        ("copilot", 1),
    ]


ENDED = reviewers.Output(kind="review", urls=("ended",), text="", mark="", at=None)
OUTPUTS = [ENDED, replace(ENDED, urls=("eyes",), ended=False), replace(ENDED, urls=("limit",), stopped=True)]


@pytest.mark.parametrize(
    ("verdict", "cites", "objection"),
    [
        ("finished", ["ended"], ""),
        ("finished", ["limit", "ended"], ""),
        ("stopped", ["limit"], ""),
        ("outstanding", [], ""),
        ("outstanding", ["eyes"], ""),
        ("finished", [], "Cite the item that shows that it has finished"),
        ("stopped", [], "Cite the item that shows that it has stopped"),
        ("outstanding", ["other"], "other is nothing that this reviewer produced on this head"),
        ("finished", ["ended", "eyes"], "eyes has not ended"),
        ("stopped", ["eyes"], "eyes has not ended"),
        ("finished", ["limit"], "What is cited is a timeout, a skip or a limit notice"),
    ],
)
def test_what_a_judgment_must_cite(verdict, cites, objection):
    who = reviewers.Reviewer(author=CODEX, bot=None, outputs=OUTPUTS)
    assert judging.objection(verdict, cites, who).partition(".")[0] == objection
