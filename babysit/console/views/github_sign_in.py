"""Signing in with GitHub, joining with it, and linking it to an account."""

from dataclasses import asdict

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_safe

from babysit.console import accounts, linking, manifest
from babysit.cycle import vetting
from babysit.errors import Problem
from babysit.github import oauth
from babysit.pulls import links
from babysit.text import digest

KEY = "github_sign_in"


@login_not_required
@require_safe
def start(request: HttpRequest) -> HttpResponse:
    provider = links.provider()
    attempt = oauth.Attempt(manifest.address(request, "github-callback"))
    wanted = request.GET.get("next", "")
    request.session[KEY] = {
        "attempt": asdict(attempt),
        "next": wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "/",
        "invitation": digest(request.GET.get("invitation", "")),
    }
    return redirect(provider.address(attempt))


@login_not_required
@require_safe
def callback(request: HttpRequest) -> HttpResponse:
    began = request.session.pop(KEY, None)
    if not began or not constant_time_compare(began["attempt"]["state"], request.GET.get("state", "")):
        raise Problem("This browser did not begin that sign-in, or has begun another since. Start it again.")
    if not request.GET.get("code"):
        raise Problem("The sign-in was not allowed on GitHub, so nothing has changed.")
    provider = links.provider()
    tokens = provider.exchange(oauth.Attempt(**began["attempt"]), request.GET["code"])
    account = oauth.account(provider.server, tokens)
    if request.user.is_authenticated:
        person = request.user
        linking.link(person, account, tokens)
        messages.success(request, f"You are {account.login} on GitHub.")
    else:
        invitation = accounts.invitation_with(began["invitation"])
        person = linking.admit(account, tokens, invitation if invitation and not invitation.person else None)
        auth.login(request, person, accounts.BACKEND)
    vetting.keep_fresh(person)
    return redirect(began["next"])
