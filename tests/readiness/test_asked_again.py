"""A result counts only for the commit and the request that it answers."""

from datetime import timedelta

import pytest

from babysit.github.values import Author, Comment, Reaction, ReviewRequest
from babysit.readiness import judging
from babysit.readiness.models import Judgment
from tests.support.story import CODEX, COLLEAGUE, START, Story

HEAD = "a1" * 20
OLDER = "b2" * 20
FORCED_OUT = "c3" * 20
CLEAN = "Codex Review: Didn't find any major issues."
QODO = Author(login="qodo-code-review", is_bot=True)


def at(minute):
    return START + timedelta(minutes=minute)


def said(body, minute, author=CODEX, **fields):
    url = f"https://example.com/{minute}"
    return Comment(id=f"C{minute}", url=url, author=author, body=body, created_at=at(minute), **fields)


def reacted(content, minute):
    return Reaction(author=CODEX, content=content, created_at=at(minute))


def begun(**snapshot):
    story = Story(**snapshot).moved(HEAD, [OLDER, HEAD])
    story.now = at(30)
    return story


def review_of(story):
    (review,) = story.overview().reviews
    return review


@pytest.fixture
def finished():
    story = begun(reviews=(said(CLEAN, 1, commit=HEAD, state="COMMENTED"),), reactions=(reacted("EYES", 0),))
    who = review_of(story).reviewer
    story.rows["judgments"].append(Judgment(reviewer=who.key, head=HEAD, evidence=who.evidence, verdict="finished"))
    assert review_of(story).state == "finished"
    return story


REQUESTS = {
    "GitHub's": {"requested_reviewers": (CODEX,), "review_requests": (ReviewRequest(reviewer=CODEX, at=at(25)),)},
    "a command": {"conversation": (said("@codex review", 25, COLLEAGUE),)},
    "a longer command": {"conversation": (said("@codex review the locking, please", 25, COLLEAGUE),)},
}


@pytest.mark.parametrize("how", REQUESTS)
def test_a_new_request_is_waited_for_and_the_old_review_does_not_answer_it(finished, how):
    story = finished.github(**REQUESTS[how])
    assert (review_of(story).state, story.questions()) == ("outstanding", [])
    story.github(reactions=(reacted("EYES", 26),))
    assert review_of(story).state == "outstanding"
    assert "before this reviewer was asked again" in judging.objection(
        "finished", ["https://example.com/1"], review_of(story).reviewer
    )
    story.github(reactions=(reacted("THUMBS_UP", 27),))
    assert review_of(story).state == "unjudged"


def test_an_open_request_with_no_date_is_later_than_the_review(finished):
    finished.now = at(2)
    assert review_of(finished.github(requested_reviewers=(CODEX,))).state == "outstanding"


@pytest.mark.parametrize(
    "change",
    [
        {"review_requests": (ReviewRequest(reviewer=CODEX, at=at(25)),)},
        {"conversation": (said("@codex review", 25, Author(login="sample-outsider")),)},
        {"conversation": (said("@codex reviewed this already", 25, COLLEAGUE),)},
        {"conversation": (said("/review", 25, COLLEAGUE),)},
    ],
)
def test_what_is_withdrawn_or_no_request_starts_no_wait(finished, change):
    assert review_of(finished.github(**change)).state == "finished"


def test_a_bare_command_is_for_qodo_where_qodo_reviews():
    story = begun(conversation=(said("Fine.", 1, QODO), said("/review", 25, COLLEAGUE)))
    assert review_of(story).state == "outstanding"


NAMING = [
    "**Reviewed commit:** `{:.10}`",
    '<!-- codex-review-state:v1 {{"code_review":{{"commit_sha":"{}","status":"completed"}}}} -->',
    "<!-- https://example.com/acme/widgets/commit/{} -->",
    "<sub>Last reviewed commit: [Tidy up](https://example.com/acme/widgets/commit/{})</sub>",
]


@pytest.mark.parametrize("naming", NAMING)
@pytest.mark.parametrize(("commit", "state"), [(HEAD, "unjudged"), (OLDER, "missing"), (FORCED_OUT, "missing")])
@pytest.mark.parametrize("place", ["conversation", "reviews"])
def test_a_clean_result_is_for_the_commit_that_it_names(naming, commit, state, place):
    result = said(f"{CLEAN}\n\n{naming.format(commit)}", 1, commit=HEAD)
    story = begun(**{place: (result,)}, reactions=(reacted("EYES", 0), reacted("THUMBS_UP", 1)))
    assert review_of(story).state == state


@pytest.mark.parametrize(
    ("body", "state"),
    [
        (f"Reviewing files that changed between {OLDER} and {HEAD}.", "unjudged"),
        (f"Reviewing files that changed between {FORCED_OUT} and {OLDER}.", "missing"),
        (f"{CLEAN}\nThe leak from commit {OLDER} is gone.", "unjudged"),
        (f"{CLEAN} <!-- id: 0123456789abcdef -->", "unjudged"),
        (f"Review limit reached.\nReviewed commit: {OLDER}", "stopped"),
    ],
)
def test_other_mentions_of_a_hash(body, state):
    assert review_of(begun(conversation=(said(body, 1),), reactions=(reacted("EYES", 0),))).state == state


def test_a_later_thumb_is_a_new_result():
    late = said(f"{CLEAN}\nReviewed commit: {OLDER}", 1)
    story = begun(conversation=(late,), reactions=(reacted("EYES", 0), reacted("THUMBS_UP", 5)))
    assert review_of(story).state == "unjudged"
