"""What the programs have in common: how one is started, watched and stopped."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any, ClassVar

from babysit import process
from babysit.agents.conversations import Setback
from babysit.errors import Problem, Stuck

MOST_OUTPUT = 64 * 2**20
# Enough to find the user's sign-in and reach the provider. Nothing else of Babysit's environment is passed on.
INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"),
    *("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)


class Cause(Enum):
    """Why the provider did not answer, as far as the program's output tells."""

    UNKNOWN = auto()
    BUSY = auto()
    SIGN_IN = auto()
    BALANCE = auto()


@dataclass
class Report:
    """What a run has come to so far."""

    tokens: int = 0
    cost: Decimal | None = None
    cached: int = 0
    saved: Decimal | None = None
    finished: bool = False  # the model ended its turn
    failure: str = ""  # why the program could not go on
    cause: Cause = Cause.UNKNOWN
    wait: float | None = None  # seconds that the provider asks for
    setback: Setback | None = None
    limit: str = ""  # which limit was reached


@dataclass(frozen=True, kw_only=True)
class Order:
    instructions: str
    prompt: str
    tools: list[str]  # the command of the MCP server
    seconds: int
    cost: Decimal


class Program:
    """One run of a program, which is one conversation."""

    executable: ClassVar[str]
    package: ClassVar[str]
    sign_in: ClassVar[str]
    variables: ClassVar[tuple[str, ...]]  # passed on besides INHERITED

    def __init__(self, model: str, folder: Path) -> None:
        self.model = model
        self.folder = folder
        self.report = Report()
        self.empty = folder / "empty"
        self.empty.mkdir()

    def arguments(self, order: Order) -> list[str]:
        raise NotImplementedError

    def hear(self, event: dict[str, Any]) -> None:
        """Bring the report up to date with a line of the program's output."""
        raise NotImplementedError

    def environment(self, order: Order) -> dict[str, str]:
        return {name: os.environ[name] for name in (*INHERITED, *self.variables) if name in os.environ}

    def run(self, order: Order, limit_reached: Callable[[], str] = lambda: "") -> None:
        """Raises a Problem if the program cannot be started. The report says how it went."""
        if not shutil.which(self.executable):
            raise Problem(f"{self.executable} is not on PATH. Install it with `npm install -g {self.package}`.")
        deadline = time.monotonic() + order.seconds
        with self._started(order) as (child, out, err):
            for events in _follow(child, out):
                for event in events:
                    self.hear(event)
                self.report.limit = self.report.limit or limit_reached() or _overrun(order, deadline, out, err)
                if self.report.limit:
                    return
            if not (self.report.finished or self.report.failure):
                said = os.pread(err.fileno(), 1000, max(0, process.size_of(err) - 1000)).decode(errors="replace")
                self.report.failure = f"It ended with status {child.returncode}. {said}"

    def unconfined(self, tool: str) -> Stuck:
        return Stuck(
            f"{self.executable} was stopped: it has a tool of its own, {tool}, that Babysit could not turn off. "
            "Install the version that Babysit's manual names, or choose another agent."
        )

    @contextlib.contextmanager
    def _started(self, order: Order) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes], IO[bytes]]]:
        argv = [self.executable, *self.arguments(order)]
        env = self.environment(order)
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            given.write(order.prompt.encode())
            given.seek(0)
            try:
                child = subprocess.Popen(
                    argv, stdin=given, stdout=out, stderr=err, env=env, cwd=self.empty, start_new_session=True
                )
            except OSError as error:
                raise Problem(f"{self.executable} cannot be started: {error.strerror}. Install it again.") from None
            try:
                yield child, out, err
            finally:
                process.kill_group(child)


def _follow(child: subprocess.Popen[bytes], out: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    """The JSON lines that are new, several times a second, until the program has ended."""
    offset = 0
    rest = b""  # a line that is not whole yet
    running = True
    while running:
        time.sleep(0.05)
        running = child.poll() is None  # asked before the read, so that the last read misses nothing
        new = os.pread(out.fileno(), min(process.size_of(out), MOST_OUTPUT) - offset, offset)
        offset += len(new)
        *lines, rest = (rest + new).split(b"\n")
        events = [_event(line) for line in lines]
        yield [event for event in events if event]


def _event(line: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(line)) if line.startswith(b"{") else {}
    except ValueError:
        return {}


def _overrun(order: Order, deadline: float, *output: IO[bytes]) -> str:
    if time.monotonic() > deadline:
        return f"It took more than {order.seconds:,} seconds."
    if sum(map(process.size_of, output)) > MOST_OUTPUT:
        return f"It printed more than {MOST_OUTPUT:,} bytes."
    return ""
