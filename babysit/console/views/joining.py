"""A person's own account: taking up an invitation, and changing it later."""

from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from babysit.console import accounts, profiles
from babysit.console.models import Invitation, Profile
from babysit.pulls.models import Event

SPENT = {"title": "This link no longer works", "text": "It was used, or it has expired. Ask an admin for a new one."}


class ProfileForm(forms.Form):
    github_login = forms.CharField(
        label="GitHub login",
        max_length=100,
        required=False,
        help_text="It says which pull requests are yours; if it is empty, your username does. A change goes into the "
        "history. Where authors may not approve, the logins that you went by before still count.",
    )

    def clean_github_login(self) -> str:
        return str(self.cleaned_data["github_login"]).removeprefix("@")


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = accounts.invitation(secret)
    if not found:
        return render(request, "problem.html", SPENT, status=410)
    data = request.POST or None
    form: Any = SetPasswordForm(found.person, data) if found.person else UserCreationForm(data)
    form.label_suffix = ""
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "invitation": found})
    person = form.save(commit=False)
    with transaction.atomic():
        if not Invitation.objects.filter(pk=found.pk).delete()[0]:
            return render(request, "problem.html", SPENT, status=410)
        if not found.person:
            accounts.set_role(person, found.role)
        person.save()
        Event.objects.create(
            actor=person.username, text=f"Joined as {found.role}." if found.role else "Set a new password."
        )
    auth.login(request, person, "django.contrib.auth.backends.ModelBackend")
    return redirect("inbox")


def account(request: accounts.Request) -> HttpResponse:
    saving = request.POST.get("save")
    mine = Profile.objects.filter(person=request.user)
    profile = ProfileForm(
        request.POST if saving == "profile" else None, initial=dict(mine.values().first() or {}), label_suffix=""
    )
    password = PasswordChangeForm(request.user, request.POST if saving == "password" else None, label_suffix="")
    password.fields["old_password"].widget.attrs.pop("autofocus")
    if profile.is_valid():
        profiles.change_login(request.user, profile.cleaned_data["github_login"])
    elif password.is_valid():
        auth.update_session_auth_hash(request, password.save())
    else:
        return render(request, "accounts/account.html", {"profile": profile, "password": password})
    messages.success(request, "Saved.")
    return redirect("account")
