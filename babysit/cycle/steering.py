"""What people do to a pull request. Each returns what to tell the person, or raises a Problem."""

from django.contrib.auth.models import User
from django.utils import timezone

from babysit.agents.models import Job
from babysit.cycle import refresh, tasks
from babysit.errors import Problem
from babysit.findings import review
from babysit.findings.models import Comment
from babysit.outcomes import Outcome
from babysit.pulls.changes import changing
from babysit.pulls.models import Event, Pull
from babysit.readiness import judge
from babysit.readiness.values import Completion
from babysit.state import waiting
from babysit.state.loading import overview_of
from babysit.state.progress import FindingState
from babysit.text import count, digest

CONSTRAINTS_CHANGED = "The team's constraints changed."
JUDGED_NOT_RUN = (Outcome.SKIP, Outcome.DISAGREE, Outcome.UNSURE, Outcome.CONFIRMED, Outcome.REQUEST)


def pause(pull: Pull, person: User) -> str:
    return _switch(pull, person, "Paused.", paused=True)


def resume(pull: Pull, person: User) -> str:
    return _switch(pull, person, "Resumed.", paused=False)


def unwatch(pull: Pull, person: User) -> str:
    return _switch(pull, person, "Stopped watching.", watching=False)


def watch_again(pull: Pull, person: User) -> str:
    return _switch(pull, person, "Started watching.", watching=True)


def install_from_head(pull: Pull, person: User) -> str:
    return _switch(pull, person, "Allowed installing from this pull request's manifests.", installs_from_head=True)


def install_from_base(pull: Pull, person: User) -> str:
    return _switch(pull, person, "Went back to the base branch's manifests.", installs_from_head=False)


def read_now(pull: Pull) -> None:
    """Whatever failed or was stuck is tried again too."""
    with changing(pull):
        tasks.hurry(pull.tasks.all(), stuck_too=True)
        pull.want_read()


def ask_for_review(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        if not pull.head or not pull.watching:
            raise Problem("Only a pull request that is watched, and has been read, can be reviewed.")
        if not overview_of(pull).reviewing:
            review.request(pull, person)
        return pull.tell("Asked for Babysit's own review.", person)


def constrain(pull: Pull, person: User, constraints: str, protected_paths: str) -> str:
    with changing(pull) as pull:
        reopened = 0
        if constraints != pull.constraints:
            for state in overview_of(pull).findings:
                reopened += _reconsider(state, person)
        Pull.objects.filter(pk=pull.pk).update(constraints=constraints, protected_paths=protected_paths)
        if reopened:
            return pull.tell(f"Saved the constraints. That reopened {count(reopened, 'finding')}.", person)
        return pull.tell("Saved the constraints.", person)


def admit(pull: Pull, person: User, comment: Comment, seen: str) -> str:
    """`seen` is the digest of the body that the person read."""
    with changing(pull) as pull:
        comment.refresh_from_db()
        if digest(comment.body) != seen:
            raise Problem("That comment was edited after you opened the page. Read it again.")
        comment.admitted = seen
        comment.save(update_fields=["admitted"])
        refresh.take_in(pull)
        return pull.tell(f"Admitted the comment by {comment.author}.", person)


def waive(pull: Pull, person: User, key: str, why: str) -> str:
    with changing(pull) as pull:
        waivable = [reason for reason in waiting.readiness(overview_of(pull)).reasons if reason.waiver]
        reason = next((reason for reason in waivable if reason.waiver == key), None)
        if not reason:
            raise Problem("That is no longer what the pull request is waiting for. Look at its page again.")
        pull.waivers.create(key=key, text=reason.text, reason=why, person=person)
        return pull.tell(f"Waived: {reason.text} {why}".strip(), person)


def judge_review(pull: Pull, person: User, reviewer: str, evidence: str, verdict: Completion) -> None:
    with changing(pull) as pull:
        judged = judge.find(pull, reviewer, evidence)
        cites = [output.urls[0] for output in judged.reviewer.answers if output.ended]  # the page showed them all
        judge.record(pull, judged, verdict, cites, "", person)


def forget(pull: Pull, by: str) -> str:
    if pull.watching:
        raise Problem(f"{pull} is still watched. Stop watching it in the console first.")
    pull.delete()
    return Event.tell(f"Removed {pull} and its evidence.", by)


def _switch(pull: Pull, person: User, told: str, **fields: bool) -> str:
    with changing(pull):
        pull.want_read(**fields)
        return pull.tell(told, person)


def _reconsider(state: FindingState, person: User) -> bool:
    """A proof's outcome is a fact whatever the constraints. Judgments and drafts are not. True if it is reopened."""
    if state.fix and state.outcome is not Outcome.FIXED:
        state.fix.sent_back = CONSTRAINTS_CHANGED
        state.fix.save(update_fields=["sent_back"])
        return True
    if state.outcome in JUDGED_NOT_RUN:
        state.finding.reopen(CONSTRAINTS_CHANGED, person)
        return True
    if state.job and not state.job.end:  # its brief is out of date, so `advance` opens another
        Job.objects.filter(pk=state.job.pk).update(end=Job.End.WITHDRAWN, ended_at=timezone.now())
    return False
