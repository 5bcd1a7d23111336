"""People see and approve what they may on GitHub."""

import re

import pytest
from django.test import Client

from babysit.console import accounts, screening
from babysit.findings.models import Finding
from babysit.learning import notes
from babysit.pulls.models import Pull, Repository
from babysit.scope.models import Grant
from tests.support import routes
from tests.support.driver import Person
from tests.support.sample import ADD, BRANCH, HALF

TRACES = re.compile(r"widgets|Add arithmetic|subtracts|calc\.py|codex|Halving", re.IGNORECASE)
SEARCHES = ("?q=add", "?file=calc", "?reviewer=cod", "?pull=1", "?outcome=reproduced", "?since=2020-01-01")


@pytest.fixture
def secret(app, babysit, hub, repo, pull, admin):
    """A private repository with something of every kind. Ada may write to it; Bo only to another."""
    repo.is_private = True
    repo.roles["sample-ada"] = "write"
    other = hub.repository("acme/gadgets")
    other.roles["sample-bo"] = "write"
    babysit.watch(other.open_pull("Another", {"other.py": ""}))
    babysit.settle(pull, ADD, HALF)
    admin.scope(pull).tick("", on=False).tick("Push", nth=1).press("Approve")
    admin.open("/acme/widgets/").press("Save")
    notes.add(Repository.named("acme/widgets"), "sample-rule", "A note on calc.py", admin.user)
    return pull


def test_every_route_with_an_id_is_screened():
    assert screening.SUBJECTS.keys() == routes.MODELS.keys()


@pytest.mark.both_databases
def test_no_page_export_or_search_shows_a_repository_that_one_cannot_read(secret, linked):
    ada, bo = linked("sample-ada"), linked("sample-bo")
    pk = Pull.objects.get(repository__name="acme/widgets").pk
    paths = [path for path in routes.paths(pk) if path not in routes.OPEN]
    paths += [f"/-/history/{search}".replace("pull=1", f"pull={pk}") for search in SEARCHES]
    paths += [f"{path}?repository=acme/widgets" for path in ("/", "/-/feedback/export/", "/-/reviewers/claims/")]

    def showing(person):
        pages = {path: person.client.get(path) for path in paths}
        texts = {
            path: page.content.decode(errors="replace").replace("acme%2Fwidgets", "") for path, page in pages.items()
        }
        return {path for path, text in texts.items() if TRACES.search(text.replace("repository=acme/widgets", ""))}

    listings = {"/", "/-/history/", "/-/feedback/", "/-/feedback/export/", "/-/news/", "/-/approve/", "/-/reviewers/"}
    assert showing(ada) >= listings | {"/-/reviewers/claims/", "/acme/widgets/pull/1/report.json"}
    assert showing(bo) == set()
    assert "acme/gadgets" in bo.open("/").text

    unchecked = Client()
    unchecked.force_login(bo.user, accounts.BACKEND)
    its_own = [path for path in paths if re.match(r"/acme/widgets/|/-/\w+/\d+/", path)]
    assert {answer.status_code for path in its_own for answer in (unchecked.get(path), unchecked.post(path))} == {404}
    answer = unchecked.post("/-/approve/", {"pull": pk, "action": f"{pk}:sample"}, follow=True)
    assert not TRACES.search(answer.content.decode())


def test_one_cannot_watch_or_be_handed_what_one_cannot_read(secret, linked, repo):
    ada, bo = linked("sample-ada"), linked("sample-bo")
    another = repo.open_pull("More", BRANCH)
    assert "sample-bo cannot read acme/widgets" in bo.open("/").press("Watch", url=another.url).text
    assert ada.open("/").press("Watch", url=another.url).path == "/acme/widgets/pull/2/"
    page = ada.finding(Finding.objects.earliest("pk").pk).press("Hand it over", to=bo.user.pk)
    assert "sample-bo cannot read acme/widgets on GitHub" in page.text


def test_write_access_is_asked_for_at_the_approval(app, babysit, hub, repo, pull, linked):
    repo.roles["sample-ada"] = "write"
    babysit.settle(pull, ADD)
    ada = linked("sample-ada")
    table, routine = ada.scope(pull), ada.open("/-/approve/")
    repo.roles["sample-ada"] = "read"
    for page in (table.press("Approve"), routine.press("Approve"), table.press("Grant routine work")):
        assert "needs write access to acme/widgets, which sample-ada lacks" in page.text
    assert ada.client.get("/-/news/").json()["waiting"] == 0

    repo.roles["sample-ada"] = "write"
    hub.fail("/collaborators/")
    assert "your access to acme/widgets is not known" in table.press("Approve").text
    assert "Link your GitHub account" in Person("approver").approve(pull).text
    assert not Grant.objects.exists()
    assert "Approved. Under way" in table.press("Approve").text


def test_access_that_is_taken_away_ends_the_view_and_the_standing_grant(app, babysit, repo, pull, linked, clock):
    repo.is_private = True
    repo.roles["sample-ada"] = "write"
    babysit.watch(pull)
    ada = linked("sample-ada")
    ada.scope(pull).press("Grant routine work")
    del repo.roles["sample-ada"]
    clock(301)
    assert (ada.pull(pull).status, Grant.objects.get().is_in_force) == (404, False)


def test_a_login_that_passed_to_someone_else_lends_no_access(app, babysit, hub, repo, pull, linked, clock):
    repo.is_private = True
    babysit.watch(pull)
    ada = linked("sample-ada")
    del hub.account_numbers["sample-ada"]
    repo.roles["sample-ada"] = "admin"
    clock(301)
    assert ada.pull(pull).status == 404
