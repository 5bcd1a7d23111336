"""Tying a GitHub account to one of the team's people. The account alone opens nothing."""

from django.contrib.auth.models import User
from django.db import transaction

from babysit.console import accounts, profiles
from babysit.console.models import Invitation
from babysit.errors import Problem
from babysit.github.oauth import Account, Tokens
from babysit.pulls import links
from babysit.pulls.models import Event, Link, Right


@transaction.atomic
def link(person: User, account: Account, tokens: Tokens) -> None:
    """Also to renew one. Only an admin can undo it, since it limits what the person sees."""
    if Link.objects.filter(number=account.number).exclude(person=person).exists():
        raise Problem(f"{account.login} is linked to someone else here. An admin can unlink it on the Team page.")
    if other := Link.objects.filter(person=person).exclude(number=account.number).first():
        raise Problem(f"You are linked to {other.login}, not {account.login}. Ask an admin to unlink you.")
    fields = {"number": account.number, "login": account.login, **links.stored(tokens)}
    Right.objects.filter(link__person=person).exclude(link__login=account.login).delete()  # asked under another name
    _, is_new = Link.objects.update_or_create(fields, person=person)
    if is_new:
        Event.tell(f"Linked the GitHub account {account.login}.", person)
    profiles.change_login(person, account.login)
    if not person.first_name:
        User.objects.filter(pk=person.pk).update(first_name=account.name[: profiles.LONGEST_NAME])


@transaction.atomic
def admit(account: Account, tokens: Tokens, invitation: Invitation | None) -> User:
    """The person whose account it is, or a new one if they were invited."""
    person = User.objects.filter(link__number=account.number).first()
    if not person and invitation:
        person = _join(account, invitation)
    if not person:
        raise Problem(
            f"The GitHub account {account.login} belongs to nobody here. Ask an admin for an invitation, "
            "or sign in with your password and link it on your account's page."
        )
    if not person.is_active:
        raise Problem(f"{person} has been deactivated. Ask an admin.")
    link(person, account, tokens)
    return person


def _join(account: Account, invitation: Invitation) -> User:
    is_unused, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not is_unused:
        raise Problem("That invitation has been used. Ask an admin for a new one.")
    is_taken = User.objects.filter(username__iexact=account.login).exists()
    person = User(username=f"{account.login}-{account.number}" if is_taken else account.login)
    person.set_unusable_password()
    accounts.set_role(person, invitation.role)
    person.save()
    Event.tell(f"Joined as {invitation.role}.", person)
    return person
