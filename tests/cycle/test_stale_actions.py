"""An action on something that has moved on is refused with who did what, and no message says what is not so."""

import pytest

from babysit.agents.questions import RoleName
from babysit.cycle import approving, clearing, configuring, deciding, steering
from babysit.errors import Problem
from babysit.findings.models import Decision
from babysit.scope.models import Write
from tests.support.story import COLLEAGUE

Kind = Decision.Kind


def refusal(action, *arguments, **more):
    with pytest.raises(Problem) as refused:
        action(*arguments, **more)
    return str(refused.value)


def promises_of_work(team, finding):
    return [
        lambda: team.approved(team.person),
        lambda: approving.grant_standing(team.pull, team.person, 3),
        lambda: approving.push_anyway(team.pull, team.person, 1),
        lambda: approving.verify_again(team.pull, team.person, 1),
        lambda: approving.release_brake(team.pull, team.person),
        lambda: deciding.retry(finding, team.person, None, RoleName.PROVE, ""),
        lambda: steering.ask_for_review(team.pull, team.person),
    ]


def test_while_paused_no_work_is_promised_and_things_can_be_taken_back(team):
    (state,) = team.drafted("overflow")
    team.approved(team.person, "commit")
    approving.grant_standing(team.pull, team.person, 3)
    steering.pause(team.pull, team.colleague)
    team.clock.shift(300)
    for action in [*promises_of_work(team, state.finding), lambda: steering.pause(team.pull, team.person)]:
        assert "sample-colleague paused it 5 minutes ago." in refusal(action)
    assert approving.revoke(team.pull, team.person) == "Revoked the standing grant."
    assert approving.withdraw(team.pull, team.person, state.fix.approvals.get().pk).startswith("Withdrew")
    assert "drafted again once work is resumed" in approving.send_back(state.fix, team.person, "Otherwise.")

    configuring.pause_all(team.colleague, paused=True)
    assert steering.resume(team.pull, team.colleague).startswith("Resumed. All work is paused.")
    assert "sample-colleague resumed it just now." in refusal(steering.resume, team.pull, team.person)
    assert "All work is paused. sample-colleague paused it" in refusal(team.approved, team.person)


@pytest.mark.parametrize("end", ["merged", "closed", "unwatched"])
def test_nothing_is_done_to_a_pull_request_that_is_over(team, monkeypatch, end):
    (state,) = team.drafted("overflow")
    finding = state.finding
    if end == "unwatched":
        steering.unwatch(team.pull, team.colleague)
        cause = "is not watched. sample-colleague stopped watching it just now."
    else:
        team.on_github(monkeypatch, state=end)
        cause = f"is {end}. GitHub reported that just now."
    others = [
        lambda: deciding.decide(finding, team.person, None, Kind.DEFER, "", ""),
        lambda: deciding.decide_many(team.pull, team.person, {finding.pk: finding.round}, Kind.DEFER, ""),
        lambda: deciding.split(finding, team.person, None, 1),
        lambda: steering.pause(team.pull, team.person),
        lambda: steering.unwatch(team.pull, team.person),
        lambda: steering.read_now(team.pull),
        lambda: steering.constrain(team.pull, team.person, "Leave it.", ""),
        lambda: steering.waive(team.pull, team.person, "key", ""),
        lambda: clearing.clear(team.pull, team.person, [1]),
    ]
    for action in [*promises_of_work(team, finding), *others]:
        assert cause in refusal(action)
    assert "Nothing more comes of it" in approving.send_back(state.fix, team.person, "")
    if end == "merged":
        assert cause in refusal(steering.watch_again, team.pull, team.person)


def test_a_colleagues_decision_is_neither_replaced_nor_undone_unseen(team):
    (state,) = team.drafted("overflow")
    finding = state.finding
    undecided = team.browser.finding(finding.pk)
    deciding.decide(finding, team.colleague, None, Kind.DISMISS, "It is meant.", "")
    theirs = "sample-colleague dismissed it just now: “It is meant.”"
    assert theirs in refusal(deciding.decide, finding, team.person, None, Kind.DEFER, "", "")
    assert theirs in refusal(deciding.decide_many, team.pull, team.person, {finding.pk: finding.round}, Kind.DEFER, "")
    assert theirs in refusal(approving.send_back, state.fix, team.person, "")
    assert [theirs in undecided.press(button).text for button in ("Defer", "Investigate")] == [True, True]

    dismissed = team.browser.finding(finding.pk)
    assert deciding.decide(finding, team.colleague, None, Kind.DEFER, "", "") == "Deferred."
    assert "sample-colleague deferred it just now." in dismissed.press("Undo").text
    assert "Undid the decision." in team.browser.finding(finding.pk).press("Undo").text
    assert "sample-approver undid" in refusal(deciding.decide, finding, team.colleague, None, Kind.UNDO, "", "")

    deciding.retry(finding, team.colleague, None, RoleName.INVESTIGATE, "")
    assert "sample-colleague, just now: “Reopened." in undecided.press("Defer").text


def test_a_draft_that_was_sent_back_replaced_or_pushed_is_not_sent_back(team):
    (first,) = team.drafted("overflow")
    finding = first.finding
    old_page = team.browser.finding(finding.pk)
    note = f"Keep the old name. {'It is used elsewhere. ' * 20}The end."
    assert approving.send_back(first.fix, team.colleague, note).endswith("It will be drafted again.")
    assert "sample-colleague, just now: “Sent the fix back. Keep" in refusal(
        approving.send_back, first.fix, team.person, ""
    )
    (second,) = team.worked()
    assert "another draft by now" in old_page.press("Fix").text
    assert note in team.browser.finding(finding.pk).text
    assert note in team.browser.open("/-/history/").text

    team.approved(team.colleague)
    team.world.mishap = "crash after"
    team.sync()
    assert Write.objects.get().state == "sent"
    commit = second.fix.approvals.get()
    assert "being pushed right now" in refusal(approving.send_back, second.fix, team.person, "")
    assert "being sent right now" in refusal(approving.withdraw, team.pull, team.person, commit.pk)
    team.sync(3_600)
    pushed = f"pushed as {team.pull.head[:7]} just now, as approved by sample-colleague."
    assert pushed in refusal(approving.send_back, second.fix, team.person, "")
    assert pushed in refusal(approving.withdraw, team.pull, team.person, commit.pk)
    assert pushed in refusal(deciding.decide, finding, team.person, None, Kind.DEFER, "", "")
    assert pushed in refusal(deciding.retry, finding, team.person, None, RoleName.FIX, "")


def test_grants_approvals_and_batches_that_a_colleague_has_dealt_with(team):
    (state,) = team.drafted("overflow")
    assert refusal(approving.revoke, team.pull, team.person) == "There is no standing grant to revoke."
    approving.grant_standing(team.pull, team.colleague, 3)
    assert "sample-colleague gave it just now" in refusal(approving.grant_standing, team.pull, team.person, 3)
    approving.revoke(team.pull, team.colleague)
    assert "sample-colleague revoked the last one" in refusal(approving.revoke, team.pull, team.person)
    lapsed = state.fix.approvals.get()
    assert "sample-colleague revoked" in refusal(approving.withdraw, team.pull, team.person, lapsed.pk)

    team.approved(team.person, "commit")
    approval = state.fix.approvals.latest("pk")
    state.fix.approvals.update(held="GitHub refused.")
    assert "Its delivery is held. GitHub refused." in team.browser.finding(state.finding.pk).text
    approving.retry(team.pull, team.colleague, approval)
    assert "sample-colleague had it tried again" in refusal(approving.retry, team.pull, team.person, approval)

    def held_batch():
        members = [{"approval": approval.pk, "sha": "c" * 40}]
        when = approval.grant.at
        return team.pull.deliveries.create(head=team.pull.head, built_at=when, commits=members, result="unclear").pk

    batch = held_batch()
    approving.verify_again(team.pull, team.colleague, batch)
    assert "sample-colleague asked for it to be" in refusal(approving.push_anyway, team.pull, team.person, batch)
    batch = held_batch()
    approving.push_anyway(team.pull, team.colleague, batch)
    assert "sample-colleague chose to push" in refusal(approving.verify_again, team.pull, team.person, batch)

    approving.withdraw(team.pull, team.colleague, approval.pk)
    assert "sample-colleague withdrew it" in refusal(approving.withdraw, team.pull, team.person, approval.pk)
    assert "sample-colleague withdrew it" in refusal(approving.retry, team.pull, team.person, approval)
    assert refusal(approving.release_brake, team.pull, team.person) == "The work is not stopped."


def test_comments_constraints_waivers_and_merges_that_a_colleague_has_dealt_with(team):
    one, other = (state.finding for state in team.drafted("overflow", "rounding"))
    key = f"finding:{one.pk}:{one.round}:0:True"
    steering.waive(team.pull, team.colleague, key, "")
    assert "sample-colleague waived it" in refusal(steering.waive, team.pull, team.person, key, "")
    deciding.merge(one, team.colleague, None, other)
    merged = f"sample-colleague, just now: “Merged into finding {one.pk}.”"
    assert merged in refusal(deciding.merge, one, team.person, None, other)
    assert merged in refusal(deciding.decide, other, team.person, other.round, Kind.DEFER, "", "")

    seen = steering.constraints_digest(team.pull)
    steering.constrain(team.pull, team.colleague, "Theirs.", "", seen)
    assert "sample-colleague saved them" in refusal(steering.constrain, team.pull, team.person, "Mine.", "", seen)
    assert "nothing changed" in steering.constrain(team.pull, team.person, "Theirs.", "")

    team.comment(COLLEAGUE, "naming", in_a_thread=False)
    (claim,) = team.overview.findings[-1].facts.claims
    clearing.clear(team.pull, team.colleague, [claim.pk])
    assert "sample-colleague, just now: “Cleared" in refusal(clearing.clear, team.pull, team.person, [claim.pk])
    assert "sample-colleague, just now: “Cleared" in refusal(clearing.keep, team.pull, team.person, claim.pk)
    clearing.bring_back(team.pull, team.colleague, claim.pk)
    assert "sample-colleague, just now: “Brought" in refusal(clearing.bring_back, team.pull, team.person, claim.pk)
