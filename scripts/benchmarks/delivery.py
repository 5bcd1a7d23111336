"""What approving and delivering many findings costs: against 0.1.1, and against a tenth of the findings."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from babysit.demo.github import LocalGitHub
from scripts.benchmarks import harness
from tests.support.sample import BOT

RELEASED = "f950714"  # 0.1.1
MANY = int(os.environ.get("DELIVERY_FINDINGS", "300"))
FEW = MANY // 10
MOST_SHARE = 1 / 3
MOST_GROWTH = 12
SIDE = Path(__file__).with_name("delivery_side.py")


class Scene(StrEnum):
    REPLIES = "replies"  # each finding gets a reply and a resolve
    COMMITS = "commits"  # and a commit of its own


@dataclass(frozen=True)
class Cost:
    queries: int
    seconds: float

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.queries + other.queries, self.seconds + other.seconds)


@dataclass(frozen=True)
class Costs:
    checking: Cost  # of the drafts
    delivering: Cost  # from the press on Approve


def run() -> bool:
    with harness.released(RELEASED) as source:
        released = measure(source, Scene.REPLIES, MANY)
    replies = {size: measure(harness.ROOT, Scene.REPLIES, size) for size in (FEW, MANY)}
    met = compare(f"{MANY} replies against 0.1.1", replies[MANY].delivering, released.delivering, MOST_SHARE)
    met += compare(f"{MANY} replies against {FEW}", replies[MANY].delivering, replies[FEW].delivering, MOST_GROWTH)
    commits = {size: measure(harness.ROOT, Scene.COMMITS, size) for size in (FEW, MANY)}
    met += compare(f"{MANY} commits against {FEW}", commits[MANY].delivering, commits[FEW].delivering, MOST_GROWTH)
    met += compare(f"{MANY} drafts checked against {FEW}", commits[MANY].checking, commits[FEW].checking, MOST_GROWTH)
    return all(met)


def compare(name: str, cost: Cost, other: Cost, most: float) -> list[bool]:
    queries = cost.queries / other.queries
    seconds = cost.seconds / other.seconds
    figures = {
        f"{cost.queries:,} and {other.queries:,} queries, {queries:.2f}x": queries,
        f"{cost.seconds:.1f} and {other.seconds:.1f} CPU-seconds, {seconds:.2f}x": seconds,
    }
    return [harness.report(name, figure, ratio <= most, f"{most:.2g}x") for figure, ratio in figures.items()]


def measure(source: Path, scene: Scene, findings: int) -> Costs:
    """The local GitHub stays in this process, and so out of the count."""
    with tempfile.TemporaryDirectory() as folder, LocalGitHub(folder) as hub:
        paths = [f"m{number}.py" for number in range(findings)]
        pull = hub.repository("acme/widgets").open_pull("Sample", dict.fromkeys(paths, "x = 1\n"))
        pull.check("test")
        for number, path in enumerate(paths):
            pull.thread(BOT, path, 1, f"Sample claim {number}.")
        argv = [sys.executable, "-P", str(SIDE), scene, hub.url, hub.token, pull.url]
        environment = os.environ | {"PYTHONPATH": str(source)}
        done = subprocess.run(argv, cwd=source, env=environment, stdout=subprocess.PIPE, timeout=3600, check=True)

        # Doing less must not pass for costing less.
        commits = findings if scene is Scene.COMMITS else 0
        made = Counter(write.kind for write in hub.writes)
        assert (made["reply"], made["resolve"], len(pull.commits())) == (findings, findings, 1 + commits), made
        assert not hub.violations, hub.violations
    stages = {
        line["stage"]: Cost(line["queries"], line["seconds"]) for line in map(json.loads, done.stdout.splitlines())
    }
    return Costs(checking=stages["check"], delivering=stages["approve"] + stages["deliver"])
