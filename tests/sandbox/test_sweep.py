"""What is left when Babysit is killed in the middle of a run."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from babysit import lease
from babysit.sandbox.choose import choose

RUNNER = """
import sys
from pathlib import Path
from babysit.sandbox.choose import choose
from babysit.sandbox.values import Request

name, image, command, *scratch = sys.argv[1:]
choose(name, (), *map(Path, scratch)).run(Request(command=command, archives=(), image=image))
"""


@pytest.fixture(params=["default", "chosen"])
def scratch(request, traces, folder):
    if request.param == "default":
        return None
    traces.temp = folder("scratch")
    return traces.temp


@pytest.fixture
def sandbox(name, image, scratch):
    return choose(name, scratch=scratch)


@pytest.fixture
def owner(name, image, scratch, traces):
    """Another Babysit process, with a run under way."""
    argv = [sys.executable, "-c", RUNNER, name, image, traces.sleep, *filter(None, [scratch])]
    with subprocess.Popen(argv, cwd=Path(__file__).parents[2]) as process:
        try:
            traces.wait_until(traces.processes)
            yield process
        finally:
            process.kill()


def test_a_sweep_spares_a_run_until_its_owner_is_dead(sandbox, owner, traces):
    sandbox.sweep()
    assert traces.processes()
    assert list(traces.temp.iterdir())

    owner.kill()
    owner.wait()
    if sandbox.name == "bubblewrap":
        traces.wait_until(lambda: not traces.processes())

    assert sandbox.sweep() >= 1
    traces.wait_until(lambda: not traces.all(owner.pid))  # another test's sweep may be removing it


def test_a_live_owner_keeps_its_lease_through_a_nights_sleep_but_not_for_ever():
    assert not lease.lapsed(lease.issue(-9 * 3600))
    assert lease.lapsed(lease.issue(-lease.LONGEST_SLEEP - 1))


def test_a_pid_from_another_machine_says_nothing():
    assert not lease.lapsed(f"elsewhere.{2**22 + 1}.{int(time.time()) + 60}")
    assert lease.lapsed(f"elsewhere.{os.getpid()}.{int(time.time()) - 1}")
    assert not lease.lapsed("unreadable")
