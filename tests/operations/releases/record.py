"""Records the data that a release writes, for the tests that every later release can open it.

python -m tests.operations.releases.record VERSION [MANAGE_PY]

With another checkout's manage.py, only that release's unfinished work is recorded.
"""

import gzip
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from babysit.demo import scenario  # noqa: E402
from babysit.demo.github import LocalGitHub  # noqa: E402
from babysit.demo.script import script  # noqa: E402
from tests.support import unfinished  # noqa: E402
from tests.support.installation import CHECKOUT, Installation  # noqa: E402
from tests.support.model import Model  # noqa: E402

HERE = Path(__file__).parent


@contextmanager
def recording(stem, manage):
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalGitHub(Path(folder, "hub")) as hub,
        Installation(Path(folder, "installed"), hub, [sys.executable, manage]) as babysit,
    ):
        yield babysit, hub
        babysit.run("shell", "-c", "Session.objects.all().delete(); Site.change(key='sample')")
        babysit.run("backup", f"{stem}.backup.gz")
        with closing(sqlite3.connect(babysit.home / "babysit.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [copy := f"{folder}/copy"])  # as a file: a dump loses the search index
        Path(f"{stem}.sqlite3.gz").write_bytes(gzip.compress(Path(copy).read_bytes()))


def record_delivered(version):
    with Model(script) as model, recording(HERE / version, CHECKOUT / "manage.py") as (babysit, hub):
        babysit.env |= {"BABYSIT_AGENT": "openai-chat:scripted", "OPENAI_BASE_URL": model.url}
        babysit.watch(pull := scenario.open_pull(hub))
        babysit.approve(pull)
        babysit.sync()
        keys = ("id", "title", "outcome", "claims")
        findings = [{key: each[key] for key in keys} for each in babysit.status(pull)["findings"]]
        (HERE / f"{version}.json").write_text(json.dumps(findings, indent=1) + "\n")


def record_unfinished(version, manage):
    with recording(HERE / "unfinished" / version, manage) as (babysit, hub):
        unfinished.leave_half_done(babysit, unfinished.open_pulls(hub))


version, *other = sys.argv[1:]
if not other:
    record_delivered(version)
record_unfinished(version, other[0] if other else CHECKOUT / "manage.py")
