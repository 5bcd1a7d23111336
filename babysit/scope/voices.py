"""What an approver can put their own name to."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from babysit.git.trees import Who
from babysit.pulls import logins
from babysit.pulls.models import Link
from babysit.scope.actions import Action
from babysit.scope.manner import Manner

NO_AUTHOR = "Commits here are signed off by whoever approves them. Give your name and address on your account's page."


@dataclass(frozen=True, kw_only=True)
class Voice:
    login: str = ""  # only if they are linked
    author: str = ""  # of the commits that they sign off; empty if that is not known

    def must_send(self, action: Action, manner: Manner) -> bool:
        return bool(self.login) and action.is_command and manner.is_app

    def may_send(self, action: Action, manner: Manner) -> bool:
        return bool(self.login) and action.to_a_person and manner.is_app


def of(person: User, manner: Manner) -> Voice:
    if not manner.is_app and not manner.signs_off:
        return Voice()
    link = Link.objects.filter(person=person).first()
    # A username alone could be anyone's login, and so is not enough.
    login = link.login if link else User.objects.filter(pk=person.pk).values_list("profile__github_login")[0][0]
    if not login and person.username.lower() == manner.sender.lower():
        login = manner.sender
    address = person.email or (logins.private_address(login, link.number if link else None) if login else "")
    who = Who.given(person.first_name or login or person.username, address)
    return Voice(login=link.login if link else "", author=str(who) if all(who) else "")
