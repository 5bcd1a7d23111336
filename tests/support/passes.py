"""Which tests belong to the quick pass, and which to the pass on PostgreSQL."""

import contextlib
import os
import sys

import pytest

# Each starts git, a sandbox, a browser or Babysit itself, and so does every fixture that takes one of them.
SLOW_FIXTURES = {"repo", "babysit", "installation", "image", "either_sandbox", "browser"}
DATABASE_FIXTURES = {"db", "transactional_db", "installation"}
PROCESS_EVENTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system", "os.exec"}
REMEDY = (
    "This test counts as quick, but it starts a process: {}\n"
    "Mark it @pytest.mark.slow. If a fixture starts it, add that to SLOW_FIXTURES in tests/support/passes.py."
)


def is_quick(item):
    return SLOW_FIXTURES.isdisjoint(item.fixturenames) and not item.get_closest_marker("slow")


def runs_on_postgres(item):
    """A test that runs in each sandbox is repeated in one of them."""
    takes_a_database = not DATABASE_FIXTURES.isdisjoint(item.fixturenames)
    in_docker = hasattr(item, "callspec") and "docker" in item.callspec.params.values()
    if not takes_a_database or in_docker or item.get_closest_marker("own_database"):
        return False
    all_are_wanted = os.environ.get("BABYSIT_TEST_ON") == "postgres-all"
    return all_are_wanted or bool(item.get_closest_marker("both_databases"))


class ProcessGuard:
    """Keeps quick tests from starting processes. An audit hook sees every thread, and no test can patch it away."""

    def __init__(self):
        self._attempts = None  # a list while a quick test runs
        sys.addaudithook(self._audit)

    @contextlib.contextmanager
    def watching(self, item):
        attempts = []
        self._attempts = attempts if is_quick(item) else None
        try:
            yield
        finally:
            self._attempts = None
        if attempts:  # the refusal was caught, or came on another thread
            pytest.fail(REMEDY.format(attempts[0]), pytrace=False)

    def _audit(self, event, arguments):
        if self._attempts is not None and event in PROCESS_EVENTS:
            attempt = f"{event}{arguments[:2]}"  # the rest may hold the environment
            self._attempts.append(attempt)
            pytest.fail(REMEDY.format(attempt), pytrace=False)
