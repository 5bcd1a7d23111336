"""Each limit stops a run, is named as the cause, and leaves nothing behind.

Every command is finite, so that a limit that is not enforced fails its test and not the machine.
"""

import pytest

MEGABYTE = 2**20
HOG = "python3 -c 'import time; hog = b\"x\" * 300 * 2**20; time.sleep(60)'"
FORKS = "for i in $(seq 150); do {sleep} & done; wait"
FORKS_THEN_GIVES_UP = "sh -c 'for i in $(seq 150); do {sleep} & done; wait'"


@pytest.mark.parametrize(
    ("command", "limits", "cause"),
    [
        pytest.param("trap '' TERM; while ((SECONDS < 30)); do :; done", {"seconds": 1}, "time", id="loop"),
        pytest.param(f"{HOG}; echo carried on", {"memory": 100 * MEGABYTE}, "memory", id="hog"),
        pytest.param(FORKS, {"processes": 40}, "processes", id="forks"),
        pytest.param(FORKS_THEN_GIVES_UP, {"processes": 40}, "processes", id="forks-then-gives-up"),
        pytest.param("yes | head -c 64M; sleep 30", {"output": 2 * MEGABYTE}, "output", id="flood"),
        pytest.param("seq 1000", {"output": 100}, "output", id="burst"),
    ],
)
def test_a_limit_stops_the_run(run, traces, command, limits, cause):
    result = run(f"{traces.sleep} & {command.format(sleep=traces.sleep)}", limits=limits)

    assert (result.stopped, result.exit_code) == (cause, None)
    assert result.seconds < 15
    assert traces.all() == []


@pytest.mark.parametrize("name", ["bubblewrap", "docker"])
def test_files_count_as_memory(run):
    command = "for folder in . ~ /tmp /dev/shm; do head -c 30M /dev/zero >$folder/big || exit; done; sleep 10"

    assert run(command, limits={"memory": 100 * MEGABYTE}).stopped == "memory"


def test_memory_that_processes_share_counts_once(run):
    command = "python3 -c 'import os, time; a = b\"x\" * 50 * 2**20; os.fork(); os.fork(); time.sleep(0.4)'"

    assert run(command, limits={"memory": 150 * MEGABYTE}).exit_code == 0
