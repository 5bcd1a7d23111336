"""People see and approve what they may on GitHub."""

import re

import pytest
from django.test import Client

from babysit.console import accounts, screening
from babysit.errors import Problem
from babysit.findings.models import Finding
from babysit.learning import notes
from babysit.pulls import sight
from babysit.pulls.models import Event, Pull, Repository
from babysit.scope.models import Approval, Grant
from tests.support import github_app, routes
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


def test_one_who_renamed_their_account_has_access_again_once_they_sign_in(app, babysit, hub, repo, pull, linked, clock):
    repo.is_private = True
    repo.roles["sample-ada-2"] = "write"
    babysit.watch(pull)
    ada = linked("sample-ada")
    hub.account_numbers["sample-ada-2"] = hub.account_numbers.pop("sample-ada")
    github_app.sign_in(ada, "sample-ada-2")
    assert ada.pull(pull).status == 200


def test_a_repository_that_babysit_loses_takes_nobodys_grant(app, babysit, repo, pull, linked, clock):
    repo.roles["sample-ada"] = "write"
    babysit.watch(pull)
    ada = linked("sample-ada")
    ada.scope(pull).press("Grant routine work")
    app.installations[0].chosen = []  # its tokens hold, and GitHub answers 404
    with pytest.raises(Problem):
        clock(301)
    assert Grant.objects.get().is_in_force
    assert "is not installed on acme/widgets" in ada.pull(pull).text


def test_an_admin_hears_of_a_repository_that_the_installation_leaves_out(babysit, hub, pull, admin):
    babysit.watch(pull)
    authorizing = github_app.agree(admin, github_app.create(admin))
    hub.apps[0].installations[0].chosen = []
    github_app.agree(admin, authorizing, login=hub.viewer)
    assert admin.pull(pull).status == 404
    assert "is not installed on acme/widgets" in admin.open("/-/setup/").press("Test", test="github").text


def test_a_standing_grant_from_before_the_app_waits_for_its_persons_access(babysit, hub, repo, pull, admin, approver):
    babysit.watch(pull)
    approver.scope(pull).press("Grant routine work")
    github_app.set_up(admin, hub)
    babysit.settle(pull, ADD)
    assert not Approval.objects.exists()
    assert "suspended until GitHub confirms" in admin.scope(pull).text

    repo.roles["sample-ada"] = "write"
    github_app.sign_in(approver, "sample-ada")
    babysit.sync()
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push", "reply", "resolve"]


def test_only_someone_with_write_access_sends_a_held_write_again(app, babysit, hub, pull, admin, linked):
    babysit.settle(pull, ADD)
    admin.approve(pull)
    Approval.objects.update(held="A sample refusal.")
    reader = linked("sample-bo")
    assert "which sample-bo lacks" in reader.scope(pull).press("Try again").text
    assert not Approval.objects.filter(held="").exists()


def test_a_token_that_is_not_told_of_access_lets_any_approver_reply(app, babysit, hub, linked, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)
    upstream = hub.repository("other/tools")
    upstream.can_push = False
    pull = upstream.open_pull("More", BRANCH)
    babysit.watch(pull)
    assert "now goes ahead" in linked("sample-ada").scope(pull).press("Grant routine work").text


@pytest.mark.both_databases
def test_a_hidden_repository_hides_no_event_of_one_with_a_longer_name(babysit, pull):
    babysit.watch(pull)
    for text in ("Sample: ACME/Widgets.", "Sample: acme/widgets-2", "Sample: big-acme/widgets"):
        Event.tell(text, "someone")
    seen = sight.Sight(hidden=frozenset([Repository.objects.get().pk])).events().order_by("pk")
    assert [event.text for event in seen] == ["Sample: acme/widgets-2", "Sample: big-acme/widgets"]
