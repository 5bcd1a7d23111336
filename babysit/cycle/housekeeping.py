"""Clearing up after crashes."""

import contextlib

from babysit.environments import runs
from babysit.sandbox.values import SandboxError


def tidy() -> None:
    sweep()


def sweep() -> None:
    with contextlib.suppress(SandboxError):
        runs.sandbox().sweep()
