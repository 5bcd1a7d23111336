"""What people do on the authorization page. Grants are made here, and only the console's views may call this."""

from collections.abc import Mapping

from django.contrib.auth.models import User

from babysit.cycle import tasks
from babysit.cycle.feedback import LogLine
from babysit.errors import Problem
from babysit.learning import log
from babysit.proofs.models import Fix
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Pull
from babysit.scope import brake, grants
from babysit.scope.actions import Action
from babysit.scope.models import Approval, Delivery, Grant
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind
from babysit.state.overview import Overview


def approve(
    overview: Overview, person: User, texts: Mapping[str, str], logged: Mapping[int, LogLine], shared_subject: str = ""
) -> list[Action]:
    """Call inside the `changing` that gave this overview, so that what is granted is what was checked.

    `texts` are by the digests of the ticked actions. Returns those that were granted.
    """
    granted = grants.approve(overview.pull, overview.table, person, texts, shared_subject)
    decided = {finding for action in granted for finding in action.findings}
    for state in overview.findings:
        if state.finding.pk in decided:
            line = logged[state.finding.pk]
            log.record(state.finding, line.verdict, line.rationale)
    tasks.hurry(overview.pull.tasks.filter(kind=TaskKind.DELIVER))
    return granted


def grant_standing(pull: Pull, person: User, passes: int) -> str:
    with changing(pull):
        grants.grant_standing(pull, person, passes)
    return "Routine work now goes ahead without asking."


def revoke(pull: Pull, person: User) -> str:
    with changing(pull):
        grants.revoke(pull.grants.all(), person)
    return "Revoked the standing grant."


def end_grants_of(person: User, by: User) -> None:
    """Their standing grants, and what they approved that has not been sent."""
    theirs = Grant.objects.filter(person=person)
    with changing_all(Pull.objects.filter(pk__in=theirs.values("pull"))):
        grants.revoke(theirs, by)
        grants.withdraw(Approval.objects.filter(grant__person=person))


def withdraw(pull: Pull, person: User, approval: int | None) -> str:
    with changing(pull):
        chosen = pull.approvals.filter(pk=approval) if approval else pull.approvals.none()
        if not grants.withdraw(chosen, declined=True):
            raise Problem("That has been sent already, so it cannot be withdrawn.")
        return pull.tell(f"Withdrew the approval: {chosen.get().title}", person)


def retry(pull: Pull, person: User, approval: Approval) -> str:
    """All that is held for the same reason goes again."""
    with changing(pull):
        approval.refresh_from_db()
        if not approval.held:
            raise Problem("That is not held any more.")
        pull.approvals.filter(held=approval.held).update(held="")
        return pull.tell(f"Trying again: {approval.title}", person)


def push_anyway(pull: Pull, person: User, delivery: int | None) -> str:
    with changing(pull) as pull:
        batch = _held_batch(pull, delivery)
        batch.accepted_by = person
        batch.save(update_fields=["accepted_by"])
        return pull.tell("Chose to push without a passing verification.", person)


def verify_again(pull: Pull, person: User, delivery: int | None) -> str:
    with changing(pull) as pull:
        batch = _held_batch(pull, delivery)
        batch.discarded = True
        batch.save(update_fields=["discarded"])
        return pull.tell("Asked for the verification to run again.", person)


def release_brake(pull: Pull, person: User) -> str:
    with changing(pull) as pull:
        pull.releases.create(person=person, size=brake.size(pull.latest_head.changes))
        return pull.tell("Let the work go on past the brake.", person)


def send_back(fix: Fix, person: User, note: str) -> str:
    with changing(fix.pull) as pull:
        fix.sent_back = f"{person} sent it back. {note}".strip()
        fix.save(update_fields=["sent_back"])
        pull.record(f"Sent the fix back. {note}", by=person, finding=fix.finding_id)
    return "The fix will be drafted again."


def _held_batch(pull: Pull, seen: int | None) -> Delivery:
    batch = overview_of(pull).schedule.batch
    if not batch or batch.pk != seen or batch.may_push:
        raise Problem("That batch is no longer held. Look at the page again.")
    return batch
