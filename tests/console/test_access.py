"""Who may see and do what."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from babysit.scope.models import Grant
from tests.support import routes
from tests.support.driver import PASSWORD, Page, Person
from tests.support.sample import ADD

OWN = ("/accounts/logout/", "/-/account/")


def client_for(person):
    """Without the CSRF check, so that only the role stands in the way."""
    client = Client()
    if person:
        client.force_login(person.user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def paths(babysit, pull):
    babysit.settle(pull, ADD)
    return [path for path in routes.paths() if path not in routes.OPEN]


def test_a_stranger_gets_nothing_but_the_sign_in_page(paths):
    for path in paths:
        for answer in (Client().get(path), Client().post(path)):
            assert (answer.status_code, answer.url.partition("?")[0]) == (302, "/accounts/login/"), path
    assert [Client().get(path).status_code for path in routes.OPEN] == [200, 200, 410]


def test_a_viewer_reads_and_changes_nothing(paths):
    viewer = client_for(Person("viewer"))
    for path in paths:
        assert viewer.get(path).status_code in (
            (403,) if re.search("/team/|/proof/|/app/(created|installed)", path) else (200, 405)
        ), path
        assert path in OWN or viewer.post(path).status_code in (403, 405), path
    assert not Grant.objects.exists()


def test_an_approver_does_all_but_administer(paths, approver):
    for path in paths:
        forbidden = path in ("/-/team/", "/-/setup/")
        forbidden = forbidden or path.endswith(("/do/listen/", "/app/connect/", "/app/forget/"))
        is_hidden = re.search("/team/|/app/(created|installed)", path)
        assert client_for(approver).get(path).status_code in ((403,) if is_hidden else (200, 405)), path
        assert client_for(approver).post(path).status_code in (
            (403,) if forbidden else (200, 302, 400, 404, 405, 409)
        ), path


def test_every_change_needs_a_csrf_token(paths, admin):
    assert {admin.client.post(path).status_code for path in paths} == {403}


def test_another_host_is_refused_and_the_policy_is_strict(admin):
    assert admin.client.get("/", headers={"Host": "rebound.example"}).status_code == 400
    policy = admin.client.get("/").headers["Content-Security-Policy"]
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)


def test_sign_in_is_throttled(babysit):
    User.objects.create_user("sample-lead", password=PASSWORD)
    tries = [*["wrong"] * 5, PASSWORD]
    answers = [Client().post("/accounts/login/", {"username": "sample-lead", "password": each}) for each in tries]
    assert [answer.status_code for answer in answers] == [200] * 4 + [429] * 2


def follow(link, **typed):
    guest = type("Guest", (), {"client": Client(enforce_csrf_checks=True)})
    page = Page(guest, guest.client.get(link))
    return page.press("", **typed) if page.status == 200 else page


@pytest.mark.both_databases
def test_an_invitation_works_once_and_gives_its_role(admin):
    link = admin.open("/-/team/").press("Invite", role="viewer").soup.select_one("#link")["value"]
    typed = {"username": "sample-new", "password1": PASSWORD, "password2": PASSWORD}
    assert follow(link, **typed).path == "/"
    assert not User.objects.get(username="sample-new").is_staff
    assert follow(link, **typed).status == 410


def test_resetting_a_password_signs_the_person_out_and_lets_them_choose_another(admin, approver):
    link = admin.open("/-/team/").press("Reset password").soup.select_one("#link")["value"]
    assert approver.open("/").path == "/accounts/login/"
    follow(link, new_password1=PASSWORD, new_password2=PASSWORD)
    assert User.objects.get(pk=approver.user.pk).check_password(PASSWORD)


@pytest.mark.parametrize(("button", "typed"), [("Deactivate", {}), ("Set role", {"role": "viewer"})])
def test_taking_away_a_persons_role_ends_their_grants(babysit, hub, pull, admin, approver, button, typed):
    babysit.settle(pull, ADD)
    approver.scope(pull).press("Grant routine work")
    admin.open("/-/team/").press(button, **typed)
    babysit.sync()
    assert (hub.writes, Grant.objects.get().revoked_at is not None) == ([], True)
    assert len(admin.scope(pull).ticks) == 2
