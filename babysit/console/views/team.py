"""The Team page. What its buttons do is in `console.staffing`."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from babysit.console import accounts, forms, staffing
from babysit.console.accounts import Request, needs
from babysit.console.models import Invitation
from babysit.errors import Problem


@needs("admin", to_look=True)
def page(request: Request) -> HttpResponse:
    link = ""
    if request.method == "POST":
        done = _change(request)
        messages.success(request, done.told)
        if not done.link:  # a link is shown once, and kept in no cookie
            return redirect("team")
        link = request.build_absolute_uri(settings.PUBLIC_URL + done.link)
    people = User.objects.select_related("profile", "link").prefetch_related("former_logins")
    context = {
        "people": [(person, accounts.role(person)) for person in people.order_by("-is_active", "username")],
        "roles": accounts.ROLES,
        "link": link,
        "invitations": Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("person", "invited_by"),
    }
    return render(request, "team.html", context)


def _change(request: Request) -> staffing.Done:
    """All the buttons post to the page's own address, and `do` tells them apart."""
    given = forms.TeamForm.given(request)
    admin = request.user
    if given["do"] == "invite":
        return staffing.invite(admin, given["role"])
    if given["do"] == "cancel":
        return staffing.cancel(admin, given["invitation"])
    person = get_object_or_404(User, pk=given["person"])
    match given["do"]:
        case "reset":
            return staffing.reset_password(admin, person)
        case "role":
            return staffing.give_role(admin, person, given["role"])
        case "activate":
            return staffing.set_active(admin, person, active=True)
        case "deactivate":
            return staffing.set_active(admin, person, active=False)
        case "unlink":
            return staffing.unlink(admin, person)
        case "clear_logins":
            return staffing.clear_former_logins(admin, person)
    raise Problem("Choose what to do with this person.")
