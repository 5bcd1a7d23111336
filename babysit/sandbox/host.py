"""Runs a launcher as a child of this process, with a watchdog in place of Docker's cgroups."""

import os
import resource
import selectors
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

from babysit.process import kill_group
from babysit.sandbox import family
from babysit.sandbox.toolchains import SYSTEM_PATH
from babysit.sandbox.values import Limits, Result, Stop
from babysit.sandbox.watch import TICK_SECONDS, Every, Watch

Stored = Callable[[set[psutil.Process]], int]

# Ignored signals are inherited, queue workers ignore some, and a shell can't trap what it was born ignoring.
_WITH_DEFAULT_SIGNALS = """
import os, signal, sys
for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
    signal.signal(number, signal.SIG_DFL)
signal.pthread_sigmask(signal.SIG_SETMASK, ())
os.execv(sys.argv[1], sys.argv[1:])
"""


def run(argv: Sequence[str], env: Mapping[str, str], watch: Watch, stored: Stored = lambda _: 0) -> Result:
    """Run to the end and leave no process. `stored` tells how much memory the run's files take."""
    with (
        subprocess.Popen(
            [sys.executable, "-ISc", _WITH_DEFAULT_SIGNALS, *argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=env,
            cwd="/",
            start_new_session=True,
        ) as child,
        selectors.DefaultSelector() as pipes,
    ):
        leader = psutil.Process(child.pid)
        try:
            assert child.stdout and child.stderr
            pipes.register(child.stdout, selectors.EVENT_READ, watch.output)
            pipes.register(child.stderr, selectors.EVENT_READ, watch.reports)
            stopped: Stop = ""
            weighing = Every(2 * TICK_SECONDS)
            while not stopped and child.poll() is None:
                _read(pipes, TICK_SECONDS if pipes.get_map() else 0.001)
                stopped = watch.tick() or (_excess(leader, watch.limits, stored) if weighing.due() else "")
        finally:
            family.end(lambda: family.of(leader))
            kill_group(child)
        _read(pipes, 0)
    watch.end()
    code = child.returncode
    return watch.result(code if code >= 0 else 128 - code, stopped)


def backstops(limits: Limits) -> list[str]:
    """A command prefix that sets hard limits, for a run that outpaces the watchdog.

    They are well above the real limits, since a refusal by the kernel looks like a failure of the code.
    """
    prlimit = shutil.which("prlimit", path=SYSTEM_PATH)
    if not prlimit:
        return []
    # RLIMIT_NPROC may count the user's other tasks too.
    others = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    tasks = _attainable(resource.RLIMIT_NPROC, others + 2 * limits.processes)
    # Not RLIMIT_AS: Node and Go reserve far more address space than they use.
    data = _attainable(resource.RLIMIT_DATA, limits.memory + 8 * 2**30)
    return [prlimit, f"--nproc={tasks}", f"--data={data}", "--core=0", "--"]


def _attainable(kind: int, wanted: int) -> int:
    _, hard = resource.getrlimit(kind)
    return wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)


def _read(pipes: selectors.BaseSelector, seconds: float) -> None:
    for pipe, _ in pipes.select(seconds):
        if chunk := os.read(pipe.fd, 2**20):  # all that a pipe can hold
            pipe.data.add(chunk)
        else:
            pipes.unregister(pipe.fd)


def _excess(leader: psutil.Process, limits: Limits, stored: Stored) -> Stop:
    processes = family.of(leader)
    if family.tasks(processes) > limits.processes:
        return "processes"
    return "memory" if family.outweighs(processes, limits.memory - stored(processes)) else ""
