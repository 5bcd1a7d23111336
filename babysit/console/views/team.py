"""Inviting people, and changing what they may do."""

from axes.utils import reset as unlock
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from babysit.console import accounts
from babysit.console.accounts import Request, needs
from babysit.console.models import Invitation
from babysit.console.views.lookup import number
from babysit.errors import Problem
from babysit.pulls.changes import changing
from babysit.pulls.models import Event, Pull
from babysit.scope import grants


@needs("admin", to_look=True)
def page(request: Request) -> HttpResponse:
    link = ""
    if request.method == "POST":
        told, link = _change(request, request.POST.get("do", ""))
        Event.objects.create(actor=request.user.username, text=told)
        messages.success(request, told)
        if not link:  # a link is shown once, and kept in no cookie
            return redirect("team")
    context = {
        "people": [(person, accounts.role(person)) for person in User.objects.order_by("-is_active", "username")],
        "roles": accounts.ROLES,
        "link": link and request.build_absolute_uri(settings.PUBLIC_URL + link),
        "invitations": Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("person", "invited_by"),
    }
    return render(request, "team.html", context)


def _change(request: Request, action: str) -> tuple[str, str]:
    """What was done, and the link that it made, if any."""
    role = request.POST.get("role", "")
    if action in ("invite", "role") and role not in accounts.ROLES:
        raise Problem(f"Choose a role: {', '.join(accounts.ROLES)}.")
    if action == "invite":
        return f"Made an invitation for the {role} role.", accounts.invite(request.user, role=role)
    if action == "cancel":
        Invitation.objects.filter(pk=number(request.POST.get("invitation"))).delete()
        return "Cancelled an invitation.", ""
    person = get_object_or_404(User, pk=number(request.POST.get("person")))
    if person == request.user:
        raise Problem("Ask another admin to change your own account, so that the team is never left without one.")
    if action == "reset":
        person.set_unusable_password()  # which also signs them out everywhere
        person.save()
        unlock(username=person.username)
        Invitation.objects.filter(person=person).delete()
        return f"Reset the password of {person}.", accounts.invite(request.user, person=person)
    if action == "role":
        accounts.set_role(person, role)
    elif action in ("deactivate", "activate"):
        person.is_active = action == "activate"
    else:
        raise Problem("Choose what to do with this person.")
    with transaction.atomic():
        person.save()
        if not (person.is_active and accounts.may(person, "approver")):
            _end_grants(person, request.user)
    return f"Gave {person} the {role} role." if action == "role" else f"{action.capitalize()}d {person}.", ""


def _end_grants(person: User, by: User) -> None:
    """Their standing grants, and what they approved that has not been sent."""
    for pull in Pull.objects.filter(grants__person=person).distinct():
        with changing(pull):
            grants.revoke(pull.grants.filter(person=person), by)
            grants.withdraw(pull.approvals.filter(grant__person=person))
