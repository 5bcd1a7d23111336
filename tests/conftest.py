import os

import pytest
from django.db import connection

from babysit import process
from babysit.demo.github import LocalGitHub
from babysit.github.client import Client
from tests.support import sample, sandboxes
from tests.support.driver import Babysit, Person
from tests.support.installation import Installation
from tests.support.warden import refuse_ungranted


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skipped test is a failure: {report.longrepr}"
    return report


def pytest_collection_modifyitems(items):
    if os.environ.get("BABYSIT_TEST_ON") == "postgres":
        items[:] = filter(_depends_on_the_database, items)


def _depends_on_the_database(item):
    """Leaves out the slow tests whose subject is a sandbox, a browser, an installer or another program."""
    fixtures, elsewhere = set(item.fixturenames), item.path.name in ("test_programs.py", "test_projects.py")
    return "transactional_db" in fixtures and not (elsewhere or fixtures & {"either_sandbox", "browser"})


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
        yield installation


def _outside_transactions(function):
    def guarded(*args, **kwargs):
        assert not connection.in_atomic_block, "a subprocess or a network call inside a transaction"
        return function(*args, **kwargs)

    return guarded
