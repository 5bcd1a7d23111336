"""The planned actions beside their approvals."""

import pytest

from tests.support.story import Story, drafted, skipped


def kinds(actions):
    return [action.kind for action in actions]


def test_an_action_is_undecided_then_approved_then_gone():
    story = skipped(Story())
    tables = [story.overview().table, story.approved().overview().table, story.posted().overview().table]
    assert [(len(table.undecided), len(table.approved)) for table in tables] == [(1, 0), (0, 1), (0, 0)]


def test_an_approval_lapses_when_the_content_changes():
    story = skipped(Story()).approved()
    table = story.findings[0].decided("dismissed").story.overview().table
    assert (kinds(table.undecided), table.approved) == (["reply"], [])


def test_an_offer_is_not_waited_for():
    table = skipped(Story(merge_state="BEHIND")).overview().table
    assert (kinds(table.undecided), kinds(table.asking)) == (["reply", "update_branch"], ["reply"])


@pytest.mark.parametrize(("steps", "proposes"), [(drafted, True), (skipped, False)])
def test_whether_commits_are_proposed(steps, proposes):
    assert steps(Story()).overview().table.proposes_commits == proposes


@pytest.mark.parametrize(
    ("steps", "chosen", "approvable"),
    [
        (drafted, ["commit", "reply"], ["commit", "reply"]),
        (drafted, ["commit"], ["commit"]),
        (drafted, ["reply"], []),
        (lambda s: drafted(s).approved("commit"), ["reply"], ["reply"]),
        (lambda s: drafted(s.github(can_push=False)), ["commit", "reply"], []),
    ],
)
def test_a_reply_is_approvable_only_with_the_commit_that_it_cites(steps, chosen, approvable):
    table = steps(Story()).overview().table
    assert kinds(table.approvable([action for action in table.actions if action.kind in chosen])) == approvable


@pytest.mark.parametrize(
    ("steps", "holds"),
    [
        (lambda s: drafted(s).approved(), ["", ""]),
        (lambda s: skipped(s).approved().held(), ["GitHub refused."]),
        (lambda s: skipped(s).github(viewer_has_draft_review=True), [""]),
        (lambda s: skipped(s, thread="").approved().github(viewer_has_draft_review=True), [""]),
        (
            lambda s: drafted(s).approved().github(viewer_has_draft_review=True),
            ["", "sample-maintainer has a draft review open on GitHub, and a reply would vanish into it."],
        ),
        (
            lambda s: drafted(s).approved().github(can_push=False),
            ["Babysit may not push to this branch.", "It cites a commit that cannot be pushed."],
        ),
    ],
)
def test_why_an_approved_action_is_held(steps, holds):
    table = steps(Story()).overview().table
    first_sentences = [table.why_held(action).replace(". ", ".\n").partition("\n")[0] for action in table.actions]
    assert first_sentences == holds
