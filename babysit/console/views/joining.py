"""A person's own account: taking up an invitation, and changing it later."""

from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from babysit.console import accounts, profiles
from babysit.console.models import Invitation, Profile
from babysit.errors import Problem
from babysit.ops import github_health
from babysit.pulls.models import App, Event, Link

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


class AuthorForm(forms.Form):
    name = forms.CharField(label="Name in commits", max_length=profiles.LONGEST_NAME, required=False)
    email = forms.EmailField(
        label="E-mail address in commits",
        max_length=254,
        required=False,
        help_text="Both go into the commits that you sign off. By default they are your GitHub login and its private "
        "address.",
    )


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = accounts.invitation(secret)
    if not found:
        return render(request, "problem.html", SPENT, status=410)
    data = request.POST or None
    form: Any = SetPasswordForm(found.person, data) if found.person else UserCreationForm(data)
    form.label_suffix = ""
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "invitation": found, "secret": secret})
    person = form.save(commit=False)
    with transaction.atomic():
        if not Invitation.objects.filter(pk=found.pk).delete()[0]:
            return render(request, "problem.html", SPENT, status=410)
        if not found.person:
            accounts.set_role(person, found.role)
        person.save()
        Event.tell(f"Joined as {found.role}." if found.role else "Set a new password.", person)
    auth.login(request, person, accounts.BACKEND)
    return redirect("inbox")


def account(request: accounts.Request) -> HttpResponse:
    person = request.user
    saving = request.POST.get("save")
    link = Link.objects.filter(person=person).first()
    stated = dict(Profile.objects.filter(person=person).values().first() or {})
    profile = ProfileForm(request.POST if saving == "profile" else None, initial=stated, label_suffix="")
    known_as = {"name": person.first_name, "email": person.email}
    author = AuthorForm(request.POST if saving == "author" else None, initial=known_as, label_suffix="")
    password = _password_form(person, request.POST if saving == "password" else None)
    if profile.is_valid():
        if link:
            raise Problem(f"You are linked to {link.login}, so that is your login.")
        profiles.change_login(person, profile.cleaned_data["github_login"])
    elif author.is_valid():
        profiles.change_author(person, **author.cleaned_data)
    elif password.is_valid():
        auth.update_session_auth_hash(request, password.save())
    else:
        context = {"profile": profile, "author": author, "password": password, "link": link, "app": App.current()}
        context["quota"] = github_health.used_by("Your account", link) if link else ""
        return render(request, "accounts/account.html", context)
    messages.success(request, "Saved.")
    return redirect("account")


def _password_form(person: User, data: Any) -> Any:
    if not person.has_usable_password():  # they joined with GitHub
        return SetPasswordForm(person, data, label_suffix="")
    form = PasswordChangeForm(person, data, label_suffix="")
    form.fields["old_password"].widget.attrs.pop("autofocus")
    return form
