import pytest

from tests.support import github_app
from tests.support.driver import Person


@pytest.fixture
def app(babysit, hub, repo, admin, monkeypatch):
    """The local GitHub's side of the App, which is all that Babysit has: there is no token."""
    monkeypatch.delenv("GITHUB_TOKEN")
    return github_app.set_up(admin, hub)


@pytest.fixture
def linked(app):
    """Makes an approver who is linked to this login."""

    def make(login):
        person = Person("approver", login)
        github_app.sign_in(person, login)
        return person

    return make
