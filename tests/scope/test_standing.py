"""What a standing grant takes up, and what it lets go."""

import pytest

from babysit.scope import standing
from tests.support.story import COLLEAGUE, Story, drafted, skipped


@pytest.mark.parametrize(
    ("steps", "working", "covered"),
    [
        (drafted, False, ["commit", "reply"]),
        (lambda s: drafted(s, COLLEAGUE), False, ["commit"]),
        (lambda s: drafted(s).approved("commit"), False, ["reply"]),
        (lambda s: drafted(s.github(can_push=False)), False, []),
        (lambda s: s.raised().investigated("request").drafted(proven=False).story, False, []),
        (lambda s: skipped(s, severity="Major"), False, []),
        (lambda s: s.failed(blame="flaky"), False, ["rerun"]),
        (lambda s: s.failed(blame="stale_base"), False, []),
        (lambda s: s.failed(blame="branch").mended(), False, []),
        (lambda s: s.reacted().waited(1200), False, []),
        (drafted, True, []),
        (skipped, True, ["reply"]),
    ],
)
def test_what_is_covered(steps, working, covered):
    table = steps(Story()).overview().table
    assert [action.kind for action in standing.covered(table, (), working=working)] == covered


def test_what_a_person_withdrew_is_not_covered_again_nor_is_the_reply_that_cites_it():
    table = drafted(Story()).overview().table
    assert standing.covered(table, {table.actions[0].digest}, working=False) == []


@pytest.mark.parametrize(
    ("steps", "suspended", "spent", "lapsed"),
    [
        (drafted, False, False, []),
        (drafted, True, False, ["commit", "reply"]),
        (drafted, False, True, ["commit", "reply"]),
        (skipped, True, False, ["reply"]),
        (lambda s: s.raised().fixed().story.reviewed(), False, True, []),
        (lambda s: skipped(s, COLLEAGUE), False, False, ["reply"]),
    ],
)
def test_which_of_its_approvals_lapse(steps, suspended, spent, lapsed):
    story = steps(Story())
    grant = story.grant(passes=1)
    table = story.approved(grant=grant).overview().table
    assert [each.kind for each in standing.lapsed(table, grant, suspended=suspended, spent=spent)] == lapsed


def test_what_a_person_approved_does_not_lapse_with_it():
    story = drafted(Story()).approved()
    assert standing.lapsed(story.overview().table, story.grant(passes=1), suspended=True, spent=True) == []
