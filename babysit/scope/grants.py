"""Recording people's consent. Call while changing the pull request."""

from collections.abc import Collection, Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from babysit.errors import Problem
from babysit.pulls.models import Event, Pull
from babysit.scope import approvers, standing, voices, wording
from babysit.scope.actions import Action, Commit, stored
from babysit.scope.manner import Manner
from babysit.scope.models import Approval, Grant, Write
from babysit.scope.table import Table


def proposed_text(action: Action, person: object) -> str:
    if action.kind.is_prose:
        return wording.signed(action.text, person)
    return action.text


def approve(
    pull: Pull,
    table: Table,
    person: User,
    texts: Mapping[str, str],
    shared_subject: str = "",
    in_own_name: Collection[str] = (),
) -> list[Action]:
    """Grant the actions with these digests, each with its text. Returns those that were granted.

    With a `shared_subject`, the confirmed changes among them go into one commit.
    """
    chosen = table.approvable([action for action in table.undecided if action.digest in texts])
    if not chosen:
        return []
    _check_approver(pull, person)
    manner = table.manner
    voice = voices.of(person, manner)
    if manner.signs_off and not voice.author and any(action.kind.is_pushed for action in chosen):
        raise Problem(voices.NO_AUTHOR)
    grant = pull.grants.create(person=person)
    approvals = []
    for action in chosen:
        approval = _approval(grant, action, texts[action.digest], manner, voice.author)
        if action.may_share_a_commit and not manner.in_one_commit:
            approval.shared_subject = shared_subject
        if voice.must_send(action, manner) or (voice.may_send(action, manner) and action.digest in in_own_name):
            approval.sender = voice.login
            approval.by_approver = True
        approvals.append(approval)
    _add(grant, approvals)
    return chosen


def grant_standing(pull: Pull, person: User, passes: int, sign_off: str = "") -> None:
    _check_approver(pull, person)
    revoke(pull.grants.all(), person)
    pull.grants.create(person=person, passes=passes, sign_off=sign_off)
    signing_off = f" It signs off as {sign_off}." if sign_off else ""
    pull.record(f"Granted routine work for {passes} more passes.{signing_off}", by=person)


def cover(table: Table, grant: Grant, *, suspended: bool, spent: bool, working: bool) -> bool:
    """Bring a standing grant's approvals into line with the plan. Returns whether any changed."""
    lapsed = standing.lapsed(table, grant, suspended=suspended, spent=spent)
    if lapsed:
        return withdraw(grant.approvals.filter(pk__in=[approval.pk for approval in lapsed])) > 0
    if suspended or spent:
        return False
    declined = set(grant.pull.approvals.filter(declined=True).values_list("digest", flat=True))
    chosen = standing.covered(table, declined, working=working, may_sign_off=bool(grant.sign_off))
    texts = [(action, proposed_text(action, grant.person)) for action in chosen]
    _add(grant, [_approval(grant, action, text, table.manner, grant.sign_off) for action, text in texts])
    return bool(chosen)


def revoke(grants: QuerySet[Grant], by: object) -> None:
    for grant in grants.filter(passes__isnull=False, revoked_at=None):
        grant.revoked_at = timezone.now()
        grant.save(update_fields=["revoked_at"])
        withdraw(grant.approvals.all())
        grant.pull.record("Revoked the standing grant.", by=by)


def end_authors(pull: Pull, by: object) -> None:
    """End what the author granted, where the repository does not let them."""
    in_force = pull.grants.filter(revoked_at=None)
    for person in User.objects.filter(pk__in=in_force.values("person")):
        if not approvers.for_authorship(pull, person):
            continue
        theirs = in_force.filter(person=person)
        withdrawn = withdraw(pull.approvals.filter(grant__in=theirs))
        revoke(theirs, by)
        theirs.update(revoked_at=timezone.now())  # so that a reply which is out is not followed by its resolve
        if withdrawn:
            pull.record(f"Withdrew what {person} had approved, since the approver must not be the author.", by=by)


def withdraw(approvals: QuerySet[Approval], *, declined: bool = False) -> int:
    """Take back what has not been sent. What is `declined` is not taken up by a standing grant."""
    not_done = approvals.filter(done_at=None, withdrawn=False)
    in_doubt = Write.objects.filter(state=Write.State.SENT, pull__in=not_done.values("pull"))
    maybe_sent = {pk for write in in_doubt for pk in write.members}
    return not_done.exclude(pk__in=maybe_sent).update(withdrawn=True, declined=declined)


def _check_approver(pull: Pull, person: User) -> None:
    objection = approvers.objection(pull, person)
    if objection:
        raise Problem(objection)


def _approval(grant: Grant, action: Action, text: str, manner: Manner, sign_off: str) -> Approval:
    approval = Approval(
        grant=grant,
        pull=grant.pull,
        digest=action.digest,
        kind=action.kind,
        title=action.title,
        text=text,
        edited=text.split() != proposed_text(action, grant.person).split(),
        sender=manner.sender,
        details=stored(action.terms),
        findings=list(action.findings),
    )
    if isinstance(action.terms, Commit):
        approval.fix_id = action.terms.fix
        approval.shared_subject = manner.subject_of_all if manner.in_one_commit else ""
    if action.kind.is_pushed:
        approval.signing = manner.signing
        approval.signer = manner.signer
        approval.sign_off = sign_off if manner.signs_off else ""
    return approval


def _add(grant: Grant, approvals: Sequence[Approval]) -> None:
    Approval.objects.bulk_create(approvals)
    how = "Approved under a standing grant" if grant.is_standing else "Approved"
    Event.objects.bulk_create(
        Event(pull=grant.pull, text=f"{how}: {each.title}", actor=str(grant.person), finding=each.first_finding)
        for each in approvals
    )
