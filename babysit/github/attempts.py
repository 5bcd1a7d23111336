"""Which attempt of each check counts."""

from collections.abc import Iterable

from babysit.github.values import Check, WorkflowRun

PASSED = ("success", "neutral", "skipped")
FAILED = ("failure", "timed_out", "startup_failure")


def newest_checks(checks: Iterable[Check]) -> list[Check]:
    """Check runs are ordered by id, so that a queued re-run, which has no start yet, wins."""
    ordered = sorted(checks, key=lambda c: (c.number, c.started_at.timestamp() if c.started_at else 0))
    return list({(c.name, c.workflow, c.event, c.app if c.number else None): c for c in ordered}.values())


def newest_runs(runs: Iterable[WorkflowRun]) -> list[WorkflowRun]:
    return list({(run.name, run.event): run for run in sorted(runs, key=lambda run: run.number)}.values())
