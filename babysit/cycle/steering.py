"""What people do to a pull request. Each returns what to tell the person, or raises a Problem."""

from django.contrib.auth.models import User
from django.db.models import Q

from babysit.agents.models import Job
from babysit.cycle import activity, lately, openings, pausing, refresh, tasks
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
from babysit.state.needs import TaskKind, TaskNeed
from babysit.state.progress import FindingState
from babysit.text import count, digest

CONSTRAINTS_CHANGED = "The team's constraints changed."
CONSTRAINED = "Saved the constraints."
RESUMED = "Resumed."
WATCHED = "Started watching."
FROM_HEAD = "Allowed installing from this pull request's manifests."
FROM_BASE = "Went back to the trunk's manifests."
JUDGED_NOT_RUN = (Outcome.SKIP, Outcome.DISAGREE, Outcome.UNSURE, Outcome.CONFIRMED, Outcome.REQUEST)


def pause(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        activity.check_watched(pull)
        if pull.paused:
            raise _already(pull, "It is paused already.", activity.PAUSED, "paused it")
        return _switch(pull, person, activity.PAUSED, paused=True)


def resume(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        activity.check_watched(pull)
        if not pull.paused:
            raise _already(pull, "It is not paused.", RESUMED, "resumed it")
        pull.paused = False
        return lately.joined(_switch(pull, person, RESUMED, paused=False), activity.why_paused(pull))


def unwatch(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        if not pull.watching:
            activity.check_watched(pull)
        return _switch(pull, person, activity.UNWATCHED, watching=False)


def watch_again(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        if pull.watching:
            raise _already(pull, "It is watched already.", WATCHED, "started watching it")
        if pull.state == "merged":
            activity.check_watched(pull)
        told = _switch(pull, person, WATCHED, watching=True)
        if pull.state == "closed":
            return f"{told} It was closed, so that lasts only if GitHub shows it open again."
        return lately.joined(told, activity.why_paused(pull))


def install_from_head(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        activity.check_watched(pull)
        if pull.installs_from_head:
            raise _already(pull, "It installs from this pull request already.", FROM_HEAD, "allowed that")
        return _switch(pull, person, FROM_HEAD, installs_from_head=True)


def install_from_base(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        if not pull.installs_from_head:
            raise _already(pull, "It installs from the trunk already.", FROM_BASE, "chose that")
        return _switch(pull, person, FROM_BASE, installs_from_head=False)


def read_now(pull: Pull) -> None:
    """Whatever failed or was stuck is tried again too."""
    pausing.try_again()
    with changing(pull) as pull:
        activity.check_watched(pull)
        tasks.hurry(pull.tasks.all(), stuck_too=True)
        pull.want_read()


def ask_for_review(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        activity.check_working(pull)
        if not pull.head:
            raise Problem("Only a pull request that has been read can be reviewed.")
        overview = overview_of(pull)
        last = overview.facts.own_review
        if last and overview.reviewing:
            raise Problem(f"A review is under way already. {last.asked_by} asked for it {lately.ago(last.at)}.")
        review.request(pull, person)
        return pull.tell("Asked for Babysit's own review.", person)


def constraints_digest(pull: Pull) -> str:
    return digest(pull.constraints, pull.protected_paths)


def constrain(pull: Pull, person: User, constraints: str, protected_paths: str, seen: str = "") -> str:
    """`seen` is the `constraints_digest` of the person's page, if that gave one."""
    with changing(pull) as pull:
        activity.check_watched(pull)
        if (constraints, protected_paths) == (pull.constraints, pull.protected_paths):
            return "The constraints were as you have them, so nothing changed."
        if seen and seen != constraints_digest(pull):
            raise _already(pull, "The constraints have changed since you opened the page.", CONSTRAINED, "saved them")
        reopened = 0
        if constraints != pull.constraints:
            for state in overview_of(pull).findings:
                reopened += _reconsider(state, person)
        Pull.objects.filter(pk=pull.pk).update(constraints=constraints, protected_paths=protected_paths)
        if reopened:
            return pull.tell(f"{CONSTRAINED} That reopened {count(reopened, 'finding')}.", person)
        return pull.tell(CONSTRAINED, person)


def admit(pull: Pull, person: User, comment: Comment, seen: str) -> str:
    """`seen` is the digest of the body that the person read."""
    told = f"Admitted the comment by {comment.author}."
    with changing(pull) as pull:
        activity.check_watched(pull)
        comment.refresh_from_db()
        if digest(comment.body) != seen:
            raise Problem(f"{comment.author}'s comment was edited after you opened the page. Read it again.")
        if comment.admitted == seen:
            raise _already(pull, "That comment is admitted already.", told, "admitted it")
        if not comment.held:
            raise Problem("That comment is no longer held. Look at the page again.")
        comment.admitted = seen
        comment.save(update_fields=["admitted"])
        refresh.take_in(pull)
        return pull.tell(told, person)


def waive(pull: Pull, person: User, key: str, why: str) -> str:
    with changing(pull) as pull:
        activity.check_watched(pull)
        waivable = [reason for reason in waiting.readiness(overview_of(pull)).reasons if reason.waiver]
        reason = next((reason for reason in waivable if reason.waiver == key), None)
        if not reason:
            raise Problem(_why_not_waivable(pull, key))
        pull.waivers.create(key=key, text=reason.text, reason=why, person=person)
        return pull.tell(f"Waived: {reason.text} {why}".strip(), person)


def judge_review(pull: Pull, person: User, reviewer: str, evidence: str, verdict: Completion) -> None:
    with changing(pull) as pull:
        activity.check_watched(pull)
        judged = judge.find(pull, reviewer, evidence)
        last = pull.judgments.filter(reviewer=reviewer, head=pull.head, evidence=evidence).order_by("pk").last()
        may_overrule = not last or last.by == str(person) or last.verdict == Completion.STOPPED  # as the page offers
        if last and (last.verdict == verdict or not may_overrule):
            opening = f"Judged the review by {judged.reviewer.name}:"
            raise _already(pull, "That review is judged already.", opening, f"judged it {last.verdict}")
        cites = [output.urls[0] for output in judged.reviewer.answers if output.ended]  # the page showed them all
        judge.record(pull, judged, verdict, cites, "", person)


def forget(pull: Pull, by: str) -> str:
    if pull.watching:
        raise Problem(f"{pull} is still watched. Stop watching it in the console first.")
    pull.delete()
    return Event.tell(f"Removed {pull} and its evidence.", by)


def _switch(pull: Pull, person: User, told: str, **fields: bool) -> str:
    pull.want_read(**fields)
    return pull.tell(told, person)


def _already(pull: Pull, how_it_is: str, opening: str, deed: str) -> Problem:
    """`opening` is that of the deed's line in the history."""
    return Problem(lately.joined(how_it_is, lately.did(lately.recorded(pull, opening), deed)))


def _why_not_waivable(pull: Pull, key: str) -> str:
    earlier = next((waiver for waiver in pull.waivers.all() if waiver.key == key), None)
    if earlier:
        return f"That is waived already. {earlier.person} waived it {lately.ago(earlier.at)}."
    return "That is no longer what the pull request is waiting for. Look at its page again."


def _reconsider(state: FindingState, person: User) -> bool:
    """A proof's outcome is a fact whatever the constraints. Judgments and drafts are not. True if it is reopened."""
    its_jobs = Q(finding=state.finding.pk) | Q(pk=state.job.pk if state.job else None)
    openings.withdraw(Job.objects.filter(its_jobs))  # their briefs are out of date
    if state.fix and state.outcome is not Outcome.FIXED:
        state.fix.sent_back = CONSTRAINTS_CHANGED
        state.fix.save(update_fields=["sent_back"])
        return True
    if state.outcome in JUDGED_NOT_RUN or state.need == TaskNeed(TaskKind.CHECK_CITATIONS):
        state.finding.reopen(CONSTRAINTS_CHANGED, person)
        return True
    return False
