"""The quick pass against the full pass, and the most that the full pass takes of the machine. Linux only."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from scripts.benchmarks import harness
from tests.support.installation import CHECKOUT, alive

MB = 2**20
SAMPLE_SECONDS = 0.5
SAMPLES = CHECKOUT / ".cache" / "test-pass.log"  # on disk as they are taken, in case the machine goes down


@dataclass(frozen=True)
class Peak:
    value: int
    second: float
    tests: list[str]


class Meter:
    """Samples one pass. Growth is of the whole machine since the start, so it counts other programs too."""

    def __init__(self, temp: Path, running: Path) -> None:
        self.peaks: dict[str, Peak] = {}
        self.family: set[psutil.Process] = set()
        self._temp = temp
        self._running = running
        self._began = time.monotonic()
        self._memory_before = psutil.virtual_memory()
        self._disk_before = shutil.disk_usage(temp).used
        self._temp_megabytes = 0
        self._next_walk = 0.0

    def sample(self, leader: psutil.Process) -> str:
        second = time.monotonic() - self._began
        tests = self._tests()
        figures = self._figures(leader)
        for name, value in figures.items():
            if name not in self.peaks or value > self.peaks[name].value:
                self.peaks[name] = Peak(value, second, tests)
        return f"{second:.1f} {figures} {tests}\n"

    def _tests(self) -> list[str]:
        names = (file.read_text() for file in self._running.iterdir())
        return sorted(filter(None, names))

    def _figures(self, leader: psutil.Process) -> dict[str, int]:
        # Those seen earlier stay, since an orphan leaves the tree.
        self.family = {each for each in self.family if each.is_running()} | with_descendants(leader)
        contained = in_containers()
        own, own_threads = weigh(self.family)
        docker, docker_threads = weigh(contained)
        memory = psutil.virtual_memory()
        tmpfs = max(0, memory.shared - self._memory_before.shared)  # a sandbox's mounts show nowhere else
        return {
            "memory of processes, containers and tmpfs, MB": (own + docker + tmpfs) // MB,
            "PSS of the process tree, MB": own // MB,
            "PSS in containers, MB": docker // MB,
            "growth of tmpfs, MB": tmpfs // MB,
            "growth of the machine's memory, MB": (self._memory_before.available - memory.available) // MB,
            "processes": len(self.family | contained),
            "threads": own_threads + docker_threads,
            "temporary files, MB": self._temporary_files(),
            "growth of the disk, MB": (shutil.disk_usage(self._temp).used - self._disk_before) // MB,
        }

    def _temporary_files(self) -> int:
        """A slow walk is made less often, so that it takes little from the tests."""
        began = time.monotonic()
        if began >= self._next_walk:
            self._temp_megabytes = megabytes_in(self._temp)
            self._next_walk = began + 20 * (time.monotonic() - began)
        return self._temp_megabytes


def run() -> bool:
    began = time.monotonic()
    quick_passed = start("--quick").wait() == 0
    quick = time.monotonic() - began

    with tempfile.TemporaryDirectory() as temp, tempfile.TemporaryDirectory() as running:
        Path(temp).chmod(0o1777)  # as /tmp is: sandboxes run as other users
        meter = Meter(Path(temp), Path(running))
        began = time.monotonic()
        full_passed = follow(start(TMPDIR=temp, BABYSIT_TEST_RUNNING=running), meter)
        full = time.monotonic() - began
        left = f"{len(alive(meter.family))} processes, {megabytes_in(Path(temp))} MB of temporary files"

    for name, peak in meter.peaks.items():
        print(f"Peak {name}: {peak.value:,} at {peak.second:.0f} s")
        for test in peak.tests:
            print(f"    {test}")
    print(f"Left behind: {left}")
    passed = quick_passed and full_passed
    figure = f"{quick / full:.3f} ({quick:.0f} s against {full:.0f} s)"
    return all(
        [
            harness.report("Both passes", "passed" if passed else "failed", passed, "passed"),
            harness.report("The quick pass against the full pass", figure, quick < full / 10, "a tenth"),
        ]
    )


def start(*arguments: str, **variables: str) -> psutil.Popen:
    env = os.environ | variables
    env.pop("PYTHONPATH", None)  # from scripts/bench; it would hide the installed wheel from its test
    return psutil.Popen([CHECKOUT / "scripts" / "test", *arguments], env=env)


def follow(child: psutil.Popen, meter: Meter) -> bool:
    """Samples a pass until it ends, and says whether it passed."""
    SAMPLES.parent.mkdir(exist_ok=True)
    with SAMPLES.open("w") as log:
        while child.poll() is None:
            log.write(meter.sample(child))
            log.flush()
            os.fsync(log.fileno())
            time.sleep(SAMPLE_SECONDS)
    return child.returncode == 0


def with_descendants(process: psutil.Process) -> set[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return {process, *process.children(recursive=True)}
    return set()


def in_containers() -> set[psutil.Process]:
    """In every container on this machine. They descend from Docker's shims, and not from the tests."""
    shims = [each for each in psutil.process_iter(["name"]) if (each.info["name"] or "").startswith("containerd-shim")]
    return {member for shim in shims for member in with_descendants(shim)}


def weigh(processes: set[psutil.Process]) -> tuple[int, int]:
    """Their PSS in bytes, and their threads."""
    pss = 0
    threads = len(processes)  # one that ends before it is weighed had at least one
    for process in processes:
        with contextlib.suppress(psutil.Error):
            threads += process.num_threads() - 1
            pss += process.memory_full_info().pss
    return pss, threads


def megabytes_in(folder: Path) -> int:
    # du complains of files that vanish under it, and still gives the total.
    done = subprocess.run(["du", "-sxm", folder], capture_output=True)
    return int(done.stdout.split()[0])
