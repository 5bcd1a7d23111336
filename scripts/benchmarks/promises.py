"""The state machine at length: how soon it finds each fault that is put back, and that it finds nothing else."""

import gc
import itertools
import multiprocessing
import os
import sys
import tempfile
import traceback
from pathlib import Path

from django.db import connection
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.errors import FlakyStrategyDefinition
from hypothesis.stateful import run_state_machine_as_test

from babysit.ops import upgrades
from scripts.benchmarks import harness
from tests.promises.faults import FAULTS
from tests.promises.machine import PullRequest

TARGET = 100_000
MOVES = int(os.environ.get("PROMISES_MOVES", TARGET))
FIRST_SEED = int(os.environ.get("PROMISES_SEED", 0))
MOST_TO_FIND = 20_000  # moves, for one fault
PROCESSES = os.cpu_count() or 1
BATCH = settings(
    max_examples=40,
    stateful_step_count=30,
    phases=[Phase.generate],  # shrinking would take hours
    report_multiple_bugs=False,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def run() -> bool:
    with multiprocessing.get_context("fork").Pool(PROCESSES, _own_database) as pool:
        searches = pool.imap(_with_fault, FAULTS)
        sharing = pool.map_async(_share, range(PROCESSES), chunksize=1)
        met = []
        for fault, (moves, broken) in zip(FAULTS, searches, strict=True):
            figure = f"found after {moves:,} moves: {broken}" if broken else f"not found in {moves:,} moves"
            met.append(harness.report(f"Put back: {fault}", figure, bool(broken), "found"))
        shares = sharing.get()
    total = sum(moves for moves, _ in shares)
    failures = [broken for _, broken in shares if broken]
    figure = f"{total:,} moves, {len(failures)} broken"
    return all([*met, harness.report("Promises", figure, total >= TARGET and not failures, f"{TARGET:,}, none broken")])


def _own_database() -> None:
    connection.close()
    connection.settings_dict["NAME"] = Path(tempfile.mkdtemp(dir=os.environ["BABYSIT_HOME"]), "promises.sqlite3")
    upgrades.upgrade()
    gc.freeze()  # or the collector would walk every imported module again and again
    gc.set_threshold(20_000)


def _with_fault(fault: str) -> tuple[int, str]:
    with FAULTS[fault]():
        return _search(itertools.count(FIRST_SEED), MOST_TO_FIND, show=False)


def _share(process: int) -> tuple[int, str]:
    return _search(itertools.count(FIRST_SEED + process, PROCESSES), MOVES // PROCESSES, show=True)


def _search(seeds: "itertools.count[int]", most: int, *, show: bool) -> tuple[int, str]:
    """The moves made, and the promise that was broken, if any."""
    PullRequest.moves = 0
    while PullRequest.moves < most:
        number = next(seeds)
        try:
            run_state_machine_as_test(seed(number)(PullRequest), settings=BATCH)
        except AssertionError as failure:
            if show:
                print(f"With the seed {number}:", *traceback.format_exception(failure), file=sys.stderr, flush=True)
            return PullRequest.moves, str(failure)
        except FlakyStrategyDefinition:  # the clock runs on, so under load the same moves can lead elsewhere
            print(f"Seed {number} did not replay alike, and was cut short.", file=sys.stderr, flush=True)
        if show:
            print(f"Seed {number}: {PullRequest.moves:,} of this process's {most:,} moves", file=sys.stderr, flush=True)
    return PullRequest.moves, ""
