"""The table of findings in a real browser: nothing typed is lost, only Approve approves, and the keyboard is enough."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from babysit.scope.models import Approval
from tests.support.driver import PASSWORD, Person
from tests.support.long_review import judge, long_review
from tests.support.sample import ADD, BOT, CALC, patch

PULL = "/acme/widgets/pull/1/"
SCOPE = f"{PULL}authorize/"


def row(page, number):
    return page.locator("[data-row]", has_text=f"[m{number}.py:1]")


def text(page, number):
    return row(page, number).get_by_label("Text", exact=True)


def box(page, number):
    return row(page, number).get_by_role("checkbox").first


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def leave_by(page, control):
    """The page saves its edits first, so it may still be there when the click returns."""
    with page.expect_navigation():
        control.click()


def approve(page):
    leave_by(page, page.locator("#approve"))


def forgive(page, status):
    """The browser logs the status of a refused request."""
    page.errors[:] = [error for error in page.errors if str(status) not in error]


@pytest.fixture
def three(babysit, hub, signed_in, page):
    pull = long_review(babysit, hub, 3, to_decide=[2])
    page.goto(signed_in("approver") + SCOPE)
    return pull


def test_edits_and_unticks_outlive_a_reload_other_actions_and_a_withdrawn_approval(three, page):
    text(page, 0).fill("My **own** words.")
    box(page, 0).uncheck()
    saved(page)
    expect(row(page, 0).locator(".draft .prose strong")).to_have_text("own")
    page.reload()
    expect(text(page, 0)).to_have_value("My **own** words.")
    expect(box(page, 0)).not_to_be_checked()

    text(page, 1).fill("Typed just before a decision.")
    row(page, 2).get_by_label("Note on").fill("It goes next week.")
    row(page, 2).get_by_role("button", name="Defer").click()
    expect(row(page, 2)).to_contain_text("Deferred by sample-approver. It goes next week.")
    expect(text(page, 1)).to_have_value("Typed just before a decision.")

    text(page, 1).fill("Typed just before leaving.")
    leave_by(page, page.get_by_role("link", name="Findings"))
    page.get_by_role("link", name="Authorize").click()
    box(page, 2).uncheck()
    approve(page)
    assert [approval.text for approval in Approval.objects.all()] == ["Typed just before leaving."]

    text(page, 0).fill("Typed just before withdrawing.")
    page.get_by_role("button", name="Withdraw").click()
    expect(text(page, 1)).to_have_value("Typed just before leaving.")
    expect(text(page, 0)).to_have_value("Typed just before withdrawing.")
    expect(box(page, 2)).not_to_be_checked()


def test_edits_outlive_a_push_and_a_row_whose_evidence_changes_is_unticked(babysit, pull, signed_in, page, colleague):
    babysit.settle(pull, ADD)
    url = signed_in("approver")
    page.goto(url + SCOPE)
    page.get_by_label("Commit message").fill("Add, at last")
    page.get_by_label("Text", exact=True).fill("Done in {commit}.")
    saved(page)
    pull.push({"calc.py": CALC + "# More.\n"})
    babysit.sync()
    page.reload()
    expect(page.get_by_label("Commit message")).to_have_value("Add, at last")
    expect(page.locator("[name=action]:checked")).to_have_count(2)

    colleague.goto(url + SCOPE)
    colleague.get_by_label("Note on").fill("Put b first.")
    colleague.get_by_role("button", name="Send back").click()
    expect(colleague.locator(".messages")).to_contain_text("drafted again")
    babysit.submit(babysit.next("fix"), {"message": "Add the other way", "patch": patch("a - b", "b + a")})
    approve(page)
    expect(page.get_by_role("alert")).to_contain_text("Nothing was approved")
    forgive(page, 409)
    page.goto(url + SCOPE)
    expect(page.locator("[name=action]:checked")).to_have_count(0)
    expect(page.get_by_label("Text", exact=True)).to_have_value("Done in {commit}.")
    expect(page.get_by_label("How Babysit's draft changed").first).to_contain_text("+ Add the other way")
    expect(page.locator("[data-row]")).to_contain_text("sample-second sent it back. Put b first.")
    assert not Approval.objects.exists()

    page.get_by_label("Reply to").check()
    expect(page.locator(".bar")).to_contain_text("Left out: 1 reply whose commit is not ticked.")
    expect(page.locator("#approve")).to_have_text("Approve")


def test_an_older_tab_does_not_repeat_its_untick_over_a_newer_tabs_tick(three, page, browser):
    box(page, 0).uncheck()
    saved(page)
    newer = browser.new_context(storage_state=page.context.storage_state()).new_page()
    newer.goto(page.url)
    box(newer, 0).check()
    saved(newer)
    newer.close()
    text(page, 1).fill("Typed in the older tab.")
    saved(page)
    page.reload()
    expect(box(page, 0)).to_be_checked()


def test_edits_outlive_an_expired_sign_in_and_nothing_is_approved(three, page):
    Session.objects.all().delete()
    page.route("**/*seen=*", lambda route: route.fulfill(status=204))  # so that this page is still open when it is sent
    text(page, 0).fill("Typed too late.")
    expect(page.locator("#saved")).to_contain_text("Your sign-in has expired.")
    forgive(page, 401)
    box(page, 1).uncheck()
    approve(page)
    page.get_by_label("Username").fill("sample-approver")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("Your edits are kept, and nothing was approved")).to_be_visible()
    expect(text(page, 0)).to_have_value("Typed too late.")
    expect(box(page, 1)).not_to_be_checked()
    assert not Approval.objects.exists()
    forgive(page, 401)


def test_two_people_see_each_other_and_the_second_chooses_a_wording(three, page, colleague):
    colleague.goto(page.url)
    text(colleague, 0).press("Control+Home")
    colleague.keyboard.type("Thanks. ")
    text(colleague, 1).fill("Never sent.")
    saved(colleague)
    expect(page.get_by_text("Also at this table: sample-second")).to_be_visible()
    expect(page.locator("#edited")).to_contain_text("sample-second: Sample claim 0")

    text(page, 0).fill("Mine.")
    approve(page)
    expect(row(page, 0).get_by_role("alert")).to_contain_text("another wording")
    forgive(page, 409)
    expect(text(page, 0)).to_have_value("Mine.")
    row(page, 0).get_by_role("button", name="Use this wording").click()
    expect(text(page, 0)).to_have_value(re.compile(r"^Thanks\. .*approved by sample-approver\.", re.DOTALL))
    approve(page)
    page.get_by_text("Approved. Under way: post 2 replies.").wait_for()

    colleague.reload()
    told = colleague.locator(".notice", has_text="sample-approver approved it in other words")
    expect(told).to_contain_text("Never sent.")


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without"])
def test_enter_approves_nothing_and_approve_does(three, page, browser, scripts):
    tab = browser.new_context(storage_state=page.context.storage_state(), java_script_enabled=scripts).new_page()
    tab.goto(page.url)
    tab.get_by_label("Rationale for the feedback log").first.press("Enter")
    box(tab, 0).press("Enter")
    text(tab, 0).fill("Mine.")
    box(tab, 1).uncheck()
    if not scripts:
        tab.get_by_role("button", name="Save my edits").click()
    assert not Approval.objects.exists()
    approve(tab)
    tab.get_by_text("Approved. Under way: post 1 reply.").wait_for()
    assert [approval.text for approval in Approval.objects.all()] == ["Mine."]
    tab.close()


def test_a_long_review_is_cleared_from_the_keyboard(babysit, hub, signed_in, page):
    pull = long_review(babysit, hub, 18, to_decide=[4, 11])
    page.goto(signed_in("approver") + SCOPE)
    expect(page.locator(".opened")).to_have_count(0)

    page.keyboard.type("je")  # the most severe is first
    expect(text(page, 3)).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.type("On purpose.")
    for key in ("Escape", "o", "j", "x"):
        page.keyboard.press(key)
    expect(box(page, 7)).not_to_be_checked()

    page.keyboard.type("n")
    for number, keys in ((11, ["Tab"]), (4, ["Tab", "Tab"])):
        expect(row(page, number).get_by_role("link", name="Open")).to_be_focused()
        page.keyboard.type("d")
        expect(row(page, number).get_by_label("Note on")).to_be_focused()
        page.keyboard.type("We know.")
        with page.expect_navigation():
            for key in (*keys, "Enter"):
                page.keyboard.press(key)
    page.keyboard.type("b")
    expect(page.locator(":focus")).to_have_text("Approve: Post 17 replies")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    babysit.sync()
    replies = [[comment.body.splitlines()[0] for comment in thread.comments[1:]] for thread in pull.threads]
    assert [replies[number] for number in (3, 7, 11, 4)] == [
        ["On purpose."],
        [],
        ["No change made. We know."],
        ["Left for later. We know."],
    ]


def test_focus_selection_and_open_rows_survive_a_live_update(babysit, hub, signed_in, page):
    pull = long_review(babysit, hub, 4)
    Person("approver", "sample-second")
    page.set_viewport_size({"width": 1200, "height": 500})
    page.goto(signed_in("approver") + PULL + "?sort=file")
    page.keyboard.type("jxjjo")
    row(page, 2).get_by_label("Note on").fill("Half a thought")
    saved(page)
    page.keyboard.press("Escape")
    top = row(page, 2).bounding_box()["y"]

    pull.thread(BOT, "calc.py", 2, "A claim that sorts first.")
    babysit.sync()
    expect(page.locator("[data-row]")).to_have_count(5)
    expect(row(page, 2).get_by_role("link", name="Open")).to_be_focused()
    expect(row(page, 2).get_by_label("Note on")).to_have_value("Half a thought")
    expect(box(page, 0)).to_be_checked()
    assert row(page, 2).bounding_box()["y"] == pytest.approx(top, abs=1)


def test_a_row_that_changed_does_not_open_under_its_old_tick(babysit, hub, signed_in, page):
    pull = long_review(babysit, hub, 16)
    page.goto(signed_in("approver") + SCOPE)
    Person("approver", "sample-second").finding(babysit.finding(pull, "claim 5.")).press("Investigate")
    judge(babysit, pull, 5, reason="It is for another reason.")
    row(page, 5).get_by_role("link", name="Open").click()
    expect(row(page, 5)).to_contain_text("This row has changed since the page was loaded.")
    page.get_by_role("link", name="Load the new scope").click()
    expect(text(page, 5)).to_have_value(re.compile("another reason"))
    expect(box(page, 5)).not_to_be_checked()
