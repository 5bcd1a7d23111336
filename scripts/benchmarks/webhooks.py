"""How soon a running `serve` shows a new comment: with its webhook delivery, and when that is dropped."""

import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from babysit.cycle.polling import SLOWER_WITH_HOOKS
from babysit.demo.github import LocalGitHub, Pull
from babysit.demo.github.hooks import Hook
from scripts.benchmarks import harness
from tests.support.installation import Installation
from tests.support.sample import BOT

SECRET = "sample-hook-secret"
PULLS = 20
COMMENTS = 10
MOST_SECONDS = 2
POLL_SECONDS = 30
START_SECONDS = 20


def run() -> bool:
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalGitHub(Path(folder, "hub")) as hub,
        Installation(Path(folder, "installed"), hub) as babysit,
    ):
        babysit.env["BABYSIT_POLL_SECONDS"] = str(POLL_SECONDS)
        pulls = harness.quiet_pulls(babysit, hub, PULLS)
        babysit.run("shell", "-c", f"Site.change(hook_secret={SECRET!r})")
        hub.hook = Hook(f"{babysit.serve().url}/-/hook/", SECRET)
        time.sleep(START_SECONDS)
        delivered = sorted(seconds_to_show(babysit, pull) for pull in pulls[:COMMENTS])
        hub.hook.is_dropping = True
        dropped = seconds_to_show(babysit, pulls[0])
    figure = f"{delivered[COMMENTS // 2]:.1f} s at the median, and {delivered[-1]:.1f} s at most"
    longest = (SLOWER_WITH_HOOKS + 1) * POLL_SECONDS
    return all(
        [
            harness.report("A delivered comment shows after", figure, delivered[-1] <= MOST_SECONDS, "2 s"),
            harness.report("A dropped one shows after", f"{dropped:.0f} s", dropped <= longest, f"{longest} s"),
        ]
    )


def seconds_to_show(babysit: Installation, pull: Pull) -> float:
    """Until its claim is stored, from when on a page that is loaded has it."""
    text = f"Sample claim {time.monotonic_ns()}."
    began = time.monotonic()
    pull.thread(BOT, "calc.py", 2, text)
    with closing(sqlite3.connect(babysit.home / "babysit.sqlite3", timeout=30)) as database:
        while time.monotonic() - began < 10 * POLL_SECONDS:
            if database.execute("SELECT 1 FROM findings_claim WHERE text = ?", [text]).fetchall():
                break
            time.sleep(0.05)
    return time.monotonic() - began
