"""A person's own diagnosis of a failed check, where an agent's was unsure or led nowhere."""

from django.contrib.auth.models import User
from django.utils import timezone

from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToDiagnose
from babysit.checks import diagnose
from babysit.checks.models import Blame
from babysit.cycle import activity, lately, staleness
from babysit.errors import Problem
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope.actions import ActionKind
from babysit.state.failures import Failure
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.state.progress import Stage
from babysit.text import digest

ACCOUNTS = {
    Blame.BRANCH: "caused by this branch",
    Blame.FLAKY: "flaky",
    Blame.STALE_BASE: "caused by a stale base",
}
REMEDIES = {Blame.FLAKY: ActionKind.RERUN, Blame.STALE_BASE: ActionKind.UPDATE_BRANCH}
BRIEF = "A person gave this diagnosis on the pull request's page, so it had no brief."


def by_hand(pull: Pull, person: User, cause: str, seen: int | None, verdict: Blame, reason: str) -> str:
    """`seen` is the diagnosis that their page showed."""
    with changing(pull) as pull:
        activity.check_working(pull)
        failure = _with_cause(overview_of(pull), cause)
        if not failure or not failure.diagnosis:
            moved = lately.quoted(lately.recorded(pull, staleness.NEW_HEAD))
            raise Problem(lately.joined("That failure no longer waits for a diagnosis.", moved))
        if failure.diagnosis.pk != seen:
            job = failure.diagnosis.job
            assert job.ended_at
            raise Problem(f"It has another diagnosis by now. {job.worker} gave it {lately.ago(job.ended_at)}.")
        diagnose.record(_job(pull, person, failure, verdict, reason), verdict, reason)
        return f"Noted as {ACCOUNTS[verdict]}. {_what_follows(overview_of(pull), cause, verdict)}"


def _with_cause(overview: Overview, cause: str) -> Failure | None:
    return next((failure for failure in overview.failures if failure.log and failure.log.cause == cause), None)


def _job(pull: Pull, person: User, failure: Failure, verdict: Blame, reason: str) -> Job:
    """Every diagnosis comes of a job. This one's key is its own, since the question has been answered before."""
    assert failure.diagnosis
    now = timezone.now()
    job = pull.jobs.create(
        role=RoleName.DIAGNOSE,
        key=digest(RoleName.DIAGNOSE, failure.diagnosis.pk),
        head=pull.head,
        about=ToDiagnose(cause=failure.diagnosis.cause).stored(),
        worker=str(person),
        brief=BRIEF,
        claimed_at=now,
        end=Job.End.ACCEPTED,
        ended_at=now,
    )
    job.calls.create(tool="submit", arguments={"verdict": verdict, "reason": reason}, answer={"accepted": True})
    return job


def _what_follows(overview: Overview, cause: str, verdict: Blame) -> str:
    failure = _with_cause(overview, cause)
    assert failure
    if verdict is Blame.BRANCH:
        return "A fix will be drafted." if failure.stage is Stage.FIX else "It has a draft already."
    if any(action.kind is REMEDIES[verdict] for action in overview.table.undecided):
        return "What to do about it waits for approval, under Authorize."
    return "There is nothing new to approve for it now."
