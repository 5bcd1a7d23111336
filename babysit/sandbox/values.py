"""What a sandbox is asked to do, and what it reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from babysit.errors import Problem

Stop = Literal["", "time", "memory", "disk", "processes", "output"]


class SandboxError(Problem):
    """The sandbox could not run the command at all."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = 300
    memory: int = 4 * 2**30  # bytes, files that are kept in memory included
    disk: int = 10 * 2**30  # bytes, in all the folders on the host that the run can write
    processes: int = 512
    output: int = 16 * 2**20  # bytes printed before the run is stopped


@dataclass(frozen=True, kw_only=True)
class Request:
    """A shell command, to run at the root of a fresh working copy.

    The command finds that root in $WORK, the dependencies in $DEPS, and has an empty $HOME of its own.
    These are in memory, with /tmp and /var/tmp, unless the run is `installing` or has `work`.
    """

    command: str
    archives: tuple[Path, ...]  # tar files, unpacked in order with the current time on every file
    image: str = ""  # for Docker only
    dependencies: Path | None = None  # a folder on the host
    installing: bool = False  # gives the network, and makes the dependencies writable
    tools: Mapping[str, Path] = field(default_factory=dict)  # world-readable folders, shown read-only at /tools/NAME
    work: Path | None = None  # an empty folder on the host that becomes $WORK, and is left for the caller
    reports: Path | None = None  # an empty folder on the host that becomes $REPORTS, and is left for the caller
    hosts: tuple[str, ...] = ()  # further names for 127.0.0.1, in a run that has no network
    env: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()


@dataclass(frozen=True, kw_only=True)
class Result:
    exit_code: int | None  # None when a limit stopped the run
    output: str  # both streams in order; a long one keeps its start and end, and says what was dropped
    seconds: float
    stopped: Stop = ""
    truncated: bool = False


class Sandbox(Protocol):
    name: str  # docker, bubblewrap or process

    def run(self, request: Request, on_output: Callable[[str], None] | None = None) -> Result:
        """Run to the end. `on_output` gets all output so far, at most once a second, on this thread."""

    def identity(self, image: str) -> str:
        """A text that changes when the tools do: the image's id, or the host's tool chains."""

    def sweep(self) -> int:
        """Remove what killed processes left behind, and nothing that is in use. Returns how many."""
