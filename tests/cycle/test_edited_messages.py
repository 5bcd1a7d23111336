"""An edited commit message is the one that is shown and quoted afterwards."""

import json

from babysit.cycle import approving
from babysit.scope.actions import Action, Reply
from babysit.state import messages
from babysit.state.messages import Rewording

MINE = "Guard the total\n\nIt overflowed."
QUOTED = "The change: Guard the total."


def posted(team):
    team.sync()
    return [comment.body for comment in team.world.threads[0].comments[1:]]


def test_it_is_in_the_title_the_history_the_pages_and_the_reply(team):
    (state,) = team.drafted("overflow")
    team.approved(team.person, message=MINE)
    (reply,) = posted(team)
    assert QUOTED in reply
    assert state.fix.approvals.get().title == "Guard the total"
    naming_it = team.pull.events.filter(text__contains="Guard the total").values_list("text", flat=True)
    assert sorted(text.split()[0] for text in naming_it) == ["Approved:", "Pushed"]
    assert MINE in team.browser.finding(state.finding.pk).response.text
    assert team.browser.open(f"/-/fixes/{state.fix.pk}/patch/").response.text.startswith("# Guard the total\n")
    report = json.loads(team.browser.pull(team.pull, "report.json").response.content)
    assert report["findings"][0]["fix"]["message"] == MINE


def test_a_reply_that_is_approved_later_is_shown_with_it(team):
    team.drafted("overflow")
    team.approved(team.person, "commit", MINE)
    assert posted(team) == []
    (reply,) = team.approved(team.person, "reply")
    assert (QUOTED in reply.text, QUOTED in posted(team)[0]) == (True, True)


def test_an_approved_reply_is_asked_about_again_when_its_commit_gets_another_subject(team):
    (state,) = team.drafted("overflow")
    team.approved(team.person)
    approving.withdraw(team.pull, team.person, state.fix.approvals.get().pk)
    team.approved(team.person, "commit", MINE)
    assert posted(team) == []
    assert [QUOTED in action.text for action in team.overview.table.asking] == [True]


def test_a_reply_that_quotes_it_is_withdrawn_with_its_commit(team):
    (state,) = team.drafted("overflow")
    team.approved(team.person, message=MINE)
    assert "and 1 reply quoting" in approving.withdraw(team.pull, team.person, state.fix.approvals.get().pk)
    team.approved(team.person)
    assert "The change: Mend it." in posted(team)[0]


def reply_of(text, *findings):
    terms = Reply(source="T", thread="T", resolve=False, parts=[])
    return Action(key="reply", title="Reply", terms=terms, text=text, findings=findings)


def test_of_fixes_that_share_a_subject_only_the_edited_one_is_quoted_anew():
    reply = reply_of("Fixed in {commit 1}. Old.\nFixed in {commit 2}. Old.\nFixed in abc. Old.", 1, 2)
    for reworded, line in [(Rewording(2, "Old.", "New."), 1), (Rewording(2, "Old.", "New.", "abc"), 2)]:
        rows = messages.requoted(reply.text, reply, [reworded]).splitlines()
        assert [number for number, row in enumerate(rows) if "New." in row] == [line]


def test_quoting_anew_twice_changes_nothing_more():
    reply = reply_of("Fixed in {commit}. Add.", 1)
    longer = [Rewording(1, "Add.", "Add. Really.")]
    once = messages.requoted(reply.text, reply, longer)
    assert once == messages.requoted(once, reply, longer) == "Fixed in {commit}. Add. Really."
