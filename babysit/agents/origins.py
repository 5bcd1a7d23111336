"""The code that a job's edits and commands start from: its head, or for a resolve job the conflicted merge."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToResolve
from babysit.git import merging
from babysit.git.mirror import Mirror
from babysit.pulls import access

if TYPE_CHECKING:
    from babysit.environments.workbench import Workbench


def code(job: Job) -> tuple[Mirror, str]:
    if job.role != RoleName.RESOLVE:
        return access.mirror(job.pull, job.head), job.head
    attempt = merge(job)
    return attempt.mirror, attempt.commit()


def merge(job: Job) -> merging.Attempt:
    base = job.asked(ToResolve).base
    return merging.attempt(access.mirror(job.pull, job.head, base), job.head, base)


def bench(job: Job) -> AbstractContextManager["Workbench"]:
    # Late, for start-up time.
    from babysit.environments.subjects import Subject
    from babysit.environments.workbench import workbench, workbench_of

    if job.role != RoleName.RESOLVE:
        return workbench(job.pull, job.head, job.path, job.finding)
    attempt = merge(job)
    installed_from = attempt.commit(attempt.favouring_the_branch())
    return workbench_of(Subject.of_merge(job.pull, attempt.commit(), installed_from), job.path)
