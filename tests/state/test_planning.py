"""What the scope table offers, and when the brake stops it."""

import pytest

from babysit.github.values import Author
from babysit.pulls.models import Head
from babysit.scope.models import Delivery, Release
from tests.support.story import CODEX, COLLEAGUE, Story, drafted, skipped


def flaky(s):
    return s.failed(blame="flaky")


def heeded(s, author=CODEX):
    """Its claim is fixed and answered."""
    return s.raised(author).fixed().story.approved("reply").posted()


OFFERS = {
    "nothing": (lambda s: s, ""),
    "a fix": (drafted, "[commit] [reply]"),
    "a fix for a person": (lambda s: drafted(s, COLLEAGUE), "[commit] reply"),
    "a request": (lambda s: s.raised().investigated("request").drafted(proven=False).story, "commit reply"),
    "a skip": (skipped, "[reply]"),
    "unable": (lambda s: s.raised().proven("unable").story, ""),
    "unsure": (lambda s: s.raised().investigated("unsure").story, ""),
    "no right to push": (lambda s: drafted(s.github(can_push=False)), "commit! reply!"),
    "a deleted fork": (lambda s: drafted(s.github(head_repository=None)), "commit! reply!"),
    "a failure's fix": (lambda s: s.failed(blame="branch").mended(), "commit"),
    "a failure with no fix yet": (lambda s: s.failed(blame="branch"), ""),
    "a stale base": (lambda s: s.failed(blame="stale_base"), "[update_branch]"),
    "behind": (lambda s: s.github(merge_state="BEHIND"), "update_branch"),
    "flaky": (flaky, "[rerun]"),
    "flaky after two re-runs": (lambda s: flaky(s).reran(2), "[rerun]"),
    "flaky after three re-runs": (lambda s: flaky(s).reran(3), ""),
    "flaky again on a new head": (lambda s: flaky(s).reran(3).moved(), "[rerun]"),
    "flaky beside a stale base": (lambda s: flaky(s).failed("lint", "stale_base", "other"), "[update_branch]"),
    "flaky and behind": (lambda s: flaky(s).github(merge_state="BEHIND"), "update_branch [rerun]"),
    "flaky beside what cannot be pushed": (
        lambda s: flaky(drafted(s.github(can_push=False))),
        "commit! reply! [rerun]",
    ),
    "a reviewer at work": (lambda s: s.reacted(), ""),
    "a missing reviewer": (lambda s: s.reacted().waited(1200), "ask_again"),
    "a reviewer that stopped": (lambda s: s.commented(CODEX, "Review skipped."), "ask_again"),
    "a heeded bot": (heeded, "ask_again"),
    "a heeded person": (lambda s: heeded(s, COLLEAGUE), "ask_again"),
    "asked once for this head": (lambda s: heeded(s).approved().posted(), ""),
    "it has seen the push": (lambda s: heeded(s).reviewed(), ""),
    "someone else has asked": (lambda s: heeded(s, COLLEAGUE).shows("requested_reviewers", COLLEAGUE), ""),
    "the token's own account": (lambda s: heeded(s, Author(login="sample-maintainer")), ""),
    "a deleted account": (lambda s: heeded(s, Author(login="ghost")), ""),
    "someone else has pushed since": (lambda s: heeded(s).findings[0].moved().ran("not_reproduced").story, ""),
}


def told(action):
    """In brackets if it starts ticked; with a mark if it cannot be done."""
    return (f"[{action.kind}]" if action.ticked else action.kind) + ("!" if action.impossible else "")


@pytest.mark.parametrize("row", OFFERS)
def test_what_is_offered(row):
    steps, expected = OFFERS[row]
    assert " ".join(map(told, steps(Story()).actions())) == expected


def test_no_re_run_when_a_push_is_about_to_replace_the_head():
    assert [action.kind for action in flaky(drafted(Story())).actions()] == ["commit", "reply"]


@pytest.mark.parametrize(
    ("author", "name", "text"), [(CODEX, "Codex", "@codex review"), (COLLEAGUE, "sample-reviewer", "")]
)
def test_a_bot_is_asked_by_its_command_and_a_person_by_a_request(author, name, text):
    (action,) = heeded(Story(), author).actions()
    assert (action.title, action.text, action.optional) == (f"Ask {name} to review again", text, True)


def test_a_new_head_leaves_an_approval_standing_once_the_same_patch_is_proven_again():
    story = drafted(Story()).approved()
    story.findings[0].moved().ran("reproduced").checked("sound")
    assert (len(story.overview().table.approved), story.overview().table.undecided) == (2, [])


def test_another_draft_needs_another_approval():
    story = drafted(Story()).approved()
    story.findings[0].drafted()
    assert [action.kind for action in story.overview().table.undecided] == ["commit", "reply"]


def test_a_fix_that_was_lost_is_not_pushed_again_unasked():
    finding = Story().raised().fixed().moved().ran("reproduced").checked("sound")
    assert [action.terms.nth for action in finding.story.overview().table.undecided if action.kind == "commit"] == [2]


def test_protected_paths_are_read_line_by_line():
    story = Story().with_pull(protected_paths="docs/\n\n  calc.*  \n")
    patch = "diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n+new\n"
    assert drafted(story, patch=patch).actions("commit")[0].warnings == ("It changes calc.py, which is protected.",)


def pushes(story, times):
    for _ in range(times):
        story.with_row("deliveries", Delivery(pushed_at=story.tick()))
    return story


def released(story, size=10):
    return story.given(release=Release(at=story.tick(), size=size))


def grown(story, lines):
    return story.given(head_before_pushes=Head(changes=story.pull.latest_head.changes)).moved(lines=lines)


def undoing(story):
    return drafted(story, undoes=[story.raised().fixed().story.pull.head])


BRAKES = {
    "four pushes": (lambda s: pushes(s, 4), ""),
    "five pushes": (lambda s: pushes(s, 5), "Babysit has pushed 5 rounds of fixes, and more keep coming."),
    "a batch that was not pushed": (lambda s: pushes(s, 4).verified("failed"), ""),
    "let go on": (lambda s: pushes(released(pushes(s, 5)), 4), ""),
    "five more": (
        lambda s: pushes(released(pushes(s, 5)), 5),
        "Babysit has pushed 5 rounds of fixes, and more keep coming.",
    ),
    "grown a little": (lambda s: grown(pushes(s, 1), 209), ""),
    "ballooned": (lambda s: grown(pushes(s, 1), 210), "The diff outside tests has grown from 10 to 210 lines."),
    "large before any push": (lambda s: s.moved(lines=900), ""),
    "let go on at that size": (lambda s: pushes(released(grown(pushes(s, 1), 210), 210), 1), ""),
    "undoing a fix": (undoing, "A fix would undo an earlier one."),
    "undoing a person's commit": (lambda s: drafted(s, undoes=["a" * 40]), ""),
}


@pytest.mark.parametrize("row", BRAKES)
def test_why_the_brake_stops(row):
    steps, why = BRAKES[row]
    assert steps(Story()).overview().brake == why


def test_under_the_brake_commits_start_unticked():
    assert [told(action) for action in drafted(pushes(Story(), 5)).actions()] == ["commit", "reply"]


def test_a_reply_is_not_carried_over_to_the_draft_of_a_finding_that_was_split_off():
    story = Story()
    finding = story.raised().proven().drafted()
    story.approved()
    story.rows["fixes"].clear()  # it stays with the other claims
    finding.finding.round += 1
    finding.proven().drafted()
    assert [action.kind for action in story.overview().table.undecided] == ["commit", "reply"]
