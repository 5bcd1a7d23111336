"""What an admin does to other people's accounts."""

from dataclasses import dataclass

from axes.utils import reset as unlock
from django.contrib.auth.models import User
from django.db import transaction

from babysit.console import accounts
from babysit.console.models import Invitation
from babysit.cycle import approving
from babysit.errors import Problem
from babysit.pulls.models import Event, FormerLogin, Link


@dataclass(frozen=True)
class Done:
    told: str
    link: str = ""  # the path of a single-use link that was made


def invite(admin: User, role: str) -> Done:
    _check_role(role)
    link = accounts.invite(admin, role=role)
    return Done(Event.tell(f"Made an invitation for the {role} role.", admin), link)


def cancel(admin: User, invitation: int | None) -> Done:
    if invitation:
        Invitation.objects.filter(pk=invitation).delete()
    return Done(Event.tell("Cancelled an invitation.", admin))


def reset_password(admin: User, person: User) -> Done:
    _check_other(admin, person)
    person.set_unusable_password()  # which also signs them out everywhere
    person.save()
    unlock(username=person.username)
    Invitation.objects.filter(person=person).delete()
    link = accounts.invite(admin, person=person)
    return Done(Event.tell(f"Reset the password of {person}.", admin), link)


def give_role(admin: User, person: User, role: str) -> Done:
    _check_role(role)
    _check_other(admin, person)
    accounts.set_role(person, role)
    _save(admin, person)
    return Done(Event.tell(f"Gave {person} the {role} role.", admin))


def set_active(admin: User, person: User, *, active: bool) -> Done:
    _check_other(admin, person)
    person.is_active = active
    _save(admin, person)
    return Done(Event.tell(f"{'Activated' if active else 'Deactivated'} {person}.", admin))


@transaction.atomic
def clear_former_logins(admin: User, person: User) -> Done:
    _check_other(admin, person, "so that nobody vouches for themselves")
    former = FormerLogin.objects.filter(person=person)
    names = ", ".join(former.order_by("login").values_list("login", flat=True))
    if not names:
        return Done(f"{person} has no former GitHub login.")
    former.delete()
    return Done(Event.tell(f"Cleared the former GitHub logins of {person}: {names}.", admin))


def unlink(admin: User, person: User) -> Done:
    link = Link.objects.filter(person=person).first()
    if not link:
        return Done(f"{person} is not linked to GitHub.")
    if person == admin and not person.has_usable_password():
        raise Problem("Set a password on your account's page first, or you could not sign in again.")
    link.delete()
    told = Event.tell(f"Unlinked {person} from {link.login} on GitHub.", admin)
    locked_out = "" if person.has_usable_password() else " They have no password, so reset it to let them in."
    return Done(f"{told} They now see every repository.{locked_out}")


@transaction.atomic
def _save(admin: User, person: User) -> None:
    person.save()
    may_approve = person.is_active and accounts.may(person, "approver")
    if not may_approve:
        approving.end_grants_of(person, admin)


def _check_role(role: str) -> None:
    if role not in accounts.ROLES:
        raise Problem(f"Choose a role: {', '.join(accounts.ROLES)}.")


def _check_other(admin: User, person: User, why: str = "so that the team is never left without one") -> None:
    if person == admin:
        raise Problem(f"Ask another admin to change your own account, {why}.")
