"""Saved secrets: encrypted at rest, moved to another key, and asked for again where the key is lost."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from babysit.agents.models import Pause
from babysit.pulls import vault
from babysit.pulls.models import Event, Secret, Site
from tests.support.installation import Failed
from tests.support.sample import ADD

RELEASED = Path(__file__).parents[1] / "operations/releases/0.1.1.sqlite3.gz"
SAVED = {
    "github_token": "sample-token-1",
    "agent_key": "sample-agent-key-2",
    "webhook_url": "http://127.0.0.1:9/sample-hook-3",
}
FORGOTTEN = "sample-forgotten-token-4"
SHOW = "from babysit.pulls.models import Secret; print(*(Site.load().secret(Secret(name)) for name in {names}))"


def shown(installation):
    return installation.run("shell", "-v0", "-c", SHOW.format(names=list(SAVED))).split()


def readable_in(folder, secrets):
    files = [file for file in folder.rglob("*") if file.is_file()]
    contents = {
        file: gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files
    }
    return {file.name for file, content in contents.items() for secret in secrets if secret.encode() in content}


def change_key(settings):
    settings.SECRET_KEY = "another sample key"
    settings.FORMER_KEYS = []


def test_a_sealed_secret_opens_only_with_its_key(settings):
    sealed = vault.seal("sample")
    assert ("sample" in sealed, vault.seal(sealed), vault.unseal(sealed, "It")) == (False, sealed, "sample")
    key = settings.SECRET_KEY
    change_key(settings)
    with pytest.raises(vault.OtherKey, match="It was encrypted with a key that this machine does not have"):
        vault.unseal(sealed, "It")
    settings.FORMER_KEYS = [f"{key}\n"]
    assert vault.unseal(sealed, "It") == "sample"


@pytest.mark.own_database
def test_what_a_release_stored_is_encrypted_and_leaves_no_copy(installation):
    installation.home.mkdir()
    file = installation.home / "babysit.sqlite3"
    file.write_bytes(gzip.decompress(RELEASED.read_bytes()))
    with closing(sqlite3.connect(file, isolation_level=None)) as database:  # left open, so that its log stays
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("PRAGMA secure_delete=OFF")
        database.execute("UPDATE pulls_site SET github_token = ?", [FORGOTTEN * 2000])
        database.execute("UPDATE pulls_site SET github_token = ?, agent_key = ?, webhook_url = ?", list(SAVED.values()))
        secrets = [*SAVED.values(), FORGOTTEN]
        assert readable_in(installation.home, secrets)
        assert shown(installation) == list(SAVED.values())
        assert readable_in(installation.home, secrets) == set()
    (before_the_upgrade,) = (installation.home / "backups").iterdir()
    installation.run("restore", before_the_upgrade)
    assert shown(installation) == list(SAVED.values())


@pytest.mark.both_databases
def test_a_restore_without_the_key_keeps_the_evidence_and_asks_again(installation, hub, pull, tmp_path):
    del installation.env["GITHUB_TOKEN"]
    save = f"Site.change(github_token={hub.token!r})"
    installation.run("shell", "-c", save)
    installation.settle(pull, ADD)
    installation.run("backup", backup := tmp_path / "backup.gz")
    assert hub.token.encode() not in gzip.decompress(backup.read_bytes())
    assert readable_in(installation.home, [hub.token]) == set()

    (installation.home / "secret-key").unlink()
    assert "The saved GitHub token was encrypted with a key" in installation.run("restore", backup)
    assert installation.outcomes(pull) == ["reproduced"]
    with pytest.raises(Failed, match="Save it again on the Set-up page"):
        installation.sync()
    assert installation.state(pull) == "unknown"
    installation.run("shell", "-c", save)
    installation.sync()
    assert installation.state(pull) == "blocked"


@pytest.mark.both_databases
def test_the_key_can_be_shared_and_changed(installation):
    installation.run("shell", "-c", f"Site.change(**{SAVED})")
    installation.env["BABYSIT_SECRET_KEY"] = "a sample key to share"
    assert "Encrypted 3 saved secrets" in installation.run("rekey")
    (installation.home / "secret-key").unlink()  # as on another machine
    assert shown(installation) == list(SAVED.values())

    installation.env["BABYSIT_SECRET_KEY"] = "the next sample key"
    with pytest.raises(Failed, match=r"Nothing was changed.*BABYSIT_OLD_SECRET_KEY"):
        installation.run("rekey")
    installation.env["BABYSIT_OLD_SECRET_KEY"] = "a sample key to share"
    installation.run("rekey")
    del installation.env["BABYSIT_OLD_SECRET_KEY"]
    assert shown(installation) == list(SAVED.values())


def test_the_set_up_page_names_each_secret_that_it_cannot_read(babysit, admin, settings, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    Site.change(**SAVED, agent="anthropic:sample")
    Site.objects.update(**dict.fromkeys(SAVED, f"{vault.SEALED}under another key"))
    page = admin.open("/-/setup/")
    assert [secret for secret in SAVED if f"{Secret(secret).label} was encrypted" not in page.text] == []
    page = page.press("Save", github_token="sample-token-5")
    assert Secret.GITHUB_TOKEN.label not in page.text
    assert Site.load().secret(Secret.GITHUB_TOKEN) == "sample-token-5"


def test_an_agents_key_that_cannot_be_read_pauses_its_jobs_and_says_why(babysit, pull, settings):
    Site.change(agent="anthropic:sample", agent_key="sample-key")
    change_key(settings)
    ADD.raise_on(pull)
    babysit.watch(pull)
    assert "The saved API key was encrypted with a key" in Pause.objects.get().text
    assert babysit.outcomes(pull) == ["pending"]


def test_a_webhook_that_cannot_be_read_stops_no_work(babysit, pull, settings):
    Site.change(webhook_url=SAVED["webhook_url"])
    change_key(settings)
    babysit.watch(pull)
    assert babysit.state(pull) == "ready"
    assert Event.objects.filter(text__contains="A notice was not sent. The saved webhook was encrypted").exists()
