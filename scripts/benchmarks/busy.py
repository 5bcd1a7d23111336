"""What a working day on 15 pull requests costs, in 0.1.1 and in this checkout.

BUSY_PULLS makes the day smaller, BUSY_SIDE (0.1.1 or checkout) runs one side, and BUSY_PART (day or scenes) one part.
"""

import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from scripts.benchmarks import busy_day, busy_scenes, harness
from scripts.benchmarks.busy_project import CLAIMS, NOUNS
from scripts.benchmarks.busy_stage import Stage, staged
from scripts.benchmarks.busy_team import Change

RELEASE = "0.1.1"
RELEASE_COMMIT = "f950714"
CHECKOUT = "checkout"
PULLS = int(os.environ.get("BUSY_PULLS") or len(NOUNS))
SHARES = {"Sandbox runs": 1 / 4, "Charged requests": 1 / 5, "Uncached tokens of input": 1 / 2}


@dataclass(frozen=True)
class Day:
    costs: dict[str, Counter[str]]  # by the names of SHARES, then by kind
    ends: Counter[tuple[str, str]]  # a function, and something that came of the claim about it
    faults: list[str]


def run() -> bool:
    sides, parts = chosen("BUSY_SIDE", RELEASE, CHECKOUT), chosen("BUSY_PART", "scenes", "day")
    met = []
    with harness.released(RELEASE_COMMIT) as release:
        sources = {RELEASE: release, CHECKOUT: harness.ROOT}
        if "scenes" in parts:
            met += [report_scenes(side, busy_scenes.play(sources[side])) for side in sides]
        if "day" in parts:
            days = [play(side, sources[side]) for side in sides]
            met += [not day.faults for day in days]
            met += [compare(*days)] if len(days) == 2 else []
    return all(met)


def chosen(variable: str, *choices: str) -> tuple[str, ...]:
    value = os.environ.get(variable)
    if value and value not in choices:
        sys.exit(f"{variable} is {value!r}. Set it to {' or '.join(choices)}.")
    return (value,) if value else choices


def play(side: str, source: Path) -> Day:
    with staged(source) as stage:
        changes = busy_day.plan(stage, PULLS)
        stage.work_for(busy_day.LENGTH)
        costs = [stage.runs(), Counter(map(kind_of_request, stage.hub.charged)), stage.uncached]
        day = Day(dict(zip(SHARES, costs, strict=True)), ends(stage, changes), faults(stage))
        jobs = Counter(f"{role} {end or 'open'}" for role, end in stage.ask("rows", "agents.Job", "role", "end"))
    pushes = sum(change.pushes for change in changes)
    into_a_job = sum(change.pushes_into_a_job for change in changes)
    print(f"\nThe day in {side}: {len(changes)} pull requests; {pushes} pushes, {into_a_job} with a job in flight")
    for name, counts in day.costs.items():
        print(f"  {name}: {listed(counts)}")
    print(f"  All tokens of input: {stage.model.totals.input:,}. GraphQL points: {stage.hub.points:,}")
    print(f"  Jobs: {listed(jobs)}")
    print(f"  Ends: {listed(Counter(end for _, end in day.ends.elements()))}")
    for fault in day.faults:
        print(f"  FAULT: {fault}")
    return day


def kind_of_request(line: str) -> str:
    method, target, *operation = line.split()
    path = re.sub(r"^/api/v3(/repos/[^/]+/[^/]+|/repositories/\d+)?|\?.*", "", target)
    return operation[0] if operation else f"{method} {re.sub(r'[0-9a-f]{40}|[0-9]+', 'N', path) or '/'}"


def ends(stage: Stage, changes: list[Change]) -> Counter[tuple[str, str]]:
    """Each claim's outcome in Babysit, and what GitHub has to show for it."""
    found: Counter[tuple[str, str]] = Counter()
    for change in changes:
        for finding in stage.ask("findings", change.pull.url):
            found.update((function_in(claim["text"]), finding["outcome"]) for claim in finding["claims"])
        for thread in change.pull.threads:
            function = function_in(thread.comments[0].body)
            found[function, "reply"] += len(thread.comments) - 1
            found[function, "resolved thread"] += thread.resolved
        fixes = (message for _, message in change.pull.commits() if message.startswith("Correct "))
        found.update((function_in(message), "commit") for message in fixes)
        found[change.noun, "comment"] += len(change.pull.conversation)
    return +found


def function_in(text: str) -> str:
    return next(claim.function for claim in CLAIMS if claim.function in text)


def faults(stage: Stage) -> list[str]:
    """A side that leaves work undone would seem cheap, and one that repeats it dear."""
    tasks = stage.ask("rows", "cycle.Task", "key", "error")
    jobs = stage.ask("rows", "agents.Job", "role", "end", "note")
    calls = stage.ask("rows", "agents.Call", "tool", "failed", "answer")
    return [
        *stage.hub.violations,
        *(f"The task {key} is not done. {error}" for key, error in tasks),
        *(f"A {role} job was given up. {note}" for role, end, note in jobs if end == "gave_up"),
        *(f"The model's `{tool}` was refused. {answer}" for tool, failed, answer in calls if failed),
    ]


def listed(counts: Counter[str]) -> str:
    kinds = "; ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
    return f"{counts.total():,} ({kinds})" if counts else "0"


def compare(before: Day, now: Day) -> bool:
    print()
    met = []
    for name, share in SHARES.items():
        old, new = before.costs[name].total(), now.costs[name].total()
        figure = f"{new:,} against {old:,}, or {new / old:.2f} of it"
        met.append(harness.report(name, figure, new <= share * old, f"at most {share:.2f}"))
    differing = sorted((before.ends - now.ends) | (now.ends - before.ends))
    for function, end in differing:
        print(f"  {function}, {end}: {now.ends[function, end]} against {before.ends[function, end]}")
    met.append(harness.report("Outcomes, commits and replies that differ", str(len(differing)), not differing, "none"))
    return all(met)


def report_scenes(side: str, scenes: busy_scenes.Scenes) -> bool:
    rounds = f"rounds: {scenes.rounds}" + ("" if scenes.last_push_was_run else ", and none for the last")
    proofs = len(busy_scenes.BUGS)
    readme = f"runs for {proofs} proofs: {listed(scenes.readme_runs)}"
    rows = [
        ("A push to the README", readme, scenes.readme_runs.total() <= proofs, "at most 1 a proof"),
        ("A fix job during that push", "goes on" if scenes.job_went_on else "is lost", scenes.job_went_on, "goes on"),
        ("A reworded commit", f"runs: {listed(scenes.reword_runs)}", not scenes.reword_runs, "none"),
        ("Five pushes in a minute", rounds, scenes.rounds == 1 and scenes.last_push_was_run, "1, for the last"),
    ]
    print(f"\nThe scenes in {side}")
    if side == RELEASE:  # the targets are not for it
        for name, figure, _, _ in rows:
            print(f"{name}: {figure}")
        return True
    return all([harness.report(*row) for row in rows])  # noqa: C419  (each must print)
