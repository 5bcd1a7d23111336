"""What `serve` uses while it watches 100 quiet pull requests, and how fast `agent call` starts."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from babysit.demo.github import LocalGitHub
from scripts.benchmarks import harness
from tests.support.installation import Installation, family
from tests.support.sample import ADD

SECONDS = 120
# Spread over the slow timer, as they are after a while, so that its full reads are counted.
SPREAD = """
from datetime import timedelta
from django.utils import timezone
for pull in Pull.objects.all():
    Pull.objects.filter(pk=pull.pk).update(read_at=timezone.now() - timedelta(seconds=6 * pull.pk))
"""


def run() -> bool:
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalGitHub(Path(folder, "hub")) as hub,
        Installation(Path(folder, "installed"), hub) as babysit,
    ):
        del babysit.env["BABYSIT_POLL_SECONDS"]
        pulls = harness.quiet_pulls(babysit, hub, 100)
        for pull in pulls[::2]:  # with no agent, their jobs wait
            ADD.raise_on(pull)
        babysit.sync()
        babysit.run("shell", "-c", SPREAD)
        return all([*idle(babysit), start_up(babysit)])


def idle(babysit: Installation) -> list[bool]:
    server = babysit.serve()
    time.sleep(40)  # past the start, and each worker's first imports
    processes = [psutil.Process(server.pid), *family(server)]
    before = sum(sum(each.cpu_times()[:4]) for each in processes)
    time.sleep(SECONDS)
    share = (sum(sum(each.cpu_times()[:4]) for each in processes) - before) / SECONDS
    megabytes = sum(each.memory_full_info().pss for each in processes) / 2**20
    babysit.stop(server)
    return [
        harness.report("Idle CPU", f"{share:.1%} of a core", share < 0.02, "2%"),
        harness.report("Idle memory", f"{megabytes:.0f} MB in {len(processes)} processes", megabytes < 400, "400 MB"),
    ]


def start_up(babysit: Installation) -> bool:
    job, empty = babysit.next("investigate")["job"], babysit.folder / "empty"
    subprocess.run(
        [sys.executable, "-m", "django", "startproject", "empty"], cwd=babysit.folder, env=babysit.env, check=True
    )
    check = [sys.executable, "manage.py", "check"]
    ours, theirs = harness.medians(
        lambda: babysit.run("agent", "call", job, "read_file", json.dumps({"path": "calc.py", "line": 2})),
        lambda: subprocess.run(check, cwd=empty, env=babysit.env, check=True, capture_output=True),
        times=11,
    )
    figure = f"{ours / theirs:.2f}x ({ours:.2f} s against {theirs:.2f} s)"
    return harness.report("`agent call` against an empty `manage.py check`", figure, ours <= 2 * theirs, "2x")
