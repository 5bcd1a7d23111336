"""What watching 100 quiet pull requests costs, over an hour of a clock that is moved by hand."""

from datetime import UTC, datetime

import time_machine

from babysit.cycle import polling
from babysit.pulls.models import Site
from babysit.worker import runner
from scripts.benchmarks import harness
from tests.support.sample import ADD

INTERVAL = 30


def run() -> bool:
    with harness.stand_ins() as (babysit, hub), time_machine.travel(datetime.now(UTC), tick=False) as clock:
        pulls = harness.quiet_pulls(babysit, hub, 100)
        Site.load()

        def poll() -> int:
            clock.shift(INTERVAL)
            before = len(hub.requests)
            polling.poll_if_due()
            runner.drain()
            return len(hub.requests) - before

        idle, points, requests = poll(), hub.points, len(hub.requests)
        for _ in range(3600 // INTERVAL):
            poll()
        points, rest = hub.points - points, sum("graphql" not in line for line in hub.requests[requests:])
        ADD.raise_on(pulls[57])
        poll()
        seen = bool(babysit.status(pulls[57])["findings"])
    return all(
        [
            harness.report("An idle poll", f"{idle} requests", idle <= 5, "5"),
            harness.report("An idle hour", f"{points:,} points, and {rest:,} REST requests", points <= 1500, "1,500"),
            harness.report("A new comment shows after one poll", "yes" if seen else "no", seen, "yes"),
        ]
    )
