"""Roles and invitations. An admin is Django's superuser, and an approver is its staff."""

import functools
import secrets
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils import timezone

from babysit.console.models import Invitation
from babysit.pulls.sight import Sight
from babysit.text import digest

ROLES = ("viewer", "approver", "admin")
INVITATION_LASTS = timedelta(days=7)
BACKEND = "django.contrib.auth.backends.ModelBackend"
View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that has passed the sign-in middleware."""

    user: User
    sight: Sight


def role(person: User | AnonymousUser) -> str:
    if person.is_superuser:
        return "admin"
    return "approver" if person.is_staff else "viewer"


def set_role(person: User, name: str) -> None:
    person.is_superuser = name == "admin"
    person.is_staff = name != "viewer"


def may(person: User | AnonymousUser, needed: str) -> bool:
    return ROLES.index(role(person)) >= ROLES.index(needed)


def needs(needed: str, *, to_look: bool = False) -> Callable[[View], View]:
    """Guard a view's changes; with `to_look`, its page too."""

    def guard(view: View) -> View:
        @functools.wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if (to_look or request.method not in ("GET", "HEAD")) and not may(request.user, needed):
                raise PermissionDenied(f"This needs the {needed} role. Ask an admin for it.")
            return view(request, *args, **kwargs)

        return guarded

    return guard


def invite(by: User | None, *, role: str = "", person: User | None = None) -> str:
    """The path of a new single-use link."""
    secret = secrets.token_urlsafe(24)
    expires_at = timezone.now() + INVITATION_LASTS
    Invitation.objects.create(digest=digest(secret), role=role, person=person, invited_by=by, expires_at=expires_at)
    return reverse("invitation", args=[secret])


def invite_first_admin() -> str:
    Invitation.objects.filter(invited_by=None).delete()
    return invite(None, role="admin")


def invitation(secret: str) -> Invitation | None:
    return invitation_with(digest(secret))


def invitation_with(its_digest: str) -> Invitation | None:
    found = Invitation.objects.filter(digest=its_digest, expires_at__gt=timezone.now()).first()
    if not found:
        return None
    inviter = found.invited_by
    valid = (inviter.is_active and inviter.is_superuser) if inviter else not User.objects.exists()
    return found if valid and (not found.person or found.person.is_active) else None
