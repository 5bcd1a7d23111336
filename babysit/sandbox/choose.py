"""Picks the sandbox for a run."""

from collections.abc import Sequence
from pathlib import Path

from babysit.sandbox.bubblewrap import Bubblewrap
from babysit.sandbox.process import Process
from babysit.sandbox.values import Sandbox, SandboxError

NAMES = ("auto", "docker", "bubblewrap", "process")


def choose(name: str, hide: Sequence[Path] = (), scratch: Path | None = None) -> Sandbox:
    """A sandbox that works here.

    `hide` names folders to keep out even if they lie among the host's tools. Each run gets a folder of its own in
    `scratch`, or else in the system's temporary folder.
    """
    match name:
        case "auto":
            return _isolating(hide, scratch)
        case "docker":
            return _docker(scratch)
        case "bubblewrap":
            return Bubblewrap.find(hide, scratch)
        case "process":
            return Process(scratch)
    raise SandboxError(f"There is no sandbox called {name!r}. Choose one of: {', '.join(NAMES)}.")


def _isolating(hide: Sequence[Path], scratch: Path | None) -> Sandbox:
    try:
        return _docker(scratch)
    except SandboxError as no_docker:
        try:
            return Bubblewrap.find(hide, scratch)
        except SandboxError as no_bubblewrap:
            raise SandboxError(
                f"No sandbox is available; either of two will do. {no_docker} Or: {no_bubblewrap}"
            ) from None


def _docker(scratch: Path | None) -> Sandbox:
    from babysit.sandbox.docker import Docker  # late, for start-up time

    return Docker.find(scratch)
