"""Looking at a pull request's facts and queueing what is missing, so that a lost or repeated task is harmless."""

from collections.abc import Sequence

from babysit.agents.models import Job
from babysit.cycle import openings, summaries, tasks
from babysit.learning import scorecards
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import approvers, grants
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind, TaskNeed
from babysit.state.overview import Overview


def advance(pull: Pull) -> None:
    """For when no fact has changed, but time has passed."""
    with changing(pull):
        pass


def follow_up(pk: int) -> None:
    """`changing` calls this at its end, in its transaction and under its lock."""
    pull = Pull.current(pk)
    overview = overview_of(pull)
    if pull.watching and _use_standing_grant(overview):
        overview = overview_of(pull)
    wanted = wanted_tasks(overview, openings.keep(overview))
    tasks.keep(pull, wanted | _unsent_notices(pull))
    if overview.facts.troubles:  # a task that was just dropped takes its trouble with it
        overview = overview_of(pull)
    scorecards.recount(pull)
    is_news = summaries.rewrite(overview)
    if is_news:
        tasks.keep(pull, wanted | _unsent_notices(pull))


def wanted_tasks(overview: Overview, open_jobs: Sequence[Job]) -> set[TaskNeed]:
    pull = overview.pull
    wanted: set[TaskNeed] = set()
    if not pull.watching:
        return wanted
    if pull.needs_read:  # even while paused, so that what is shown stays true
        wanted.add(TaskNeed(TaskKind.READ))
    if overview.facts.paused:
        return wanted
    wanted.update(need for need in overview.needs if isinstance(need, TaskNeed))
    wanted.update(TaskNeed(TaskKind.JOB, job.pk) for job in open_jobs if not job.held)
    wanted.update(TaskNeed(TaskKind.TRYOUT, tryout.pk) for tryout in overview.facts.tryouts if not tryout.ended_at)
    if overview.schedule.needs_verifying:
        wanted.add(TaskNeed(TaskKind.VERIFY))
    if overview.schedule.needs_delivering:
        wanted.add(TaskNeed(TaskKind.DELIVER))
    return wanted


def _unsent_notices(pull: Pull) -> set[TaskNeed]:
    return {TaskNeed(TaskKind.NOTIFY, pk) for pk in pull.notices.filter(unsent=True).values_list("pk", flat=True)}


def _use_standing_grant(overview: Overview) -> bool:
    """Returns whether any approval changed."""
    grant = overview.ledger.standing_grant
    if not grant:
        return False
    could_merge = overview.pull.snapshot.auto_merge  # on a push, or when a thread is resolved
    is_braked = bool(overview.brake) and overview.table.proposes_commits
    lacks_access = bool(approvers.for_access(overview.pull, grant.person))  # it may be older than the App
    return grants.cover(
        overview.table,
        grant,
        suspended=could_merge or is_braked or lacks_access,
        spent=overview.ledger.passes_left == 0,
        working=any(state.job and state.job.is_claimed for state in overview.findings),
    )
