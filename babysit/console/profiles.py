"""Changing who one is on GitHub, and in the commits that one signs off."""

from django.contrib.auth.models import User
from django.db import transaction

from babysit.console.models import Profile
from babysit.cycle import configuring
from babysit.pulls import logins
from babysit.pulls.models import Event, FormerLogin, Pull

LONGEST_NAME = 150


@transaction.atomic
def change_login(person: User, login: str) -> None:
    """The one before is remembered and the change is told, so that no author quietly becomes someone else."""
    before = logins.of(person).current
    Profile.objects.update_or_create(person=person, defaults={"github_login": login})
    after = logins.of(person).current
    if after == before:
        return
    FormerLogin.objects.get_or_create(person=person, login=before)
    FormerLogin.objects.filter(person=person, login=after).delete()
    Event.tell(f"Now goes by {after} on GitHub, and no longer by {before}.", person)
    configuring.end_authors_grants(Pull.objects.filter(author__iexact=after), person)


def change_author(person: User, name: str, email: str) -> None:
    person.first_name = name
    person.email = email
    person.save(update_fields=["first_name", "email"])
