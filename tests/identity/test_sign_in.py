"""Signing in with GitHub."""

from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User

from babysit.pulls.models import Link
from tests.support.driver import PASSWORD, Person
from tests.support.github_app import Stranger, agree, sign_in, visit


def test_a_github_account_alone_opens_nothing(app):
    User.objects.create_user("sample-ada")  # a name that is the same proves nothing
    stranger = Stranger()
    page = sign_in(stranger, "sample-ada")
    assert (page.status, "belongs to nobody here" in page.text) == (400, True)
    assert visit(stranger, "/").path == "/accounts/login/"


def test_a_linked_person_signs_in_until_they_are_deactivated(linked, admin):
    linked("sample-ada")
    assert sign_in(Stranger(), "sample-ada", "/accounts/login/github/?next=/-/history/").path == "/-/history/"
    assert sign_in(Stranger(), "sample-ada", "/accounts/login/github/?next=//example.com/").path == "/"
    admin.open("/-/team/").press("Deactivate")
    assert "has been deactivated" in sign_in(Stranger(), "sample-ada").text


def test_a_login_that_passed_to_someone_else_opens_nothing(linked, hub):
    linked("sample-ada")
    hub.account_numbers["sample-ada-2"] = hub.account_numbers.pop("sample-ada")
    assert sign_in(Stranger(), "sample-ada").status == 400
    assert sign_in(Stranger(), "sample-ada-2").path == "/"
    assert Link.objects.get(person__username="sample-ada").login == "sample-ada-2"


@pytest.mark.both_databases
def test_an_invitation_admits_one_account_with_its_role(app, admin):
    link = admin.open("/-/team/").press("Invite", role="viewer").soup.select_one("#link")["value"]
    guest = Stranger()
    start = visit(guest, urlsplit(link).path).soup.find("a", string="Join with GitHub")["href"]
    assert sign_in(guest, "sample-ada", start).path == "/"
    assert not User.objects.get(username="sample-ada").is_staff
    assert sign_in(Stranger(), "sample-bo", start).status == 400

    page = visit(guest, "/-/account/").press("Set a password", new_password1=PASSWORD, new_password2=PASSWORD)
    assert "Change password" in page.text


def test_a_sign_in_that_another_browser_began_is_refused(app, hub):
    address = visit(Stranger(), "/accounts/login/github/")
    victim = Stranger()
    visit(victim, "/accounts/login/github/")
    assert "did not begin that sign-in" in agree(victim, address, login=hub.viewer).text


def test_only_an_admin_undoes_a_link(linked, admin):
    ada = linked("sample-ada")
    assert "Ask an admin to unlink you" in sign_in(ada, "sample-bo").text
    assert "linked to someone else" in sign_in(Person("approver"), "sample-ada").text
    assert not ada.open("/-/account/").soup.select("[name=github_login]")
    assert "They now see every repository" in admin.open("/-/team/").press("Unlink").text
    assert not Link.objects.filter(person=ada.user).exists()
