"""200 pull requests through the whole cycle on PostgreSQL, with workers killed and GitHub failing at random.

Every fifth also conflicts with its base.

Run it as: scripts/test-postgres scripts/bench soak
"""

import contextlib
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import psutil
import psycopg

from babysit.demo.github import LocalGitHub, Pull
from babysit.demo.model import role_in
from scripts.benchmarks import harness
from tests.support.installation import Installation, family, new_postgres_database
from tests.support.model import Model
from tests.support.sample import ADD, BRANCH

PULLS = int(os.environ.get("SOAK_PULLS", "200"))
CLUSTERS = [int(count) for count in os.environ.get("SOAK_CLUSTERS", "2,1").split(",")]
LONGEST_SECONDS = 3_600
MOST = 0.95  # throughput is taken up to here, since the last few wait out their retries with the workers idle
CONFLICTED = 5  # one in so many
KILL_SECONDS = 20
REST_SECONDS = 100  # with no task for three polls, what is still undone is lost
CANDIDATE = {"verdict": "candidate", "hypothesis": "It subtracts.", "severity": "major"}
STEPS = {
    "investigate": [
        ("read_file", {"path": "calc.py", "line": 2}),
        ("final_result", CANDIDATE | {"citations": [{"path": "calc.py", "line": 2, "code": ADD.code}]}),
    ],
    "prove": [("final_result", ADD.proof)],
    "fix": [("final_result", {"message": ADD.message, "patch": ADD.patch})],
    "resolve": [
        ("write_file", {"path": "NEWS", "text": "Ours.\nTheirs.\n"}),
        ("final_result", {"message": "Merge main"}),
    ],
}
# What a person does on each pull request's page: a standing grant for one pass.
GRANT = """
from babysit.scope import grants
person = User.objects.create(username="sample-lead", is_staff=True)
for pull in Pull.objects.all():
    grants.grant_standing(pull, person, 1)
"""
# No standing grant covers a merge, so the person ticks each that is offered.
APPROVE_MERGES = """
import time
from babysit.pulls.changes import changing
from babysit.scope import grants, merge_offer
from babysit.state.loading import overview_of
person = User.objects.get()
while True:
    for pull in Pull.objects.filter(resolutions__isnull=False).exclude(approvals__kind="merge_base").distinct():
        with changing(pull) as pull:
            table = overview_of(pull).table
            if offer := table.undecided_by_key.get(merge_offer.KEY):
                grants.approve(pull, table, person, {offer.digest: offer.text})
    time.sleep(5)
"""


def run() -> bool:
    return all([soak(clusters) for clusters in CLUSTERS])  # noqa: C419  (each must run)


def script(brief: str, answers: list[Any]) -> Any:
    steps = STEPS[role_in(brief)]
    return steps[min(len(answers), len(steps) - 1)]


def files_of(number: int) -> dict[str, str]:
    return BRANCH | {"NEWS": "Ours.\n"} if number % CONFLICTED == 0 else BRANCH


def soak(clusters: int) -> bool:
    url = new_postgres_database()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hub, model = stack.enter_context(LocalGitHub(folder / "hub")), stack.enter_context(Model(script))
        machines = [stack.enter_context(Installation(folder / f"machine-{n}", hub)) for n in range(clusters)]
        for machine in machines:
            machine.env |= {"DATABASE_URL": url, "BABYSIT_POLL_SECONDS": "30", "OPENAI_BASE_URL": model.url}
            machine.env |= {"BABYSIT_AGENT": "openai-chat:scripted"}
        repository = hub.repository("sample/soak")
        pulls = [repository.open_pull(f"Change {number}", files_of(number)) for number in range(1, PULLS + 1)]
        repository.commit({"NEWS": "Theirs.\n"})
        for pull in pulls:
            ADD.raise_on(pull)
        machines[0].run("watch", *(pull.url for pull in pulls))
        machines[0].run("shell", "-c", GRANT)
        stack.callback(machines[0].start("shell", "-c", APPROVE_MERGES).terminate)
        hub.failure_rate = 0.05
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        most_seconds, seconds, kills = churn(machines, hub, pulls, database)
        stuck = unfinished(database)
        for pull in undelivered(pulls)[:3]:
            print(machines[0].run("status", pull.url))
    writes = Counter((write.pull.number, write.kind) for write in hub.writes)
    due = Counter({(pull.number, kind): 1 for pull in pulls for kind in ("push", "reply", "resolve")})
    due.update((pull.number, "push") for pull in pulls if pull.number % CONFLICTED == 0)
    lost = len({number for number, _ in due - writes} | {pull.number for pull in undelivered(pulls)})
    repeated = (writes - due).total() + len(hub.violations)
    figure = f"{60 * MOST * PULLS / most_seconds:.1f} a minute, all done in {seconds:.0f} s; "
    figure += f"{kills} kills, {lost} lost, {repeated} repeated, {stuck} stuck"
    return harness.report(f"{PULLS} pull requests on {clusters}", figure, not (lost or repeated or stuck), "none")


def unfinished(database: Any) -> int:
    query = (
        "SELECT (SELECT count(*) FROM cycle_task) + (SELECT count(*) FROM agents_job WHERE \"end\" IN ('', 'gave_up'))"
    )
    return database.execute(query).fetchone()[0]


def retries(database: Any) -> list[int]:
    """The seconds until each of the three latest."""
    query = "SELECT extract(epoch FROM due_at - now())::int FROM cycle_task WHERE due_at > now() ORDER BY 1 DESC"
    return [seconds for (seconds,) in database.execute(query).fetchmany(3)]


def undelivered(pulls: list[Pull]) -> list[Pull]:
    return [pull for pull in pulls if not pull.threads[0].resolved or pull.conflicts]


def churn(machines: list[Installation], hub: LocalGitHub, pulls: list[Pull], database: Any) -> tuple[float, float, int]:
    """Kill one of a machine's own processes every so often, until all is delivered.

    Returns the seconds until most was delivered and until all was, and the number of kills.
    """
    chance, began, kills = random.Random(0), time.monotonic(), 0
    workers = [machine.start("worker") for machine in machines]
    busy_at = most_at = 0.0
    while (elapsed := time.monotonic() - began) < min(LONGEST_SECONDS, busy_at + REST_SECONDS):
        if unfinished(database):
            busy_at = elapsed
        elif not undelivered(pulls):
            break
        if len(undelivered(pulls)) > (1 - MOST) * PULLS:
            most_at = elapsed + 1
        time.sleep(1)
        for quota in hub.quotas:  # an hour's quota would not last through 200 cycles in minutes
            hub.set_remaining(quota, 5_000)
        if elapsed > (kills + 1) * KILL_SECONDS:
            index, kills = chance.randrange(len(workers)), kills + 1
            print(
                f"{elapsed:.0f} s: {len(undelivered(pulls))} to go; retries due in {retries(database)} s",
                file=sys.stderr,
            )
            with contextlib.suppress(psutil.Error):
                own = [each for each in family(workers[index]) if "cluster" in each.cmdline()]
                chance.choice([psutil.Process(workers[index].pid), *own]).kill()
        workers = [w if w.poll() is None else m.start("worker") for w, m in zip(workers, machines, strict=True)]
    return most_at, time.monotonic() - began, kills
