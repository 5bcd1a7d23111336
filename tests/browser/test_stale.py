"""Two people in real browsers. One acts on a page that the other, or GitHub, has made out of date."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from babysit.findings.models import Decision
from babysit.pulls.models import Pull, Repository
from babysit.scope import brake
from babysit.scope.models import Approval, Grant
from tests.support.long_review import long_review
from tests.support.sample import ADD, PERSON

PULL = "/acme/widgets/pull/1/"
SCOPE = f"{PULL}authorize/"


def press(page, label):
    with page.expect_navigation():
        page.get_by_role("button", name=label).first.click()


def is_told(page, words):
    expect(page.locator("main")).to_contain_text(words)
    page.errors[:] = [error for error in page.errors if "status of 40" not in error]  # the browser logs a refusal


def quoted(words):
    """The colleague's line of the history, as a refusal gives it."""
    return re.compile(f"sample-second, [^:]*: “{re.escape(words)}")


def stop_live_updates(page):
    page.route("**/*seen=*", lambda route: route.fulfill(status=204))


def unfold(page, summary):
    page.locator("summary").filter(has_text=summary).first.click()


class Pair:
    """The colleague always gets there first."""

    def __init__(self, url, page, colleague):
        self.url = url
        self.page = page
        self.colleague = colleague

    def open(self, path, *folds):
        for tab in (self.page, self.colleague):
            tab.goto(self.url + path)
            for summary in folds:
                unfold(tab, summary)

    def race(self, theirs, mine, told):
        press(self.colleague, theirs)
        press(self.page, mine)
        is_told(self.page, told)


@pytest.fixture
def pair(signed_in, page, colleague):
    stop_live_updates(page)
    stop_live_updates(colleague)
    return Pair(signed_in("approver"), page, colleague)


@pytest.fixture
def open_table(signed_in, page):
    """Opens the scope page, as one that has had no live update since. Gives the console's address."""

    def opened():
        url = signed_in("approver")
        stop_live_updates(page)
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
    stop_live_updates(colleague)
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


def test_grants_and_held_deliveries_that_a_colleague_has_dealt_with(babysit, pull, page, pair):
    babysit.settle(pull, ADD)
    Repository.objects.update(verify="exit 1")  # which fails without the fix too, and so holds the push
    watched = Pull.objects.get()
    for _ in range(brake.MOST_PASSES):
        watched.deliveries.create(head="a" * 40, built_at=timezone.now(), pushed_at=timezone.now(), result="passed")

    pair.open(SCOPE)
    page.get_by_label("Text", exact=True).fill("My own words.")
    pair.race("Grant routine work", "Grant routine work", "sample-second gave it")
    pair.open(SCOPE)
    pair.race("Revoke", "Revoke", "sample-second revoked the last one")
    assert Grant.objects.get().person.username == "sample-second"
    pair.open(SCOPE)
    pair.race("Go on anyway", "Go on anyway", "sample-second let it go on")
    assert watched.releases.count() == 1

    page.goto(pair.url + SCOPE)
    expect(page.get_by_label("Text", exact=True)).to_have_value("My own words.")
    press(page, "Approve:")
    watched.approvals.filter(kind="commit", withdrawn=False).update(held="GitHub refused.")
    pair.open(SCOPE)
    pair.race("Try again", "Try again", "sample-second had it tried again")

    babysit.sync()
    pair.open(SCOPE)
    pair.race("Verify again", "Push anyway", "sample-second asked for it to be verified again")
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]
    pair.open(SCOPE)
    pair.race("Push anyway", "Verify again", "sample-second chose to push it anyway")
    assert watched.deliveries.filter(discarded=True).count() == 1

    pair.open(SCOPE)
    pair.race("Withdraw", "Withdraw", "sample-second withdrew it")


def test_findings_that_a_colleague_has_dealt_with(babysit, hub, page, colleague, pair):
    pull = long_review(babysit, hub, 2, to_decide=[0, 1])
    first, second = (babysit.finding(pull, f"claim {number}.") for number in range(2))
    finding = f"/-/findings/{first}/"

    page.goto(pair.url + PULL + "?selected=all")
    page.get_by_label("Reason for the selected").fill("All for later.")
    colleague.goto(pair.url + finding)
    colleague.get_by_label("Reason for the decision").fill("On purpose.")
    pair.race("Dismiss", "Defer the selected", "sample-second dismissed it")
    expect(page.get_by_label("Reason for the selected")).to_have_value("All for later.")
    expect(page.locator(f"#f{second} [name=selected]")).to_be_checked()
    assert [decision.kind for decision in Decision.objects.all()] == ["dismissed"]

    pair.open(finding)
    pair.race("Undo", "Undo", "sample-second undid the decision")

    pair.open(finding)
    page.get_by_label("A hint for the agent").fill("Read the caller.")
    pair.race("Investigate", "Investigate", quoted("Reopened."))
    is_told(page, "Read the caller.")

    pair.open(finding, "Same cause as another")
    pair.race("Merge it", "Merge it", quoted(f"Reopened. Finding {second} was merged into it."))
    pair.open(finding)
    pair.race("Split off", "Split off", quoted("Reopened. It was split."))
    assert len(babysit.outcomes(pull)) == 2

    pair.open(finding, "Hand it to a colleague")
    press(colleague, "Hand it over")
    pair.open(finding)
    pair.race("End the hand-off", "End the hand-off", quoted("Ended its hand-off"))


def test_comments_constraints_and_waivers_that_a_colleague_has_dealt_with(babysit, hub, page, colleague, pair):
    pull = long_review(babysit, hub, 1, to_decide=[0])
    pull.comment(PERSON, "Thanks for this.")
    pull.comment("sample-stranger", "It is slow.", association="NONE")
    babysit.sync()

    pair.open(PULL, "Waive")
    page.get_by_label("Why it is waived").first.fill("It can wait.")
    pair.race("Stop waiting", "Stop waiting", "sample-second waived it")
    is_told(page, "It can wait.")

    pair.open(PULL)
    page.get_by_label("What every agent is told").fill("Leave the retries alone.")
    colleague.get_by_label("Protected paths").fill("migrations/*")
    pair.race("Save constraints", "Save constraints", "sample-second saved them")
    is_told(page, "Leave the retries alone.")
    assert Pull.objects.values_list("constraints", "protected_paths").get() == ("", "migrations/*")

    for mine in ("Clear the ticked", "Keep as a claim"):
        pair.open(PULL)
        for tab in (page, colleague):
            tab.get_by_label(f"{PERSON} wrote").check()
        pair.race("Clear the ticked", mine, quoted("Cleared"))
        pair.open(PULL, "Ignored comments")
        pair.race("Undo", "Undo", quoted("Brought"))

    pair.open(PULL)
    pair.race("Admit", "Admit", "sample-second admitted it")
    pair.open(PULL)
    pair.race("Pause", "Pause", "sample-second paused it")
    pair.open(PULL)
    pair.race("Resume", "Resume", "sample-second resumed it")
