"""Setting up the team's GitHub App."""

import json
import re
import secrets
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST, require_safe

from babysit.console import manifest
from babysit.console.accounts import Request, needs
from babysit.console.forms import ButtonForm, KeyArea
from babysit.cycle import identifying
from babysit.errors import Problem
from babysit.github import apps
from babysit.github.errors import NotFound
from babysit.pulls import access, installations
from babysit.pulls.models import App, Link

STATE = "app_state"
ORGANIZATION = re.compile(r"[\w-]{1,39}", re.ASCII)
BY_HAND = "If GitHub has made the App, give its ID and a new private key on the Set-up page."


class CredentialsForm(ButtonForm):
    number = forms.IntegerField(
        label="App ID",
        min_value=1,
        max_value=2**62,
        error_messages=dict.fromkeys(("required", "invalid"), "Give the App ID, a number on the App's settings page."),
    )
    private_key = forms.CharField(
        max_length=10_000,
        widget=KeyArea(),
        help_text="The text of a .pem file from the App's settings page.",
        error_messages={"required": "Give the App's private key."},
    )
    client_secret = forms.CharField(required=False, max_length=200, widget=forms.PasswordInput({"autocomplete": "off"}))
    webhook_secret = forms.CharField(
        required=False, max_length=200, widget=forms.PasswordInput({"autocomplete": "off"})
    )


def section(request: Request) -> dict[str, Any]:
    """What the Set-up page shows an admin."""
    app = App.current()
    credentials = CredentialsForm(initial={"number": app and app.number}, label_suffix="")
    if app:
        return {"app": app, "credentials": credentials}
    if "organization" not in request.GET:  # a private App cannot be installed anywhere but on its owner
        return {"credentials": credentials}
    typed = request.GET.get("organization", "").strip()
    organization = typed.removeprefix(access.server().url).strip("/@")
    if organization and not ORGANIZATION.fullmatch(organization):
        return {"credentials": credentials, "organization": typed, "is_no_organization": True}
    state = request.session.setdefault(STATE, secrets.token_urlsafe())
    return {
        "credentials": credentials,
        "organization": organization,
        "creation_url": apps.creation_url(access.server(), organization, state),
        "manifest": json.dumps(manifest.of(request, organization)),
    }


@require_safe
@needs("admin", to_look=True)
def created(request: Request) -> HttpResponse:
    expected = request.session.get(STATE)
    if not expected or not constant_time_compare(expected, request.GET.get("state", "")):
        raise Problem(f"This browser did not ask GitHub for that App, so it is not used. {BY_HAND}")
    if present := App.current():
        raise Problem(f"Babysit has the App {present} already. To use another, forget that one on the Set-up page.")
    try:
        app = identifying.create_app(request.GET.get("code", ""), request.user)
    except NotFound:
        raise Problem(f"GitHub's code was used already, or is over an hour old. {BY_HAND}") from None
    del request.session[STATE]
    return redirect(app.install_url)


@require_safe
@needs("admin", to_look=True)
def installed(request: Request) -> HttpResponse:
    """GitHub sends the browser here. Anyone could, so GitHub is asked what has been installed."""
    app = App.current()
    if not app:
        raise Problem("Babysit has no App. Create one on the Set-up page.")
    found = identifying.find_installations(app)
    faults = [fault for each in found if (fault := installations.fault_of(app, each))]
    for fault in faults:
        messages.error(request, fault)
    if not found:
        messages.warning(request, "The App is not installed yet. If you asked an owner to, press Test once they have.")
    if faults or not found:
        return redirect("setup")
    messages.success(request, f"The App {app} is installed on {', '.join(each.account for each in found)}.")
    is_linked = Link.objects.filter(person=request.user).exists()
    return redirect("inbox" if is_linked else "github-sign-in")  # nobody can approve until they are


@require_POST
@needs("admin")
def connect(request: Request) -> HttpResponse:
    given = CredentialsForm.given(request)
    number = given.pop("number")
    app = identifying.connect_app(number, apps.Credentials(**given), request.user)
    messages.success(request, f"Connected the App {app}.")
    return redirect("setup")


@require_POST
@needs("admin")
def forget(request: Request) -> HttpResponse:
    messages.success(request, identifying.forget_app(request.user))
    return redirect("setup")
