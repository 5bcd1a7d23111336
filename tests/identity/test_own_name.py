"""Writes that go out under the approver's own name."""

import pytest

from babysit.errors import Later
from babysit.pulls import links
from babysit.pulls.models import Link
from tests.support import github_app
from tests.support.sample import BOT, DOUBLE, PERSON

APP = "babysit-for-acme[bot]"


@pytest.fixture
def ada(linked, repo, babysit, pull):
    repo.roles["sample-ada"] = "write"
    babysit.settle(pull, DOUBLE, author=PERSON)
    return linked("sample-ada")


def as_herself(page):
    return {page.soup.select_one("select[name^=as-]")["name"]: "me"}


def approve_as_herself(ada, pull):
    page = ada.scope(pull).tick("Reply")
    return page.press("Approve", **as_herself(page))


def test_a_reply_to_a_person_goes_out_as_the_app_unless_they_choose(ada, babysit, hub, pull):
    ada.approve(pull, everything=True)
    babysit.sync()
    assert [write.by for write in hub.writes] == [APP]


def test_the_choice_is_kept_and_the_reply_is_known_again_after_a_lost_answer(ada, babysit, hub, pull):
    page = ada.scope(pull).tick("Reply")
    page.press("Save my edits", **as_herself(page))
    assert "to go out as sample-ada" in ada.approve(pull).text
    hub.fail("/replies", after=True, how="drop")
    babysit.sync()
    assert [(write.kind, write.by) for write in hub.writes] == [("reply", "sample-ada")]
    assert [len(finding["claims"]) for finding in babysit.status(pull)["findings"]] == [1]


def test_a_command_for_a_bot_goes_out_as_the_approver(app, linked, repo, babysit, hub, pull):
    repo.roles["sample-ada"] = "write"
    babysit.watch(pull)
    ada = linked("sample-ada")
    ada.open("/acme/widgets/").press("Save", expected_reviewers=BOT)
    pull.comment(BOT, "You have reached your Codex usage limits for code reviews.")
    babysit.sync()
    page = ada.scope(pull)
    assert "review again as sample-ada" in page.text
    page.tick("review again").press("Approve")
    babysit.sync()
    assert [(write.by, write.body.split("\n")[0]) for write in hub.writes] == [("sample-ada", "@codex review")]


def test_a_revoked_sign_in_holds_that_reply_until_it_is_renewed(ada, app, babysit, hub, pull):
    approve_as_herself(ada, pull)
    app.revoke("sample-ada")
    babysit.sync()
    assert hub.writes == []
    assert "sample-ada, whose GitHub sign-in has ended" in babysit.reasons(pull)["write_held"]
    assert "Your GitHub sign-in has ended" in ada.open("/-/account/").text

    github_app.sign_in(ada, "sample-ada")
    ada.scope(pull).press("Try again")
    babysit.sync()
    assert [write.by for write in hub.writes] == ["sample-ada"]


def test_it_does_not_go_under_an_account_that_was_linked_since(ada, babysit, hub, pull):
    approve_as_herself(ada, pull)
    Link.objects.filter(person=ada.user).delete()
    github_app.sign_in(ada, "sample-bo")
    babysit.sync()
    assert hub.writes == []
    assert "go out as sample-ada, and sample-ada is now linked to sample-bo" in babysit.reasons(pull)["write_held"]


def test_a_persons_spent_quota_stops_nothing_else(ada, app, babysit, hub, pull):
    approve_as_herself(ada, pull)
    app.peoples_quotas["sample-ada"]["core"].reset(0)
    babysit.sync()
    babysit.sync()
    assert (hub.writes, "sample-ada: GitHub's rate limit" in babysit.reasons(pull)["retrying"]) == ([], True)


@pytest.mark.both_databases
def test_only_one_worker_renews_a_sign_in(ada, app, babysit, hub, pull, clock, monkeypatch):
    approve_as_herself(ada, pull)
    clock(9 * 3600, poll=False)
    provider = links.provider

    def while_another_worker_tries():
        with pytest.raises(Later, match="being renewed"), links.client(ada.user, "sample-ada"):
            pass
        return provider()

    monkeypatch.setattr(links, "provider", while_another_worker_tries)
    hub.requests.clear()
    babysit.sync()
    assert [write.by for write in hub.writes] == ["sample-ada"]
    assert hub.requests.count("POST /login/oauth/access_token") == 1
    assert Link.objects.get(person=ada.user).renewing_until is None
