"""Each page's queries and time, with 100 pull requests and with 1,000. Each has 50 findings.

Then the weight of a long review's pages. CONSOLE_PART=scale or CONSOLE_PART=weight runs one of the two.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import Model
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from babysit.agents.models import Job
from babysit.cycle.models import Summary
from babysit.findings.models import Claim, Finding
from babysit.learning import log
from babysit.learning.models import Feedback
from babysit.pulls.models import Pull
from babysit.readiness.models import ReviewTime
from scripts.benchmarks import console_weight, harness
from tests.support import routes
from tests.support.driver import Person
from tests.support.sample import ADD, BOT, BRANCH, OTHER_BOT

SEARCHES = (
    *("q=sample", "reviewer=codex", "reviewer=codex&file=calc", "outcome=reproduced", "since=2020-01-01"),
    *("q=nothing+says+this", "file=nowhere.py", "reviewer=nobody", "outcome=deferred", "until=2020-01-01"),  # no match
)
VERDICTS = ("REJECT", "REJECT", "ACCEPT", "DEFER")


def run() -> bool:
    parts = {"scale": scale, "weight": console_weight.run}
    chosen = os.environ.get("CONSOLE_PART")
    if not chosen:
        met = [run_apart(part) for part in parts]
        return all(met)
    if chosen not in parts:
        sys.exit(f"CONSOLE_PART is {chosen!r}. Set it to one of: {', '.join(parts)}.")
    return parts[chosen]()


def run_apart(part: str) -> bool:
    """In a process of its own, since each part needs an empty database and data folder."""
    command = [sys.executable, "-m", "scripts.benchmarks", "console"]
    return subprocess.run(command, env=os.environ | {"CONSOLE_PART": part}).returncode == 0


def scale() -> bool:
    with harness.stand_ins() as (babysit, hub):
        pull = hub.repository("acme/widgets").open_pull("Sample", BRANCH | {f"m{n}.py": "x = 1\n" for n in range(49)})
        babysit.settle(pull, ADD)
        for number in range(49):
            pull.thread(BOT, f"m{number}.py", 1, f"Sample claim {number}.")
        babysit.sync()
        add_records(Pull.objects.get())
        client = Person("admin").client
        paths = [
            p for p in routes.paths() if "html" in (got := client.get(p))["Content-Type"] and got.status_code == 200
        ]
        paths += [f"/-/{page}/?repository=acme/widgets" for page in ("feedback", "reviewers")]
        paths += [f"/-/history/?{query}" for query in SEARCHES]
        small, large = (grown(size, babysit.folder / f"{size}.sqlite3") for size in (100, 1000))
        return compare(client, paths, small, large)


def add_records(pull: Pull) -> None:
    """What a finished pull request leaves: a verdict on each finding, and two reviewers' times on three heads."""
    for number, finding in enumerate(pull.findings.all()):
        log.record(finding, VERDICTS[number % len(VERDICTS)], f"Sample reason {number}.")
    for head in range(3):
        for reviewer in (BOT, OTHER_BOT):
            ReviewTime.objects.create(pull=pull, reviewer=reviewer, head=head, at=timezone.now(), seconds=60 + head)


def compare(client: Any, paths: list[str], small: Path, large: Path) -> bool:
    print(f"{Pull.objects.count():,} pull requests and {Finding.objects.count():,} findings, against a tenth")
    met = []
    for path in paths:
        samples = [[measure(client, path, database) for database in (small, large)] for _ in range(7)]
        (queries, seconds), (more_queries, more_seconds) = (
            statistics.median_low(side) for side in zip(*samples, strict=True)
        )
        figure = f"{queries} and {more_queries} queries, {more_seconds / seconds:.2f}x ({more_seconds * 1000:.0f} ms)"
        met.append(harness.report(path, figure, queries == more_queries and more_seconds <= 1.5 * seconds, "1.5x"))
    return all(met)


def grown(size: int, copy: Path) -> Path:
    with transaction.atomic():
        for number in range(Pull.objects.count() + 1, size + 1):
            clone(number)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(copy)])
    return copy


def measure(client: Any, path: str, database: Path) -> tuple[int, float]:
    """The two databases take turns, so that they share the machine's moods."""
    connection.close()
    connection.settings_dict["NAME"] = database
    with CaptureQueriesContext(connection) as queries:
        client.get(path)
    return len(queries), *harness.medians(lambda: client.get(path), times=3)


def clone(number: int) -> None:
    """Another pull request like the first, spread over the inbox's groups."""
    first = Pull.objects.earliest("pk")
    (pull,) = copies([Pull.objects.earliest("pk")], number=number).values()
    findings, comments = copies(first.findings.all(), pull=pull), copies(first.comments.all(), pull=pull)
    claims = list(Claim.objects.filter(finding__pull=first))
    for claim in claims:
        claim.finding, claim.comment = findings[claim.finding_id], comments[claim.comment_id]
    copies(claims)
    for rows in (list(first.events.all()), list(Job.objects.filter(pull=first))):
        for row in rows:
            row.finding = row.finding and findings[row.finding].pk
        copies(rows, pull=pull)
    for row in (logged := list(Feedback.objects.filter(finding__pull=first))):
        row.finding = findings[row.finding_id]
    copies(logged)
    for related in (first.snapshots, first.heads, first.tallies, ReviewTime.objects.filter(pull=first)):
        copies(related.all(), pull=pull)
    copies(Summary.objects.filter(pull=first), pull=pull, group=Summary.Group.values[number % 4])


def copies(rows: Any, **changes: object) -> dict[int, Model]:
    """Saved as new rows, by the ids of their originals."""
    by_id = {row.pk: row for row in rows}
    for row in by_id.values():
        row.pk = None
        for name, value in changes.items():
            setattr(row, name, value)
    if by_id:
        type(row).objects.bulk_create(by_id.values())
    return by_id
