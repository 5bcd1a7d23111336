"""Backups, upgrades, and data that earlier releases wrote."""

import errno
import gzip
import json
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from babysit.errors import Problem
from babysit.pulls import reading
from tests.support import shop, unfinished
from tests.support.installation import Failed, Installation, eventually, new_postgres_database
from tests.support.sample import ADD, DOUBLE, HALF

RELEASES = sorted(file.with_suffix("") for file in (Path(__file__).parents[1] / "operations/releases").glob("*.json"))
UNFINISHED = sorted((Path(__file__).parents[1] / "operations/releases/unfinished").glob("*.gz"))
DELIVERY = ("push", "reply", "resolve")
KEPT_AS_IT_IS = ("findings_", "proofs_", "scope_", "environments_", "agents_", "learning_feedback", "auth_user")


def tables(installation, file):
    installation.run("backup", file)
    found = {}
    for line in map(json.loads, gzip.decompress(file.read_bytes()).splitlines()[1:]):
        if isinstance(line, dict):
            found[table := line["table"]] = []
        else:
            found[table].append(line)
    return found


def as_far_as(released, value):
    """Without the fields that later releases added."""
    if isinstance(released, dict):
        return {key: as_far_as(released[key], value[key]) for key in released}
    if isinstance(released, list):
        return [as_far_as(*pair) for pair in zip(released, value, strict=True)]
    return value


def searched(installation, text):
    code = f"from babysit.console import search; print(Event.objects.filter(search.by_text({text!r})).count())"
    return int(installation.run("shell", "-v0", "-c", code))


@pytest.mark.own_database
def test_a_backup_made_while_running_moves_everything_to_postgresql(installation, hub, pull, tmp_path):
    installation.settle(pull, ADD, DOUBLE)
    installation.approve(pull)
    installation.run("backup", early := tmp_path / "early")
    server = installation.serve()
    eventually(lambda: all(thread.resolved for thread in pull.threads))
    eventually(lambda: installation.state(pull) == "ready")
    before, status = tables(installation, backup := tmp_path / "backup"), installation.status(pull)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "already running" in installation.attempt("restore", backup).stderr
    installation.stop(server)

    with Installation(tmp_path / "moved", hub) as moved:
        moved.env["DATABASE_URL"] = new_postgres_database()
        moved.run("restore", backup)
        assert tables(moved, tmp_path / "again") == before
        assert moved.status(pull)["findings"] == status["findings"]
        moved.settle(pull, HALF)
        assert moved.outcomes(pull) == ["fixed", "not_reproduced", "reproduced"]

    # A backup from before the delivery must not deliver it again.
    written = len(hub.writes)
    for thread in pull.threads:
        thread.resolved = False
    assert "What was there before is in" in installation.run("restore", early)
    installation.sync()
    assert [write.kind for write in hub.writes[written:]] == ["resolve"]


@pytest.mark.both_databases
def test_a_damaged_backup_changes_nothing(installation, pull, tmp_path):
    installation.watch(pull)
    installation.run("backup", backup := tmp_path / "backup")
    backup.write_bytes(backup.read_bytes()[:-20])
    with pytest.raises(Failed, match="not a whole Babysit backup"):
        installation.run("restore", backup)
    assert installation.state(pull) == "ready"


@pytest.mark.both_databases
def test_an_upgrade_backs_up_first_and_an_older_program_refuses_newer_data(installation, pull):
    installation.watch(pull)
    assert stat.S_IMODE(installation.home.stat().st_mode) == 0o700
    installation.run("migrate", "console", "zero")
    assert "backed up in" in installation.attempt("status", pull.url).stderr
    (backup,) = (installation.home / "backups").iterdir()
    installation.run("restore", backup)
    assert installation.state(pull) == "ready"
    later = "INSERT INTO django_migrations (app, name, applied) VALUES ('pulls', '9999_later', '2030-01-01')"
    installation.run("shell", "-c", f"from django.db import connection; connection.cursor().execute({later!r})")
    with pytest.raises(Failed, match="written by a newer Babysit"):
        installation.status(pull)


@pytest.mark.parametrize("flag", ["-h", "--help"])
@pytest.mark.own_database
def test_asking_for_help_upgrades_nothing(installation, flag):
    installation.run("migrate", "console", "zero")
    assert "usage:" in installation.run("demo", flag)
    assert not (installation.home / "backups").exists()


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@pytest.mark.own_database
def test_a_database_written_by_a_release_opens_whole(installation, release, tmp_path):
    """These files stay for good. Each holds the sample pull request, approved and delivered."""
    installation.home.mkdir()
    file, dump = installation.home / "babysit.sqlite3", Path(f"{release}.sql.gz")
    if not dump.exists():
        file.write_bytes(gzip.decompress(Path(f"{release}.sqlite3.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        if dump.exists():
            database.executescript(gzip.decompress(dump.read_bytes()).decode())
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        counts = {
            n: database.execute(f"SELECT count(*) FROM {n}").fetchone()[0] for n in names if n.startswith(KEPT_AS_IT_IS)
        }
    status = installation.json("status", "sample/ledger#1", "--json")
    expected = json.loads(Path(f"{release}.json").read_text())
    assert as_far_as(expected, status["findings"]) == expected
    assert {
        name: len(rows) for name, rows in tables(installation, tmp_path / "backup").items() if name in counts
    } == counts
    assert (found := searched(installation, "Started watching")) == 1
    with closing(sqlite3.connect(file)) as database:  # three keep each of the search's indexes up to date
        assert database.execute("SELECT count(*) FROM sqlite_master WHERE type = 'trigger'").fetchone() == (9,)
    installation.run("restore", f"{release}.backup.gz")
    assert installation.json("status", "sample/ledger#1", "--json")["findings"] == status["findings"]
    assert searched(installation, "Started watching") == found


@pytest.mark.parametrize("recording", UNFINISHED, ids=lambda file: file.name)
@pytest.mark.own_database
def test_what_a_release_left_unfinished_is_finished(installation, hub, recording):
    pulls = unfinished.open_pulls(hub)
    if recording.name.endswith(".backup.gz"):
        installation.run("restore", recording)
    else:
        installation.home.mkdir()
        (installation.home / "babysit.sqlite3").write_bytes(gzip.decompress(recording.read_bytes()))

    installation.sync()
    assert [(write.pull, write.kind) for write in hub.writes] == [(pulls.approved, kind) for kind in DELIVERY]
    installation.approve(pulls.drafted)
    installation.sync()
    assert [(write.pull, write.kind) for write in hub.writes[3:]] == [(pulls.drafted, kind) for kind in DELIVERY]
    assert [installation.state(pull) for pull in (pulls.approved, pulls.drafted)] == ["ready", "ready"]
    installation.investigate(ADD, "skip")
    assert installation.outcomes(pulls.uninvestigated) == ["skip"]
    assert shop.resolve(installation)["reason"] == "Verification: passed."


@pytest.mark.own_database
def test_a_full_database_disk_is_a_clear_error_and_corrupts_nothing(installation, pull, tmp_path):
    installation.watch(pull)
    header = "date,file,line,rule_source,category,severity,issue,verdict,rationale\n"
    (log := tmp_path / "log.csv").write_text(header + f"2026-01-01,a,1,r,,,{'x' * 1000},ACCEPT,\n" * 2000)
    # SQLite reports its page limit exactly as it does a full disk.
    code = "from django.db import connection; connection.cursor().execute('PRAGMA max_page_count = 1')\n"
    code += f"from django.core.management import call_command; call_command('feedback', 'import', '{log}')"
    with pytest.raises(Failed, match=r"^babysit: The disk is full"):
        installation.run("shell", "-v0", "-c", code)
    assert (installation.run("feedback", "export"), installation.state(pull)) == (header, "ready")


def test_a_task_that_meets_a_full_disk_waits_and_goes_on(babysit, pull, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    babysit.watch(pull)
    ADD.raise_on(pull)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "fetch", full)
        with pytest.raises(Problem, match="The disk is full"):
            babysit.sync()
    assert babysit.state(pull) == "unknown"
    babysit.sync()
    assert babysit.outcomes(pull) == ["pending"]


@pytest.mark.both_databases
def test_evidence_stays_until_it_is_removed_by_name(babysit, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    with pytest.raises(Problem, match="still watched"):
        babysit.run("forget", pull.url)
    approver.pull(pull).press("Stop watching")
    babysit.run("forget", pull.url)
    assert (approver.pull(pull).status, "ACCEPT" in babysit.run("feedback", "export")) == (404, True)
