"""The table's buttons and live updates, without JavaScript."""

from babysit.console.models import Edit, Handoff
from babysit.scope.models import Approval
from tests.support.driver import Person
from tests.support.long_review import judge, long_review


def test_a_part_is_ticked_and_approved_now_and_the_rest_later(babysit, hub, approver):
    pull = long_review(babysit, hub, 4)
    approver.scope(pull).press("Untick all")
    minor = approver.pull(pull, "authorize/?severity=minor").press("Tick all shown")
    assert [ticked for _, ticked in minor.ticks] == [True, True]
    assert "post 2 replies" in minor.edit("meant to be 0", "Mine.").press("Approve").text
    assert [ticked for _, ticked in approver.scope(pull).ticks] == [False, False]
    babysit.sync()
    assert "Your edit" not in approver.scope(pull).press("Tick all shown").press("Approve").text
    assert (Approval.objects.count(), Edit.objects.filter(value="Mine.").count()) == (4, 0)


def test_many_findings_are_decided_at_once_or_not_at_all(babysit, hub, approver):
    pull = long_review(babysit, hub, 3, to_decide=[0, 1])
    stale = approver.pull(pull, "?selected=all")
    refused = approver.pull(pull, "?outcome=unsure&selected=all").press("Dismiss the selected")
    assert ("Give a reason" in refused.text, len(refused.soup.select("[name=selected][checked]"))) == (True, 2)
    assert "Dismissed 2 findings." in refused.press("Dismiss the selected", reason="On purpose.").text
    assert babysit.outcomes(pull) == ["dismissed", "dismissed", "skip"]

    refused = stale.press("Defer the selected", reason="Next week.")
    assert refused.soup.select_one("#reason").text.strip() == "Next week."
    assert babysit.outcomes(pull) == ["dismissed", "dismissed", "skip"]


def test_a_finding_is_handed_on_with_a_note_that_never_reaches_github(babysit, hub, approver):
    pull = long_review(babysit, hub, 1, to_decide=[0])
    second = Person("approver", "sample-second")
    to = {f"to-f{babysit.finding(pull, 'claim 0')}": second.user.pk}
    assert "Handed it to sample-second." in approver.scope(pull).note("You know this best.").press("Hand to", **to).text
    for page in (second.scope(pull), second.finding(babysit.finding(pull, "claim 0")), second.open("/-/history/")):
        assert "You know this best." in page.text
    assert (len(second.scope(pull).soup.select(".mine")), len(approver.scope(pull).soup.select(".mine"))) == (1, 0)
    second.scope(pull).note("On purpose.").press("Dismiss").press("Approve")
    babysit.sync()
    assert "know this" not in pull.threads[0].comments[1].body
    assert not Handoff.objects.exists()


def test_edits_sent_after_a_sign_in_expired_go_to_nobody_else(babysit, hub, approver):
    pull = long_review(babysit, hub, 1)
    page = approver.scope(pull).edit("meant to be", "Private words.")
    del approver.client.cookies["babysit_session"]
    assert page.press("Approve").path == "/accounts/login/"
    approver.client.force_login(Person("admin").user, "django.contrib.auth.backends.ModelBackend")
    assert "Private words." not in approver.scope(pull).text
    assert (Edit.objects.exists(), Approval.objects.exists()) == (False, False)


def test_a_poll_gets_nothing_until_its_page_changes(babysit, hub, approver):
    pull = long_review(babysit, hub, 1)
    pages = (approver.pull(pull), approver.scope(pull), approver.open("/"))
    polls = [page.soup.select_one("#live")["hx-get"] for page in pages]

    def answers():
        return [approver.client.get(poll, headers={"HX-Request": "true"}).status_code for poll in polls]

    assert answers() == [204] * 3
    pull.title = "Renamed"
    babysit.sync()
    assert answers() == [200] * 3


def test_a_wording_is_taken_only_as_it_was_shown(babysit, hub, approver):
    pull = long_review(babysit, hub, 1)
    second = Person("approver", "sample-second")
    second.scope(pull).edit("meant to be", "First.").press("Save my edits")
    page = approver.scope(pull)
    second.scope(pull).edit("First.", "Second.").press("Save my edits")
    assert "That wording has been changed" in page.press("Use this wording").text
    assert not Edit.objects.filter(person=approver.user).exists()


def test_unticking_and_ticking_all_leave_a_changed_row_marked_and_unticked(babysit, hub, approver):
    pull = long_review(babysit, hub, 2)
    page = approver.scope(pull)
    approver.finding(babysit.finding(pull, "claim 0")).press("Investigate")
    judge(babysit, pull, 0, reason="It is for another reason.")
    page = page.press("Untick all").press("Tick all shown")
    assert ([ticked for _, ticked in page.ticks], "Changed since" in page.text) == ([True, False], True)


def test_a_rows_note_and_choices_outlive_a_refusal_and_an_undo(babysit, hub, approver):
    pull = long_review(babysit, hub, 1, to_decide=[0])
    logged = f"logged-f{babysit.finding(pull, 'claim 0')}"
    refused = approver.scope(pull).press("Dismiss", **{logged: "REJECT"})
    assert refused.soup.select_one(f"[name={logged}] [selected]")["value"] == "REJECT"
    undone = refused.note("It is wrong.").press("Dismiss").note("On second thoughts.").press("Undo")
    assert undone.soup.select_one("[name^=note-]").text.strip() == "On second thoughts."
    assert babysit.outcomes(pull) == ["unsure"]
