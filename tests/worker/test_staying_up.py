"""Crashes, sleep, caches and limits."""

import json
import logging
import os
import subprocess
import sys
from datetime import timedelta

import psutil
import pytest
import requests
import time_machine
from django.utils import timezone

from babysit import home, limits, logs, process
from babysit.cycle import polling
from babysit.cycle.models import Task
from babysit.errors import Problem
from babysit.pulls.models import Site
from babysit.worker import housekeeping, idle, leases
from tests.support.installation import Installation, alive, eventually, family, new_postgres_database
from tests.support.sample import ADD, BRANCH, DOUBLE, HALF


def cluster(server, queue):
    return next(each for each in psutil.Process(server.pid).children() if each.environ().get("Q_CLUSTER_NAME") == queue)


@pytest.mark.both_databases
def test_serve_restarts_dead_and_wedged_workers_and_takes_them_along_when_it_dies(installation, pull):
    installation.watch(pull)
    server = installation.serve()
    assert requests.get(f"{server.url}/healthz", timeout=30).ok
    assert "already running" in installation.attempt("serve", "--port", 0, "--no-browser").stderr

    def is_noticed(case):
        case.raise_on(pull)
        return eventually(lambda: case.comment in json.dumps(installation.status(pull)))

    is_noticed(ADD)
    orphans = cluster(server, "quick").children(recursive=True)
    cluster(server, "quick").kill()
    eventually(lambda: not alive(orphans))  # else they, and not the new workers, might notice
    is_noticed(HALF)
    for member in cluster(server, "quick").children(recursive=True):
        member.suspend()
    is_noticed(DOUBLE)
    entries = [json.loads(line) for line in server.log.read_text().splitlines()[2:]]
    assert [entry["message"] for entry in entries] == ["Restarting the quick workers"] * 2

    started = family(server)
    server.kill()
    eventually(lambda: not alive(started))


@pytest.mark.own_database
def test_a_worker_with_a_folder_of_its_own_does_the_work_on_postgresql(installation, hub, pull, tmp_path):
    installation.env["DATABASE_URL"] = new_postgres_database()
    installation.settle(pull, ADD)
    installation.approve(pull)
    with Installation(tmp_path / "one", hub) as one, Installation(tmp_path / "two", hub) as two:
        for other in (one, two):
            other.env["DATABASE_URL"] = installation.env["DATABASE_URL"]
        workers = [other.start("worker") for other in (one, two)]
        eventually(lambda: pull.threads[0].resolved)
    assert [write.kind for write in hub.writes] == ["push", "reply", "resolve"]
    assert [worker.log.read_text() for worker in workers] == ["Working. Ctrl-C stops.\n"] * 2


@pytest.mark.both_databases
def test_a_dead_workers_task_is_taken_up_within_a_minute_and_only_so_often(babysit, pull, approver, monkeypatch):
    babysit.run("watch", pull.url)
    monkeypatch.setattr(leases, "_me", lambda: "another machine")
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for _ in range(5):
            assert leases.take(Task.objects.get().pk)
            assert not leases.due().exists()
            clock.shift(59)
        with pytest.raises(Problem, match="cut short 5 times"):
            babysit.sync()
        assert (babysit.state(pull), "stuck" in babysit.reasons(pull)) == ("blocked", True)
        approver.pull(pull).press("Try again")
        babysit.sync()
        assert babysit.state(pull) == "ready"


@pytest.mark.both_databases
def test_the_quick_look_for_work_misses_no_task_that_is_due(babysit, pull, settings):
    def looks():
        return idle.has_tasks(), leases.due().exists()

    ADD.raise_on(pull)
    babysit.run("watch", pull.url)
    assert looks() == (True, True)
    babysit.sync()
    assert looks() == (False, False)  # the job waits for a person
    Site.change(agent="codex")
    assert looks() == (True, True)
    Site.change(agent="")
    settings.AGENT = "codex"
    assert looks() == (True, True)
    Task.objects.update(stuck=True)
    assert looks() == (False, False)


def test_the_poller_rests_until_its_next_turn_even_if_the_clock_is_set_back(babysit, hub, pull):
    babysit.watch(pull)
    hub.requests.clear()
    with time_machine.travel(timezone.now(), tick=False) as clock:
        turns = []
        for seconds in (0, 12, 18, -3600):
            clock.shift(seconds)
            turns.append((polling.poll_if_due(), len(hub.requests)))
    assert turns == [(30, 1), (18, 1), (30, 2), (30, 3)]


def test_waking_from_sleep_causes_no_burst(babysit, hub, repo):
    pulls = [repo.open_pull(f"Change {number}", BRANCH) for number in range(8)]
    babysit.run("watch", *(pull.url for pull in pulls))
    babysit.sync()
    with time_machine.travel(timezone.now() + timedelta(hours=9)):
        assert "stale" in babysit.reasons(pulls[0])
        hub.requests.clear()
        babysit.sync()
        assert sum("Snapshot" in request for request in hub.requests) <= 4
        assert not any("stale" in babysit.reasons(pull) for pull in pulls)


def test_the_cache_drops_what_was_used_longest_ago_and_nothing_in_use(tmp_path):
    for age, name in enumerate(["deps/new", "git/old", "deps/old", "deps/busy"]):
        (folder := tmp_path / name).mkdir(parents=True)
        (folder / "file").write_bytes(b"x" * 100)
        os.utime(folder, (0, 1000 - age))
    with home.locked(tmp_path / "deps/busy.lock", shared=True):
        housekeeping.trim(tmp_path, 250)
    assert sorted(file.parent.name for file in tmp_path.rglob("file")) == ["busy", "new"]


@pytest.mark.slow
def test_a_killed_processs_folders_are_removed():
    code = (
        "import os; from babysit import process; c = process.scratch(); print(c.__enter__(), flush=True); os._exit(9)"
    )
    left = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip()
    with process.scratch() as mine:
        process.sweep()
        assert (mine.exists(), left.startswith(str(mine.parent)), os.path.exists(left)) == (True, True, False)  # noqa: PTH110


def test_an_unexpected_failure_is_logged_without_the_token(babysit, hub, pull, monkeypatch, caplog):
    babysit.run("watch", pull.url)
    monkeypatch.setattr(polling, "read_within_quota", lambda *_: {}[hub.token])
    with pytest.raises(Problem, match="failed unexpectedly"):
        babysit.sync()
    (record,) = (record for record in caplog.records if record.levelno == logging.ERROR)
    entry = json.loads(logs.JsonFormatter().format(record))
    assert (entry["task"][:4], entry["traceback"].splitlines()[-1]) == ("read", "KeyError: '***'")


@pytest.mark.both_databases
@pytest.mark.usefixtures("memory_ceiling")
def test_past_each_limit_comes_a_clear_refusal(babysit, pull):
    pull.push({"big.txt": "x" * (limits.FILE + 1)})
    ADD.raise_on(pull)
    babysit.watch(pull)
    finding = babysit.finding(pull, "add")
    with pytest.raises(Problem, match=f"the limit is {limits.PROOF:,}"):
        babysit.prove(finding, ADD.proof | {"files": {"big.py": "x" * (limits.PROOF + 1)}})
    with pytest.raises(Problem, match=f"the limit of {limits.UPLOAD:,}"):
        babysit.run("feedback", "import", "/dev/zero")
    babysit.prove(finding, ADD.proof)
    job = babysit.next("fix")
    with pytest.raises(Problem, match=f"the limit is {limits.FILE:,}"):
        babysit.call(job, "read_file", path="big.txt")
    with pytest.raises(Problem, match=f"at most {limits.PATCH}"):
        babysit.submit(job, {"message": "Big", "patch": "x" * (limits.PATCH + 1)})
