"""A repository that requires an approver other than the author."""

import pytest

from babysit.cycle import approving
from babysit.errors import Problem
from babysit.pulls.logins import Logins
from babysit.pulls.models import Event, Pull, Repository
from babysit.scope import approvers
from babysit.scope.models import Approval, Grant
from tests.support.driver import Person
from tests.support.sample import ADD

PAGE = "/acme/widgets/"


@pytest.fixture
def author(babysit):
    return Person("approver", "sample-author")


@pytest.fixture
def thread(babysit, pull):
    """With a reply that waits for approval."""
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD, "skip")
    return thread


def require(admin):
    return admin.open(PAGE).press("Require another approver")


def go_by(person, login):
    person.open("/-/account/").press("Save", github_login=login)


def objection(person):
    return approvers.objection(Pull.objects.get(), person.user)


@pytest.mark.parametrize(
    ("known_as", "begins"),
    [
        (Logins("sample-author"), "You wrote this"),
        (Logins("sample-other", frozenset({"sample-author"})), "You have gone by Sample-Author"),
        (Logins("sample-other", frozenset({"sample-third"})), ""),
    ],
)
def test_who_counts_as_the_author(known_as, begins):
    said = approvers.to_author(Pull(repository=Repository(name="acme/widgets"), author="Sample-Author"), known_as)
    assert said.startswith(begins)
    assert bool(said) == bool(begins)


def test_only_an_admin_changes_the_rule_and_other_settings_leave_it(babysit, pull, admin, author):
    babysit.watch(pull)
    require(admin)
    page = author.open(PAGE)
    assert "Let authors approve" not in page.text
    token = page.soup.find(attrs={"name": "csrfmiddlewaretoken"})["value"]
    assert author.client.post(PAGE, {"approver": "anyone", "csrfmiddlewaretoken": token}).status_code == 403
    for person in (author, admin):
        person.open(PAGE).press("Save")
    assert objection(author)
    admin.open(PAGE).press("Let authors approve")
    assert not objection(author)
    assert list(
        Event.objects.filter(text__startswith="acme/widgets now").order_by("pk").values_list("actor", "text")
    ) == [
        ("sample-admin", "acme/widgets now requires an approver other than the author."),
        ("sample-admin", "acme/widgets now lets authors approve."),
    ]


def test_the_author_is_refused_and_a_colleague_approves(babysit, pull, thread, admin, author):
    opened_before = author.scope(pull)
    opened_before.tick("")
    require(admin)
    assert "Ask a colleague to approve." in opened_before.press("Approve").text
    with pytest.raises(Problem, match="other than the author"):
        approving.grant_standing(Pull.objects.get(), author.user, 3)
    assert not Grant.objects.exists()
    inbox = author.open("/")
    assert (inbox.soup.title.text, "Approve routine items" in inbox.text) == ("Inbox · Babysit", False)
    assert "Review and approve" in admin.open("/").text
    admin.approve(pull, everything=True)
    babysit.sync()
    assert len(thread.comments) == 2


@pytest.mark.both_databases
@pytest.mark.parametrize("standing", [False, True])
def test_what_the_author_granted_before_the_rule_is_not_written(babysit, pull, thread, admin, author, standing):
    author.approve(pull, everything=True)
    if standing:
        approving.grant_standing(Pull.objects.get(), author.user, 3)
    require(admin)
    babysit.sync()
    assert len(thread.comments) == 1
    assert not Grant.objects.filter(revoked_at=None).exists()
    assert "Withdrew what sample-author had approved" in admin.open("/-/history/").text
    assert "approval_needed" in babysit.reasons(pull)


def test_a_changed_login_is_told_and_still_counts_until_an_admin_clears_it(babysit, pull, thread, admin, approver):
    require(admin)
    approver.approve(pull, everything=True)
    go_by(approver, "Sample-Author")
    assert not Approval.objects.filter(withdrawn=False).exists()
    for login in ("sample-other", ""):
        go_by(approver, login)
        assert objection(approver).startswith("You have gone by sample-author")
    assert "Review and approve" not in approver.open("/").text
    assert "Now goes by sample-other on GitHub, and no longer by sample-author." in admin.open("/-/history/").text
    team = admin.open("/-/team/")
    assert "formerly sample-author, sample-other" in team.text
    team.press("Clear former logins")
    assert not objection(approver)


def test_a_login_does_not_hide_the_username(babysit, pull, admin, author, django_assert_num_queries):
    babysit.watch(pull)
    require(admin)
    go_by(author, "sample-other")
    current = Pull.current(Pull.objects.get().pk)
    with django_assert_num_queries(1):
        assert approvers.objection(current, author.user)
