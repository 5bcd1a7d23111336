"""Two people in real browsers. One acts on a page that the other, or GitHub, has made out of date."""

import re

import pytest
from playwright.sync_api import expect

from babysit.findings.models import Decision
from babysit.scope.models import Approval
from tests.support.long_review import long_review
from tests.support.sample import ADD

PULL = "/acme/widgets/pull/1/"
SCOPE = f"{PULL}authorize/"


def press(page, label):
    with page.expect_navigation():
        page.get_by_role("button", name=label).first.click()


def is_told(page, words):
    expect(page.locator("main")).to_contain_text(words)
    page.errors[:] = [error for error in page.errors if "status of 40" not in error]  # the browser logs a refusal


@pytest.fixture
def open_table(signed_in, page):
    """Opens the scope page, as one that has had no live update since. Gives the console's address."""

    def opened():
        url = signed_in("approver")
        page.route("**/*seen=*", lambda route: route.fulfill(status=204))
        page.goto(url + SCOPE)
        return url

    return opened


def test_a_decision_after_a_colleagues_is_refused_and_its_note_is_kept(babysit, hub, page, colleague, open_table):
    long_review(babysit, hub, 1, to_decide=[0])
    colleague.goto(open_table() + SCOPE)
    colleague.get_by_label("Note on").fill("On purpose.")
    press(colleague, "Dismiss")
    page.get_by_label("Note on").fill("Next week.")
    press(page, "Defer")
    is_told(page, "sample-second dismissed it")
    expect(page.get_by_label("Note on")).to_have_value("Next week.")
    assert [decision.kind for decision in Decision.objects.all()] == ["dismissed"]


@pytest.mark.parametrize(
    ("what", "told"),
    [
        ("Pause", "sample-second paused it"),
        ("Stop watching", "sample-second stopped watching it"),
        ("merged", "is merged. GitHub reported that"),
        ("closed", "is closed. GitHub reported that"),
    ],
)
def test_approving_is_refused_once_work_has_stopped(babysit, hub, page, colleague, open_table, what, told):
    pull = long_review(babysit, hub, 1)
    url = open_table()
    if what in ("merged", "closed"):
        pull.state = what
        babysit.sync()
    else:
        colleague.goto(url + PULL)
        press(colleague, what)
    page.get_by_label("Text", exact=True).fill("My own words.")
    press(page, "Approve:")
    is_told(page, told)
    page.goto(url + SCOPE)
    expect(page.locator("#scope")).to_contain_text("My own words.")
    assert not Approval.objects.exists()


def test_what_a_colleague_had_pushed_is_neither_sent_back_nor_withdrawn(babysit, pull, page, colleague, open_table):
    babysit.settle(pull, ADD)
    url = open_table()
    colleague.route("**/*seen=*", lambda route: route.fulfill(status=204))
    colleague.goto(url + SCOPE)
    press(colleague, "Approve:")
    babysit.sync()
    pushed = re.compile(f"pushed as {pull.head[:7]} .*, as approved by sample-second")

    page.get_by_label("Note on").fill("Put b first.")
    press(page, "Send back")
    is_told(page, pushed)
    press(colleague, "Withdraw")
    expect(colleague.locator("main")).to_contain_text(pushed)
    assert babysit.outcomes(pull) == ["fixed"]
