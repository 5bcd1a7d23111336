"""Picks the sandbox for a run."""

from collections.abc import Sequence
from pathlib import Path

from babysit.sandbox.bubblewrap import Bubblewrap
from babysit.sandbox.process import Process
from babysit.sandbox.values import Sandbox, SandboxError

NAMES = ("auto", "docker", "bubblewrap", "process")


def choose(name: str, hide: Sequence[Path] = ()) -> Sandbox:
    """A sandbox that works here. `hide` names folders to keep out even if they lie among the host's tools."""
    match name:
        case "auto":
            return _isolating(hide)
        case "docker":
            return _docker()
        case "bubblewrap":
            return Bubblewrap.find(hide)
        case "process":
            return Process()
    raise SandboxError(f"There is no sandbox called {name!r}. Choose one of: {', '.join(NAMES)}.")


def _isolating(hide: Sequence[Path]) -> Sandbox:
    try:
        return _docker()
    except SandboxError as no_docker:
        try:
            return Bubblewrap.find(hide)
        except SandboxError as no_bubblewrap:
            raise SandboxError(
                f"No sandbox is available; either of two will do. {no_docker} Or: {no_bubblewrap}"
            ) from None


def _docker() -> Sandbox:
    from babysit.sandbox.docker import Docker  # slow to import, and most commands run nothing

    return Docker.find()
