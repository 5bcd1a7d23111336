"""Taking a job afresh that has outlasted a push. Its old head is worth going back to only for the edits made on it."""

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.cycle import openings
from babysit.pulls.changes import changing
from babysit.state.in_flight import OUTLASTING


def withdraw_if_behind(job: Job, *, independent: bool = False) -> None:
    """Call before claiming it. If it is still needed, another is opened on the current head."""
    is_behind = job.role in OUTLASTING and job.claimed_at is not None and job.head != job.pull.head
    if not is_behind or jobs.left_by_an_agent(job):
        return
    as_left = jobs.free(independent=independent).filter(pk=job.pk, claimed_at=job.claimed_at)
    with changing(job.pull):
        openings.withdraw(as_left)
    job.refresh_from_db()
