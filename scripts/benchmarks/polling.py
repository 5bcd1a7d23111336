"""What watching 100 quiet pull requests costs, over an hour of a clock that is moved by hand."""

from collections.abc import Callable
from datetime import UTC, datetime

import time_machine

from babysit.cycle import polling
from babysit.demo.github import LocalGitHub, Pull
from babysit.pulls import models
from babysit.worker import runner
from scripts.benchmarks import harness
from tests.support.driver import Babysit
from tests.support.sample import ADD

INTERVAL = 30
UNDER_A_MERGE = 30


def run() -> bool:
    with harness.stand_ins() as (babysit, hub), time_machine.travel(datetime.now(UTC), tick=False) as clock:
        pulls = harness.quiet_pulls(babysit, hub, 100)

        def poll() -> int:
            clock.shift(INTERVAL)
            before = len(hub.requests)
            polling.poll_if_due()
            runner.drain()
            return len(hub.requests) - before

        idle = max(poll() for _ in range(5))  # both kinds of poll
        points, charged = hub.points, len(hub.charged)
        for _ in range(3600 // INTERVAL):
            poll()
        points, charged = hub.points - points, len(hub.charged) - charged
        ADD.raise_on(pulls[57])
        poll()
        seen = bool(babysit.status(pulls[57])["findings"])
        models.Pull.objects.filter(number__gt=UNDER_A_MERGE).update(watching=False)
        merging, told = merge(babysit, hub, pulls[:UNDER_A_MERGE], poll)
    hour = f"{points:,} points, in {charged:,} charged requests"
    return all(
        [
            harness.report("An idle poll", f"{idle} requests", idle <= 5, "5"),
            harness.report("An idle hour", hour, points <= 1500, "1,500 points"),
            harness.report("A new comment shows after one poll", "yes" if seen else "no", seen, "yes"),
            harness.report("A merge under 30 pull requests", f"{merging} charged requests", merging <= 12, "12"),
            harness.report("Its conflict, and those behind, are reported", "yes" if told else "no", told, "yes"),
        ]
    )


def merge(babysit: Babysit, hub: LocalGitHub, pulls: list[Pull], poll: Callable[[], int]) -> tuple[int, bool]:
    """The first poll after it finds that GitHub is still working out which can be merged."""
    conflicting, *behind = pulls
    conflicting.push({"NEWS.md": "Ours.\n"})
    poll()
    before = len(hub.charged)
    conflicting.repository.commit({"NEWS.md": "Theirs.\n"})
    for pull in pulls:
        pull.mergeable = "UNKNOWN"
    poll()
    for pull in pulls:
        pull.mergeable = None
    for pull in behind:
        pull.merge_state = "BEHIND"
    poll()
    names_the_file = "NEWS.md" in babysit.reasons(conflicting).get("conflicts", "")
    return len(hub.charged) - before, names_the_file and all("behind" in babysit.reasons(pull) for pull in behind)
