"""Which runs and checks of the head count. Names repeat, so ids decide wherever there are any."""

from collections.abc import Hashable

from babysit.github.values import Check, Snapshot, WorkflowRun

PASSED = ("success", "neutral", "skipped")
FAILED = ("failure", "timed_out", "startup_failure")
REVIEW_EVENTS = ("pull_request_review", "pull_request_review_comment")


def newest_checks(snapshot: Snapshot) -> list[Check]:
    """The newest run of a workflow replaces the older ones whole, even before it has any job."""
    runs = [(run.number, run.workflow_id, run.event) for run in newest_runs(snapshot)]
    runs += [(check.run, check.workflow_id, check.event) for check in snapshot.checks if check.run]
    newest = {(workflow, event): number for number, workflow, event in sorted(runs, key=lambda run: run[0])}
    found = {}
    for check in sorted(snapshot.checks, key=_age):
        is_of_older_run = check.workflow_id and check.run != newest.get((check.workflow_id, check.event))
        if not check.replaced and not is_of_older_run:
            found[_identity(check)] = check
    return list(found.values())


def newest_runs(snapshot: Snapshot) -> list[WorkflowRun]:
    found = {}
    for run in sorted(snapshot.workflow_runs, key=lambda run: run.number):
        # A bot's review starts such a run, which nobody means to approve. It neither counts nor replaces.
        is_held_after_review = run.event in REVIEW_EVENTS and run.conclusion == "action_required"
        if not is_held_after_review:
            found[run.workflow_id or run.name, run.event] = run
    return list(found.values())


def _age(check: Check) -> tuple[int, float]:
    """By id, so that a queued re-run, which has no start yet, is the newest."""
    return check.number, check.started_at.timestamp() if check.started_at else 0


def _identity(check: Check) -> Hashable:
    """Only the name is known of another CI system's check, and of a job that an earlier release stored."""
    if check.workflow_id:
        return check.number
    return check.name, check.workflow, check.event, check.app if check.number else None
