"""Who a person is on GitHub. Unless they are linked, that is their own word."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User


@dataclass(frozen=True)
class Logins:
    """In lower case, since GitHub ignores case."""

    current: str
    former: frozenset[str] = frozenset()

    def __contains__(self, login: str) -> bool:
        return login.lower() in self.every

    @property
    def every(self) -> frozenset[str]:
        return self.former | {self.current}


def private_address(login: str, number: int | None = None) -> str:
    """The e-mail address that GitHub keeps for each account."""
    name = f"{number}+{login}" if number else login
    return f"{name}@users.noreply.{urlsplit(settings.GITHUB_SERVER_URL).hostname}"


def of(person: User) -> Logins:
    """One query. The profile is the console's table, so it is reached through the account."""
    rows = list(User.objects.filter(pk=person.pk).values_list("profile__github_login", "former_logins__login"))
    stated = next((login for login, _ in rows if login), person.username)
    current = stated.lower()
    return Logins(current, frozenset(login for _, login in rows if login) - {current})
