"""What the benchmarks share."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings

from babysit.demo.github import LocalGitHub, Pull
from babysit.ops import upgrades
from tests.support.driver import Babysit
from tests.support.sample import BRANCH

ROOT = Path(__file__).resolve().parents[2]


@contextlib.contextmanager
def stand_ins() -> Iterator[tuple[Babysit, LocalGitHub]]:
    """Babysit in this process, with a scratch data folder and a local GitHub."""
    upgrades.upgrade()
    with tempfile.TemporaryDirectory() as folder, LocalGitHub(Path(folder, "hub")) as hub:
        settings.GITHUB_SERVER_URL, os.environ["GITHUB_TOKEN"] = hub.url, hub.token
        yield Babysit(Path(folder)), hub


@contextlib.contextmanager
def released(commit: str) -> Iterator[Path]:
    """A scratch folder with the source of an earlier release, to measure in the same run."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, timeout=60, check=False)
    if archive.returncode:
        sys.exit(f"This benchmark compares with commit {commit}. Run it in a clone that has the full history.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, timeout=60, check=True)
        yield Path(folder)


def rows(file: Path) -> list[dict[str, Any]]:
    if not file.is_file():
        sys.exit(f"There is no {file}. Give the folder that holds {file.name}.")
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]


def medians(*actions: Callable[[], object], times: int = 5) -> list[float]:
    """Seconds for each, taken in turns so that they share the machine's moods."""
    samples: list[list[float]] = [[] for _ in actions]
    for _ in range(times):
        for action, taken in zip(actions, samples, strict=True):
            began = time.perf_counter()
            action()
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken) for taken in samples]


def report(name: str, figure: str, met: bool, target: str) -> bool:
    print(f"{name}: {figure} (target: {target}){'' if met else '  MISSED'}", flush=True)
    return met


def quiet_pulls(babysit: Babysit, hub: LocalGitHub, count: int) -> list[Pull]:
    """Watched and read, with green checks and no feedback."""
    repository = hub.repository("sample/quiet")
    pulls = [repository.open_pull(f"Change {number}", BRANCH) for number in range(count)]
    for pull in pulls:
        pull.check("test")
    babysit.run("watch", *(pull.url for pull in pulls))
    babysit.sync()
    return pulls
