"""Trusted programs on the host, run with a time limit and a size limit."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from babysit import lease
from babysit.errors import Problem

SCRATCH = "babysit-"
SCRATCH_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Finished:
    code: int
    out: bytes
    err: str


def run(
    argv: Sequence[str],
    *,
    env: Mapping[str, str],
    seconds: float,
    max_bytes: int,
    stdin: bytes = b"",
    cwd: Path | None = None,
) -> Finished:
    """Run a program to its end. Whatever it started is killed with it."""
    name = Path(argv[0]).name
    # Files rather than pipes: nothing can deadlock, and a flood of output never reaches memory.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        try:
            child = subprocess.Popen(
                argv, stdin=given, stdout=out, stderr=err, env=env, cwd=cwd, start_new_session=True
            )
        except FileNotFoundError:
            raise Problem(f"{name} is not installed. Install it and put it on PATH.") from None
        deadline, pause = time.monotonic() + seconds, 0.0005
        try:
            while child.poll() is None and size_of(out) + size_of(err) <= max_bytes:
                if time.monotonic() > deadline:
                    raise Problem(f"{name} did not finish within {seconds:.0f} seconds. Try again.")
                time.sleep(pause)
                pause = min(pause * 1.2, 0.1)
        finally:
            kill_group(child)
        if size_of(out) + size_of(err) > max_bytes:
            raise Problem(f"{name} printed more than the limit of {max_bytes:,} bytes.")
        if child.returncode < 0:  # callers read a code as an answer: from git, most mean "no" or "none found"
            cause = signal.strsignal(-child.returncode)
            raise Problem(f"{name} was ended by a signal ({cause}). Check the machine's memory, and try again.")
        out.seek(0)
        err.seek(0)
        return Finished(child.returncode, out.read(), err.read().decode(errors="replace").strip())


def kill_group(child: subprocess.Popen[bytes]) -> None:
    """End a child that was started with `start_new_session`, and all that it started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def size_of(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A private folder. Its name tells `sweep` whose it is, should this process be killed."""
    with tempfile.TemporaryDirectory(prefix=f"{SCRATCH}{lease.issue(SCRATCH_SECONDS)}-") as folder:
        yield Path(folder)


def sweep() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH}*"):
        if lease.lapsed(folder.name.removeprefix(SCRATCH).partition("-")[0]):
            shutil.rmtree(folder, ignore_errors=True)
