"""Which tasks a pull request's state calls for."""

import pytest

from babysit.cycle.advance import wanted_tasks
from babysit.environments.models import Tryout
from babysit.state.needs import TaskKind, TaskNeed
from tests.support.story import START, Story, drafted, skipped


def busy(s):
    return s.raised().proof().story.with_pull(reads_wanted=2)


ROWS = {
    "nothing": (lambda s: s, ""),
    "never read": (lambda s: s.with_pull(head="", reads_served=0), "read"),
    "a proof and a read": (busy, "prove read"),
    "paused": (lambda s: busy(s).with_pull(paused=True), "read"),
    "all are paused": (lambda s: skipped(s).approved().given(all_paused=True), ""),
    "not watched": (lambda s: busy(s).with_pull(watching=False), ""),
    "an open job": (lambda s: s.raised().story.opened(), "job"),
    "a draft": (lambda s: drafted(s, check=None), "check_fix"),
    "a log": (lambda s: s.failed(log=False), "read_log"),
    "a tryout": (lambda s: s.with_row("tryouts", Tryout(pk=1)), "tryout"),
    "a tryout that has ended": (lambda s: s.with_row("tryouts", Tryout(pk=1, ended_at=START)), ""),
    "nothing is approved": (drafted, ""),
    "approved": (lambda s: drafted(s).approved(), "verify"),
    "verified": (lambda s: drafted(s).approved().verified(), "deliver"),
    "held": (lambda s: drafted(s).approved().verified("unclear"), ""),
}


def wanted(story):
    return wanted_tasks(story.overview(), list(story.jobs.values()))


@pytest.mark.parametrize("row", ROWS)
def test_which_tasks_are_wanted(row):
    steps, expected = ROWS[row]
    assert sorted(task.kind for task in wanted(steps(Story()))) == expected.split()


def test_no_investigation_is_started_while_claims_are_being_grouped():
    story = Story().raised().story.opened()
    (investigation,) = story.jobs.values()
    investigation.held = story.raised().story.overview().holds(story.findings[0].state().need)
    jobs = {job.role: job for job in story.failed().opened().jobs.values()}
    assert set(jobs) == {"group", "investigate", "diagnose"}
    assert wanted(story) == {TaskNeed(TaskKind.JOB, jobs[role].pk) for role in ("group", "diagnose")}
