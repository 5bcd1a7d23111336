"""Records the data that a release writes, for the test that every later release can open it.

python -m tests.operations.releases.record VERSION
"""

import gzip
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from babysit.demo import scenario  # noqa: E402
from babysit.demo.github import LocalGitHub  # noqa: E402
from babysit.demo.script import script  # noqa: E402
from tests.support.installation import Installation  # noqa: E402
from tests.support.model import Model  # noqa: E402

stem = Path(__file__).with_name(sys.argv[1])
with (
    tempfile.TemporaryDirectory() as folder,
    LocalGitHub(Path(folder, "hub")) as hub,
    Model(script) as model,
    Installation(Path(folder, "installed"), hub) as babysit,
):
    babysit.env |= {"BABYSIT_AGENT": "openai-chat:scripted", "OPENAI_BASE_URL": model.url}
    babysit.watch(pull := scenario.open_pull(hub))
    babysit.approve(pull)
    babysit.sync()
    babysit.run("shell", "-c", "Session.objects.all().delete(); Site.change(key='sample')")
    babysit.run("backup", f"{stem}.backup.gz")
    findings = [
        {key: each[key] for key in ("id", "title", "outcome", "claims")} for each in babysit.status(pull)["findings"]
    ]
    Path(f"{stem}.json").write_text(json.dumps(findings, indent=1) + "\n")
    with closing(sqlite3.connect(babysit.home / "babysit.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [copy := f"{folder}/copy"])  # as a file: a dump loses the search index
    Path(f"{stem}.sqlite3.gz").write_bytes(gzip.compress(Path(copy).read_bytes()))
