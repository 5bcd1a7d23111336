"""Each person's own inbox."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from babysit.console import visits
from babysit.console.models import Handoff
from babysit.cycle import polling
from babysit.cycle.models import Summary, Turn
from babysit.findings.models import Finding
from babysit.pulls.models import Pull
from tests.support.driver import Person
from tests.support.sample import ADD, BRANCH, HALF


def lines(person):
    """Each line's group and step. The title and the news must count the same."""
    page = person.open("/")
    found = [
        (row.find_parent("section").h2.text.rsplit(" ", 1)[0], row.select_one("a.button").text)
        for row in page.soup.select("[data-row]")
    ]
    waiting = sum(group in ("Needs you", "Looks ready") for group, _ in found)
    assert page.soup.title.text.startswith(f"({waiting}) Inbox" if waiting else "Inbox")
    assert news(person)["waiting"] == waiting
    return found


def news(person):
    return person.client.get("/-/news/").json()


def is_new(person):
    return bool(person.open("/").soup.find(class_="tag", string="New"))


@pytest.mark.both_databases
def test_a_conflict_needs_the_author_and_nobody_else(babysit, pull, approver):
    pull.mergeable = "CONFLICTING"
    babysit.watch(pull)
    by_username = Person("viewer", "Sample-Author")
    by_login = Person("approver", "sample-other")
    by_login.open("/-/account/").press("Save", github_login="@sample-author")
    assert lines(approver) == [("Waiting on others", "Open")]
    assert lines(by_username) == lines(by_login) == [("Needs you", "Resolve on GitHub")]
    assert [each["text"] for each in news(by_login)["yours"]] == ["It conflicts with main."]
    assert news(approver)["yours"] == []
    pull.mergeable = None
    babysit.sync()
    assert lines(by_login) == [("Looks ready", "Merge on GitHub")]


@pytest.mark.both_databases
def test_a_viewer_is_needed_only_for_what_was_handed_to_them(babysit, pull, approver):
    ADD.raise_on(pull)
    babysit.watch(pull)
    viewer = Person("viewer")
    assert lines(viewer) == [("Waiting on others", "Open")]
    assert (len(news(approver)["notices"]), news(viewer)["notices"]) == (1, [])
    finding = Finding.objects.get()
    earlier = timezone.now() - timedelta(hours=3)
    Handoff.objects.create(finding=finding, to=viewer.user, by=approver.user, note="<b>Yours?</b>", at=earlier)
    assert lines(viewer) == [("Needs you", "Open the finding")]
    assert lines(approver) == [("Needs you", "Work the jobs")]
    page = viewer.open("/")
    assert "sample-approver handed you “add subtracts its operands”: <b>Yours?</b>" in page.text
    assert "waiting 3 h" in page.text
    assert page.soup.select_one("[data-row] a.button")["href"] == finding.get_absolute_url()
    approver.pull(pull).press("Stop watching")
    assert lines(viewer) == []


def test_what_is_new_since_my_last_visit_is_marked(babysit, pull, approver, clock):
    ADD.raise_on(pull)
    babysit.watch(pull)
    assert is_new(approver)
    clock(60)
    visits.note(Pull.objects.get(), approver.user)
    clock(60)
    assert (is_new(approver), is_new(Person("viewer"))) == (False, True)
    HALF.raise_on(pull)
    clock(60)
    assert is_new(approver)
    assert "waiting 3 min" in approver.open("/").text


def test_the_queries_do_not_grow_with_the_pull_requests(babysit, repo, approver):
    author = Person("approver", "sample-author")
    counted = []
    for _ in range(3):
        pull = repo.open_pull("Sample", BRANCH)
        pull.mergeable = "CONFLICTING"
        ADD.raise_on(pull)
        babysit.watch(pull)
        Handoff.objects.create(finding=Finding.objects.latest("pk"), to=author.user, by=approver.user)
        with CaptureQueriesContext(connection) as queries:
            author.open("/")
            news(author)
        counted.append(len(queries))
    assert len(set(counted)) == 1


def test_the_first_poll_after_an_upgrade_finds_whose_turn_it_is(babysit, pull):
    pull.mergeable = "CONFLICTING"
    babysit.watch(pull)
    polling.poll(polling.watched())
    babysit.sync()
    since = timezone.now() - timedelta(days=2)
    Turn.objects.all().delete()
    Summary.objects.update(waits={}, since=since)
    import_module("babysit.cycle.migrations.0003_turns_of_stored_summaries").make_due(apps, None)
    polling.poll(polling.watched())
    assert Pull.objects.get().needs_read  # and a read ends in an advance
    babysit.sync()
    assert lines(Person("viewer", "sample-author")) == [("Needs you", "Resolve on GitHub")]
    assert Summary.objects.get().since == since
