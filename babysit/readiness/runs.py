"""What a run of Actions is for, and whether any CI has really run on the head."""

from collections.abc import Collection, Sequence

from babysit.bots import known
from babysit.github import attempts
from babysit.github.values import Author, Check, Snapshot

HOSTED = "dynamic"  # the event, and the folder, of workflows that GitHub provides: Copilot's, but also CodeQL's


def of_bots(snapshot: Snapshot) -> dict[int, str]:
    """The runs in which GitHub hosts a bot, each with the login that ends its path."""
    paths = {run.number: run.path for run in snapshot.workflow_runs if run.path}
    named = [(run, path.rpartition("/")[2]) for run, path in paths.items() if path.startswith(f"{HOSTED}/")]
    # Where the path is unknown, the job bears the same name.
    named += [
        (job.run, job.name) for job in snapshot.checks if job.run and job.event == HOSTED and job.run not in paths
    ]
    return {run: login for run, login in named if known.identify(Author(login=login, is_bot=True))}


def has_any_run(snapshot: Snapshot, ci_checks: Sequence[Check], not_ci: Collection[Check]) -> bool:
    """A skipped job passes, but shows nothing. A run that passed still does after a skipped one has replaced it."""
    passed_runs = {run.number for run in snapshot.workflow_runs if run.conclusion == "success"}
    passed = [check for check in snapshot.checks if check.run in passed_runs and check not in not_ci]
    return any(check.conclusion != "skipped" and tests_the_head(check.event) for check in [*ci_checks, *passed])


def skipped_as_draft(snapshot: Snapshot, ci_checks: Sequence[Check]) -> list[str]:
    """The workflows that ran no job while it was a draft, and have not started since.

    Many a workflow skips every job for another reason. So one counts only if no job of any workflow ran, or if it
    holds a required check.
    """
    if not snapshot.left_draft_at:
        return []
    # `pull_request_target` runs the base's code, such as a labeller.
    jobs = [job for job in ci_checks if job.run and tests_the_head(job.event) and job.event != "pull_request_target"]
    runs_that_ran = {job.run for job in jobs if job.conclusion != "skipped"}
    required = {check.name for check in snapshot.rules.checks}
    found = []
    for job in jobs:
        is_from_draft = not job.started_at or job.started_at < snapshot.left_draft_at
        matters = job.name in required or not runs_that_ran
        if job.run not in runs_that_ran and is_from_draft and matters:
            found.append(job.workflow)
    return sorted(set(found))


def tests_the_head(event: str) -> bool:
    return event not in attempts.REVIEW_EVENTS
