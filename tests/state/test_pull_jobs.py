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


def test_grouping_comes_before_the_investigations():
    assert [question.role for question in two(Story()).questions()] == ["group", "investigate", "investigate"]


def test_a_set_up_job_works_on_the_trunk():
    assert [need.head for need in tried(Story(), calls_for_recipe=True).overview().needs] == ["trunk"]
