"""Calling GitHub as one of the team's people."""

import contextlib
from collections.abc import Iterator
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from babysit import logs
from babysit.errors import Later, Problem
from babysit.github import oauth
from babysit.github.client import Client
from babysit.github.errors import RateLimited, Refused, Unauthorized
from babysit.github.refusals import Remedies
from babysit.pulls import access, vault
from babysit.pulls.models import App, AppSecret, Link

RENEW_BEFORE = timedelta(minutes=10)
RENEWAL_TAKES = timedelta(seconds=30)  # at most
SHORTLY = timedelta(seconds=3)


class SignInEnded(Refused):
    def __init__(self, person: User) -> None:
        super().__init__(
            f"This goes out under the name of {person}, whose GitHub sign-in has ended. "
            "They can renew it on their account's page. Then try again."
        )


def provider() -> oauth.Provider:
    app = App.current()
    if not app:
        raise Problem("Signing in with GitHub needs the team's App. An admin can create it on the Set-up page.")
    return oauth.Provider(access.server(), app.client_id, app.secret(AppSecret.CLIENT_SECRET))


def stored(tokens: oauth.Tokens) -> dict[str, object]:
    """As fields of a `Link`."""
    return {
        "token": vault.seal(logs.conceal(tokens.access)),
        "refresh_token": vault.seal(logs.conceal(tokens.refresh)),
        "expires_at": tokens.expires_at,
        "renewing_until": None,
    }


@contextlib.contextmanager
def client(person: User, login: str) -> Iterator[Client]:
    """What goes wrong with one person's token must not pass for a fault of Babysit's own."""
    link = Link.objects.filter(person=person).exclude(token="").first()
    if not link:
        raise SignInEnded(person)
    if link.login != login:
        raise Refused(
            f"It was approved to go out as {login}, and {person} is now linked to {link.login}. "
            "Withdraw it, and approve it again."
        )
    remedies = Remedies(lacking=f"Check that {link.login} and the App both have access to the repository.")
    try:
        token = _token(link)
        with access.client(link, token, remedies) as opened:
            yield opened
    except RateLimited as limit:
        raise Later(f"{link.login}: {limit}", limit.until) from None
    except (Unauthorized, oauth.Spent, vault.OtherKey):
        if not _as_read(link).filter(_is_free()).update(token="", refresh_token=""):
            raise _being_renewed(link) from None  # which is what ended this token
        raise SignInEnded(person) from None


def _token(link: Link) -> str:
    is_ending = link.expires_at is not None and link.expires_at < timezone.now() + RENEW_BEFORE
    if is_ending:
        _renew(link)
    return vault.unseal(link.token, "A person's token")


def _renew(link: Link) -> None:
    """A refresh token works once, so only one worker may use it."""
    if not _as_read(link).filter(_is_free()).update(renewing_until=timezone.now() + RENEWAL_TAKES):
        raise _being_renewed(link)
    try:
        tokens = provider().refresh(vault.unseal(link.refresh_token, "A person's token"))
        _as_read(link).update(**stored(tokens))
    finally:
        _as_read(link).update(renewing_until=None)
    link.refresh_from_db()


def _as_read(link: Link) -> QuerySet[Link]:
    return Link.objects.filter(pk=link.pk, token=link.token)


def _is_free() -> Q:
    return Q(renewing_until=None) | Q(renewing_until__lt=timezone.now())


def _being_renewed(link: Link) -> Later:
    return Later(f"The GitHub sign-in of {link.login} is being renewed.", timezone.now() + SHORTLY)
