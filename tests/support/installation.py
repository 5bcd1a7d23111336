"""Babysit in processes of its own, with a data folder of its own."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.support.driver import Babysit

CHECKOUT = Path(__file__).parents[2]
APPROVE = """
import sys
sys.path.append({checkout!r})
from django.conf import settings
from tests.support.driver import Person
settings.ALLOWED_HOSTS.append("testserver")
person = Person("admin")
for path in {paths!r}:
    assert "Approved." in person.open(path).press("Approve").text
"""


class Failed(Exception):
    pass


class Installation(Babysit):
    def __init__(self, folder, hub, program=(sys.executable, CHECKOUT / "manage.py")):
        super().__init__(folder)
        folder.mkdir(exist_ok=True)
        self.program, self.home, self.started = list(program), folder / "home", []
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env |= {"BABYSIT_HOME": str(self.home), "GITHUB_SERVER_URL": hub.url, "GITHUB_TOKEN": hub.token}
        self.env |= {"DATABASE_URL": "", "BABYSIT_POLL_SECONDS": "1", "PYTHONDONTWRITEBYTECODE": ""}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            for child in self.started:
                self.stop(child)
        finally:
            self._kill_strays()

    def _kill_strays(self):
        """Workers that outlive their server would otherwise run for ever. They inherited this data folder."""
        if not self.started:
            return
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("BABYSIT_HOME") == str(self.home):
                    process.kill()

    def attempt(self, *arguments, **options):
        argv = [*self.program, *map(str, arguments)]
        return subprocess.run(
            argv, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=180, **options
        )

    def run(self, *arguments):
        done = self.attempt(*arguments)
        if done.returncode:
            raise Failed(done.stderr)
        return done.stdout

    def start(self, *arguments):
        log = self.folder / f"log-{len(self.started)}"
        with log.open("w") as file:
            argv = [*self.program, *map(str, arguments)]
            child = subprocess.Popen(argv, env=self.env, cwd=self.folder, stdout=file, stderr=file)
        child.log = log
        self.started.append(child)
        return child

    def serve(self, command="serve"):
        """Returns the process, with its `url` and the first admin's `link`."""
        child = self.start(command, "--port", 0, "--no-browser")
        eventually(lambda: "Babysit is at" in child.log.read_text() or child.poll() is not None)
        assert child.poll() is None, child.log.read_text()
        child.url = re.search(r"is at (\S+)/", child.log.read_text())[1]
        child.link = next(iter(re.findall(r"link: (\S+)", child.log.read_text())), None)
        return child

    def approve(self, *pulls):
        """Through the console's form, with no server and so no workers."""
        paths = [f"/{pull.repository.name}/pull/{pull.number}/authorize/" for pull in pulls]
        self.run("shell", "-v0", "-c", APPROVE.format(checkout=str(CHECKOUT), paths=paths))

    def stop(self, child):
        if child.poll() is None:
            child.send_signal(signal.SIGINT)
        return child.wait(30)


def family(child):
    return psutil.Process(child.pid).children(recursive=True)


def alive(processes):
    return [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def eventually(condition, seconds=90):
    """A look that is slow, as one that starts a process is, is taken less often."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if result := condition():
            return result
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(max(0.2, 3 * (time.monotonic() - began)))


def new_postgres_database():
    """The address of an empty database on the scratch server, which is thrown away whole."""
    if not (url := os.environ.get("BABYSIT_TEST_POSTGRES")):
        pytest.skip("This needs PostgreSQL. Run it as: scripts/test-postgres scripts/test")
    name = f"sample_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"
