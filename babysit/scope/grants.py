"""People's consent. Only the console's views create a grant. Call with the pull request locked."""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from babysit.pulls.models import Pull
from babysit.scope import wording
from babysit.scope.models import Approval, Grant, Write
from babysit.scope.table import Table
from babysit.scope.values import Action


def proposed_text(action: Action, person: object) -> str:
    return wording.signed(action.text, person) if action.kind == "reply" else action.text


def approve(table: Table, person: User, texts: Mapping[str, str]) -> list[Action]:
    """Grant the actions with these digests, each with its text. Returns those that were granted."""
    chosen = with_their_commits(table, [action for action in table.undecided if action.digest in texts])
    if chosen:
        grant = table.pull.grants.create(person=person)
        for action in chosen:
            _add(grant, action, texts[action.digest])
    return chosen


def grant_standing(pull: Pull, person: User, passes: int) -> None:
    revoke(pull.grants.all(), person)
    pull.grants.create(person=person, passes=passes)
    pull.record(f"Granted routine work for {passes} more passes.", by=person)


def standing(pull: Pull) -> Grant | None:
    grants = pull.grants.filter(passes__isnull=False, revoked_at=None, person__is_active=True)
    return grants.select_related("person").last()


def passes_left(grant: Grant) -> int:
    """A pass is a push."""
    return max(0, (grant.passes or 0) - grant.pull.deliveries.filter(pushed_at__gte=grant.at).count())


def cover(table: Table, grant: Grant, *, suspended: bool, working: bool) -> bool:
    """Bring a standing grant's approvals into line with the plan. Returns whether any changed.

    While findings are still `working`, commits wait, so that one round of review costs one pass.
    """
    spent = not passes_left(grant)
    lapsed = [
        row.approval.pk
        for row in table.rows
        if row.approval and row.approval.grant_id == grant.pk
        if suspended or not row.action.routine or (spent and (row.action.kind == "commit" or row.action.needs))
    ]
    if suspended or spent or lapsed:
        return bool(lapsed) and bool(withdraw(grant.approvals.filter(pk__in=lapsed)))
    declined = set(table.pull.approvals.filter(declined=True).values_list("digest", flat=True))
    routine = [a for a in table.undecided if a.routine and a.digest not in declined]
    chosen = with_their_commits(table, [a for a in routine if not (working and a.kind == "commit")])
    for action in chosen:
        _add(grant, action, proposed_text(action, grant.person))
    return bool(chosen)


def revoke(grants: QuerySet[Grant], by: object) -> None:
    for grant in grants.filter(passes__isnull=False, revoked_at=None):
        grant.revoked_at = timezone.now()
        grant.save(update_fields=["revoked_at"])
        withdraw(grant.approvals.all())
        grant.pull.record("Revoked the standing grant.", by=by)


def withdraw(approvals: QuerySet[Approval], *, declined: bool = False) -> int:
    """Take back what has not been sent. What is `declined` is not taken up by a standing grant."""
    unsent = approvals.filter(done_at=None, withdrawn=False)
    in_flight = Write.objects.filter(state=Write.State.SENT, pull__in=unsent.values("pull"))
    flying = {write.approval_id for write in in_flight}
    flying |= {commit["approval"] for write in in_flight if write.delivery for commit in write.delivery.commits}
    return unsent.exclude(pk__in=flying).update(withdrawn=True, declined=declined)


def with_their_commits(table: Table, actions: Collection[Action]) -> list[Action]:
    """Without what cannot be done, and without replies that cite a commit which is not approved."""
    possible = [action for action in actions if not action.impossible]
    approved = {action.key for action in possible} | {row.action.key for row in table.rows if row.approval}
    return [action for action in possible if approved.issuperset(action.needs)]


def _add(grant: Grant, action: Action, text: str) -> None:
    grant.approvals.create(
        pull=grant.pull,
        digest=action.digest,
        kind=action.kind,
        title=action.title,
        text=text,
        details=dict(action.details),
        findings=list(action.findings),
        fix_id=action.details.get("fix"),
    )
    how = "Approved under a standing grant" if grant.passes else "Approved"
    grant.pull.record(f"{how}: {action.title}", by=grant.person, finding=next(iter(action.findings), None))
