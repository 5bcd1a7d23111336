"""The jobs that are about the pull request as a whole."""

import pytest

from babysit.environments.models import Tryout
from babysit.findings.models import Review
from tests.support.story import COLLEAGUE, Story, obstacle, skipped


def two(s):
    return s.raised().story.raised().story


def done(s):
    return s.opened(end="accepted", ended_at=s.tick())


def judgeable(s):
    return s.reacted().reviewed()


def own_review(s):
    return s.given(own_review=Review(pk=1, parts=[["a.py"], ["b.py"]]))


def tried(s, **fields):
    return s.with_row("tryouts", Tryout(pk=1, trunk="trunk", **fields))


JOBS = {
    "group": {
        "one claim": (lambda s: s.raised().story, 0),
        "a whole comment, which may hold several": (lambda s: s.raised(whole=True).story, 1),
        "two claims": (two, 1),
        "a new claim beside a settled one": (lambda s: skipped(s).raised().story, 1),
        "no claim is new": (lambda s: skipped(skipped(s)), 0),
        "its job is open": (lambda s: two(s).opened(), 1),
        "grouped": (lambda s: done(two(s)), 0),
        "a claim since": (lambda s: done(two(s)).raised().story, 1),
    },
    "judge": {
        "a bot that is not waited for": (lambda s: s.reviewed(), 0),
        "a person": (lambda s: s.shows("requested_reviewers", COLLEAGUE).reviewed(COLLEAGUE), 0),
        "a silent bot": (lambda s: s.commented(COLLEAGUE, "@codex review"), 0),
        "it has produced something": (judgeable, 1),
        "its job is open": (lambda s: judgeable(s).opened(), 1),
        "given up": (lambda s: judgeable(s).opened(end="gave_up"), 0),
        "waived": (lambda s: judgeable(s).waived("reviewer_unjudged"), 0),
        "judged": (lambda s: judgeable(s).judged("outstanding"), 0),
        "new evidence": (lambda s: judgeable(s).judged("outstanding").reacted("THUMBS_UP"), 1),
    },
    "review": {
        "not asked for": (lambda s: s, 0),
        "one for each part": (own_review, 2),
        "its jobs are open": (lambda s: own_review(s).opened(), 2),
        "done": (lambda s: done(own_review(s)), 0),
        "done on an old head": (lambda s: done(own_review(s)).moved(), 0),
    },
    "setup": {
        "a tryout that has yet to run": (tried, 0),
        "it calls for a recipe": (lambda s: tried(s, calls_for_recipe=True, obstacle=obstacle()), 1),
        "its obstacle is gone": (lambda s: tried(s, calls_for_recipe=True, obstacle=obstacle(True)), 0),
    },
}
ROWS = {f"{role}: {name}": (role, *row) for role, rows in JOBS.items() for name, row in rows.items()}


@pytest.mark.parametrize("row", ROWS)
def test_how_many_jobs_of_a_role_are_needed(row):
    role, steps, expected = ROWS[row]
    assert [question.role for question in steps(Story()).questions()].count(role) == expected


def replied(finding):
    """A whole reply in the finding's thread."""
    return finding.story.raised(COLLEAGUE, thread=finding.rows["claims"][0].comment.thread, whole=True).story


def candidate(s):
    return s.raised().investigated("candidate")


def kept(s):
    return s.raised(kept=True).story


OPENED_AND_HELD = {
    "two claims": (two, "group", "investigate investigate"),
    "grouped": (lambda s: done(two(s)), "investigate investigate", ""),
    "a whole claim": (lambda s: s.raised(whole=True).story, "group", ""),
    "a proof elsewhere": (lambda s: candidate(s).story.raised(whole=True).story, "group prove", ""),
    "a proof that a reply may reopen": (lambda s: replied(candidate(s)), "group", "prove"),
    "claims that a person kept": (lambda s: kept(kept(s)), "investigate investigate", ""),
}


@pytest.mark.parametrize("row", OPENED_AND_HELD)
def test_no_job_is_opened_that_the_group_job_may_replace(row):
    steps, opened, held = OPENED_AND_HELD[row]
    story = steps(Story())
    assert [question.role for question in story.questions()] == opened.split()
    assert [need.question.role for need in story.overview().held] == held.split()


def test_a_group_job_that_was_begun_outlasts_a_new_comment_and_a_new_head():
    story = two(Story())
    story.opened(claimed_at=story.now).raised(whole=True).moved()
    assert [need.key for need in story.overview().needs] == list(story.jobs)


def test_many_claims_are_grouped_in_turns():
    story = Story()
    ids = [story.raised(text="A remark. " * 100).claims()[0] for _ in range(40)]
    turns = []
    while story.questions()[0].role == "group":
        turns.append(story.questions()[0].claims)
        done(story)
    assert (len(turns), [pk for turn in turns for pk in turn]) == (4, ids)


def test_a_whole_reply_holds_up_the_resolve_and_readiness_and_nothing_else():
    finding = Story().raised().investigated("skip")
    story = replied(finding.story.approved().findings[0])
    assert (finding.state().outcome, len(story.overview().schedule.to_post)) == ("skip", 1)
    assert story.posted().overview().schedule.to_resolve == []
    assert "Its thread is not resolved meanwhile." in story.reasons()["no_agent"].text
    story.findings[-1].withdrawn()
    assert len(story.overview().schedule.to_resolve) == 1


def test_a_set_up_job_works_on_the_trunk():
    assert [need.head for need in tried(Story(), calls_for_recipe=True).overview().needs] == ["trunk"]
