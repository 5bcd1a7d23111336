"""The team's own GitHub App."""

import base64
import gzip
import json

import pytest

from babysit.cycle import polling
from babysit.errors import Problem
from babysit.github import apps
from babysit.github.errors import NotFound
from babysit.pulls import access, vault
from babysit.pulls.models import App, Installation, InstallationToken, Site
from babysit.text import mask
from tests.support import github_app
from tests.support.sample import ADD, BRANCH, Case, diff

BOT = "babysit-for-acme[bot]"


def manifest_of(admin):
    return json.loads(admin.open("/-/setup/?organization=").soup.select_one("[name=manifest]")["value"])


def test_the_manifest_asks_for_little_and_for_webhooks_only_where_they_can_come(admin, settings):
    manifest = manifest_of(admin)
    written = [name for name, level in manifest["default_permissions"].items() if level == "write"]
    assert (written, manifest["public"]) == (["contents", "pull_requests", "actions", "issues"], False)
    assert "hook_attributes" not in manifest
    settings.PUBLIC_URL = "https://babysit.example.com"
    assert manifest_of(admin)["hook_attributes"] == {"url": "https://babysit.example.com/-/hook/"}


def test_the_owner_is_asked_for_first(admin):
    assert "Create the App" not in admin.open("/-/setup/").text


def test_an_app_that_this_browser_did_not_ask_for_is_not_used(admin, hub):
    form = admin.open("/-/setup/?organization=").soup.select_one("form:has([name=manifest])")
    page = github_app.agree(admin, f"{form['action']}x", {"manifest": form.input["value"]})
    assert (page.status, App.current()) == (400, None)
    assert "did not ask GitHub for that App" in page.text


@pytest.mark.both_databases
def test_it_delivers_under_its_own_name_and_keeps_its_secrets(app, babysit, hub, pull, admin, tmp_path, settings):
    (thread,) = babysit.settle(pull, ADD)
    assert f"each write goes out as {BOT}" in admin.scope(pull).text
    admin.approve(pull)
    babysit.sync()
    assert [(write.kind, write.by) for write in hub.writes] == [("push", BOT), ("reply", BOT), ("resolve", BOT)]
    assert pull.repository.git("log", "-1", "--format=%an", pull.head) == BOT
    assert (thread.resolved, babysit.state(pull)) == (True, "ready")

    babysit.run("backup", backup := tmp_path / "backup.gz")
    kept = [gzip.decompress(backup.read_bytes())]
    kept += [file.read_bytes() for file in settings.HOME.rglob("*") if file.is_file()]
    kept += [admin.open(path).response.content for path in ("/-/setup/", "/-/history/", "/-/account/")]
    signed_in = app.sign_ins[0]
    secrets = [app.pem.splitlines()[1], app.client_secret, *app.tokens, signed_in.token, signed_in.refresh_token]
    assert [secret for secret in secrets if any(secret.encode() in content for content in kept)] == []


def test_a_token_reaches_one_repository_and_is_renewed_before_it_ends(app, babysit, hub, pull, clock):
    other = hub.repository("acme/gadgets").open_pull("More", BRANCH)
    babysit.watch(pull)
    babysit.watch(other)
    with access.github("acme/widgets") as client, pytest.raises(NotFound):
        client.rest("GET", "/repos/acme/gadgets")

    clock(49 * 60)
    assert len(app.tokens) == 2
    clock(2 * 60)
    assert len(app.tokens) == 4
    clock(10 * 60, poll=False)
    polling.poll(polling.watched())
    assert [each.read_error for each in polling.watched()] == ["", ""]


def test_a_repository_that_was_renamed_meanwhile_is_followed(app, babysit, pull, clock):
    babysit.watch(pull)
    pull.repository.rename("gizmos")
    clock(2 * 3600)
    assert polling.watched()[0].repository.name == "acme/gizmos"


def take_checks(app):
    del app.installations[0].permissions["checks"]
    InstallationToken.objects.all().delete()


@pytest.mark.parametrize(
    ("mishap", "words", "link"),
    [
        (lambda app: app.uninstall("acme"), "is not installed on acme/widgets", "/installations/new"),
        (lambda app: app.install("acme", []), "is not installed on acme/widgets", "/installations/new"),
        (lambda app: setattr(app.installations[0], "is_suspended", True), "is suspended", "/settings/installations/"),
        (take_checks, "lacks these permissions on acme: checks (read)", "/babysit-for-acme/permissions"),
    ],
)
def test_losing_the_installation_stops_writes_with_one_message_and_loses_nothing(
    app, babysit, hub, pull, admin, monkeypatch, mishap, words, link
):
    babysit.settle(pull, ADD)
    admin.approve(pull)
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)  # which must not take over
    mishap(app)
    with pytest.raises(Problem):
        babysit.sync()
    assert hub.writes == []
    assert [code for code, text in babysit.reasons(pull).items() if words in text] == ["unreadable"]
    assert "Waits for a maintainer" in admin.pull(pull).soup.select_one(f".reason:has(a[href*='{link}'])").text

    app.install("acme")
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push", "reply", "resolve"]


def test_a_change_to_a_workflow_names_the_permission_and_goes_once_it_is_granted(app, babysit, hub, pull, admin):
    patch = ADD.patch + diff(".github/workflows/note.yml", "", "name: Note\n")
    babysit.settle(pull, Case(ADD.comment, ADD.line, ADD.proof, ADD.message, patch))
    admin.approve(pull)
    babysit.sync()
    assert "give it the permission workflows (write)" in babysit.reasons(pull)["write_held"]
    app.installations[0].permissions["workflows"] = "write"
    admin.scope(pull).press("Try again")
    babysit.sync()
    assert hub.writes[0].kind == "push"


def test_the_token_serves_other_owners_and_each_has_its_own_quota(app, babysit, hub, pull, admin, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)
    elsewhere = hub.repository("other/tools").open_pull("More", BRANCH)
    babysit.watch(pull)
    babysit.watch(elsewhere)
    assert [each.snapshot.sender for each in polling.watched()] == [BOT, hub.viewer]

    hub.set_remaining("graphql", 5)
    for _ in range(2):
        polling.poll(polling.watched())
    assert ["paused until" in each.read_error for each in polling.watched()] == [False, True]
    assert Installation.objects.get().quotas["graphql"]["remaining"] > 4000 > Site.load().quotas["graphql"]["remaining"]
    assert "The App on acme has used" in admin.open("/").text


def test_what_was_approved_under_one_name_does_not_go_under_another(babysit, hub, pull, admin):
    babysit.settle(pull, ADD)
    admin.approve(pull)
    github_app.set_up(admin, hub)
    babysit.sync()
    assert hub.writes == []
    assert f"go out as {hub.viewer}, and Babysit now writes as {BOT}" in babysit.reasons(pull)["write_held"]


def test_a_table_that_showed_another_name_approves_nothing(babysit, hub, pull, admin):
    babysit.settle(pull, ADD)
    page = admin.scope(pull)
    github_app.set_up(admin, hub)
    babysit.sync()
    page = page.press("Approve")
    assert (page.status, "Nothing was approved. Under whose name" in page.text) == (409, True)
    assert "Approved. Under way" in page.press("Approve").text


def test_secrets_that_cannot_be_read_are_asked_for_again(app, babysit, pull, admin):
    babysit.watch(pull)
    App.objects.update(**dict.fromkeys(("private_key", "client_secret"), f"{vault.SEALED}under another key"))
    InstallationToken.objects.update(token=f"{vault.SEALED}under another key")
    page = admin.open("/-/setup/")
    assert "The App's private key was encrypted with a key" in page.text
    old_key, new_key = app.pem, app.new_key().replace("\n", "\r\n")
    assert "Give a client secret" in page.press("Use this App", private_key=new_key).text
    given = {"client_secret": app.client_secret}
    assert "not an App's private key" in page.press("Use this App", private_key="sample", **given).text
    assert "rejected the App's key" in page.press("Use this App", private_key=old_key, **given).text
    assert "Connected the App" in page.press("Use this App", private_key=new_key, **given).text
    babysit.sync()
    assert babysit.state(pull) == "ready"


def test_another_key_takes_the_apps_secrets_and_peoples_tokens_along(app, babysit, pull, admin, settings):
    settings.FORMER_KEYS, settings.SECRET_KEY = [settings.SECRET_KEY], "another sample key"
    settings.HOME.mkdir(exist_ok=True)
    assert "Encrypted 2 saved secrets" in babysit.run("rekey")
    settings.FORMER_KEYS = []
    babysit.watch(pull)
    assert vault.unseal(admin.user.link.token, "It") == app.sign_ins[0].token


def test_without_the_app_the_token_serves_again(app, babysit, hub, pull, admin, monkeypatch):
    babysit.watch(pull)
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)
    assert "It still exists on GitHub" in admin.open("/-/setup/").press("Forget the App").text
    babysit.sync()
    assert polling.watched()[0].snapshot.sender == hub.viewer


def test_the_local_github_refuses_a_jwt_that_lasts_too_long(app, monkeypatch):
    monkeypatch.setattr(apps, "JWT_SECONDS", 700)
    with apps.client_for(access.server(), app.number, app.pem) as client, pytest.raises(Problem, match="rejected"):
        apps.describe(client)


TOKEN = "ghs_1234567_eyJhbGciOiJFUzI1NiJ9.eyJzYW1wbGUiOjF9.c2FtcGxl-c2ln_bmF0dXJl"


@pytest.mark.parametrize(
    "form", [TOKEN, f"ghs_{'a1' * 18}", base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()]
)
def test_an_installations_token_is_masked_in_every_form(form):
    assert mask(f"It sent {form}.") == mask(f"It sent ghp_{'a' * 36}.") != f"It sent {form}."


def test_no_secret_reaches_a_sandbox(app, babysit, pull, settings):
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD)
    looking = f"env; cat /proc/*/environ .git/config {settings.HOME}/secret-key; ls -R {settings.HOME}; echo LOOKED"
    seen = str(babysit.call(babysit.next("prove"), "run", command=looking))
    assert "LOOKED" in seen
    assert [secret for secret in (*app.tokens, app.client_secret, settings.SECRET_KEY, "***") if secret in seen] == []
