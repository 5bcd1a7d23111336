import gc
import os
import resource
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest
import time_machine
from django.contrib.contenttypes.management import create_contenttypes
from django.db import connection
from django.db.models.signals import post_migrate

from babysit import process
from babysit.demo.github import LocalGitHub
from babysit.github.client import Client
from tests.support import passes, sample, sandboxes
from tests.support.driver import Babysit, Person
from tests.support.installation import Installation, new_postgres_database
from tests.support.warden import refuse_ungranted

guard = passes.ProcessGuard()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that need no process, sandbox or browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skipped test is a failure: {report.longrepr}"
    return report


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = filter(passes.is_quick, items)
    if connection.vendor == "postgresql":
        items[:] = filter(passes.runs_on_postgres, items)
    items.sort(key=lambda item: "installation" not in item.fixturenames)  # the longest first, so none ends alone
    gc.freeze()  # the collector would walk every imported module again and again
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Tells `scripts/bench tests` which test this process is running."""
    if not (folder := os.environ.get("BABYSIT_TEST_RUNNING")):
        return (yield)
    note = Path(folder, str(os.getpid()))
    note.write_text(item.nodeid)
    try:
        return (yield)
    finally:
        note.write_text("")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    with guard.watching(item):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    with guard.watching(item):
        return (yield)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    """Babysit uses no permissions, and making them again after each test is slow."""
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


@pytest.fixture
def hub(tmp_path):
    with LocalGitHub(tmp_path / "hub") as hub:
        yield hub
    assert hub.violations == []


@pytest.fixture
def repo(hub):
    return hub.repository("acme/widgets", sample.MAIN)


@pytest.fixture
def pull(repo):
    pull = repo.open_pull("Add arithmetic", sample.BRANCH)
    pull.check("test")
    pull.on_push = lambda pull: pull.check("test")
    return pull


@pytest.fixture
def babysit(transactional_db, hub, settings, monkeypatch, tmp_path):
    """Babysit in this process, pointed at the local GitHub."""
    sandboxes.require("bubblewrap")
    settings.HOME, settings.GITHUB_SERVER_URL = tmp_path / "home", hub.url
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)
    hub.before_write = refuse_ungranted
    for owner, name in ((process, "run"), (Client, "__enter__")):
        monkeypatch.setattr(owner, name, _outside_transactions(getattr(owner, name)))
    return Babysit(tmp_path)


@pytest.fixture
def kept_tools(babysit, settings):
    """Tools are downloaded once for all tests."""
    kept = Path(__file__).parents[1] / ".cache" / "tools"
    for folder in (kept, settings.HOME / "cache"):
        folder.mkdir(parents=True, exist_ok=True)
    (settings.HOME / "cache" / "tools").symlink_to(kept)


@pytest.fixture
def clock(babysit, settings):
    """Time passes only when a test says so: `clock(seconds)` moves it on, then polls."""
    settings.SETTLE_SECONDS = 300
    with time_machine.travel(datetime.now(UTC).replace(microsecond=0), tick=False) as traveller:

        def advance(seconds, poll=True):
            traveller.shift(seconds)
            if poll:
                babysit.sync()

        yield advance


@pytest.fixture
def approver(babysit):
    return Person("approver")


@pytest.fixture
def admin(babysit):
    return Person("admin")


@pytest.fixture(params=["bubblewrap", "docker"])
def either_sandbox(request, settings):
    settings.SANDBOX, settings.IMAGE = request.param, sandboxes.require(request.param)


@pytest.fixture
def installation(hub, tmp_path):
    """Babysit as a user has it: commands in processes of their own."""
    with Installation(tmp_path / "installed", hub) as installation:
        if connection.vendor == "postgresql":
            installation.env["DATABASE_URL"] = new_postgres_database()
        yield installation


@pytest.fixture
def memory_ceiling():
    """For a test with endless input: should Babysit's limit fail, it gets a MemoryError and the machine stays up."""
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    in_use = getattr(psutil.Process().memory_info(), "data", None)  # only Linux tells
    if in_use and soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + 2**30, hard))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)


def _outside_transactions(function):
    def guarded(*args, **kwargs):
        assert not connection.in_atomic_block, "a subprocess or a network call inside a transaction"
        return function(*args, **kwargs)

    return guarded
