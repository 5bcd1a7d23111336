"""The Set-up page."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from babysit.agents import budgets, choice
from babysit.console.accounts import Request, needs
from babysit.console.forms import KeyArea
from babysit.console.middleware import posts_to_github
from babysit.console.views import app
from babysit.console.views.lookup import back
from babysit.cycle import configuring
from babysit.errors import Problem
from babysit.git import signing
from babysit.git.trees import Who
from babysit.ops import health
from babysit.pulls.models import Site
from babysit.readiness import notices

SANDBOXES = [
    ("", "Automatic: Docker, else bubblewrap"),
    ("docker", "Docker"),
    ("bubblewrap", "bubblewrap"),
    ("process", "A plain process, with no isolation"),
]
DOLLARS: dict[str, Any] = {"min_value": 0, "max_digits": 8, "decimal_places": 2}


class SecretField(forms.CharField):
    """Never shown again. Left empty, it keeps what is saved."""

    def __init__(self, label: str, help_text: str, *, has_lines: bool = False) -> None:
        widget = KeyArea() if has_lines else forms.PasswordInput({"autocomplete": "off"})
        super().__init__(label=label, help_text=help_text, required=False, max_length=20_000, widget=widget)


class PartForm(forms.Form):
    def __init__(self, site: Site, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        for name, field in list(self.fields.items()):
            if not isinstance(field, SecretField):
                field.initial = getattr(site, name)
            elif getattr(site, name):
                field.widget.attrs["placeholder"] = "Saved"
                self.fields[f"forget_{name}"] = forms.BooleanField(label="Forget the saved one", required=False)

    def changes(self) -> dict[str, Any]:
        data = self.cleaned_data
        kept = (name for name in self.declared_fields if data[name] or not isinstance(self.fields[name], SecretField))
        forgotten = (name for name in self.declared_fields if data.get(f"forget_{name}"))
        return dict.fromkeys(forgotten, "") | {name: data[name] for name in kept}


class GitHubForm(PartForm):
    github_token = SecretField("Token", "A classic token with the repo scope. GITHUB_TOKEN and GH_TOKEN come first.")
    known_bots = forms.CharField(
        label="More review bots", required=False, help_text="Logins of bot accounts to hear, with spaces between."
    )
    hook_secret = SecretField("Webhook secret", "Only for webhooks that you add to repositories. The App has its own.")


class SigningForm(PartForm):
    signing_key = SecretField(
        "SSH private key", "Add its public half to a GitHub account, as a signing key.", has_lines=True
    )
    signer_name = forms.CharField(label="That account's name", required=False, max_length=150)
    signer_email = forms.EmailField(label="A verified address of that account", required=False, max_length=254)

    def __init__(self, site: Site, data: Any = None) -> None:
        super().__init__(site, data)
        self.has_key = bool(site.signing_key)

    def clean_signing_key(self) -> str:
        key = self.cleaned_data["signing_key"]
        try:
            return signing.usable_key(key) if key else ""
        except Problem as problem:
            raise forms.ValidationError(str(problem)) from None

    def clean(self) -> None:
        given = self.cleaned_data
        will_have_key = given.get("signing_key") or (self.has_key and not given.get("forget_signing_key"))
        signer = Who.given(given.get("signer_name", ""), given.get("signer_email", ""))
        if will_have_key and not self.errors and not all(signer):
            raise forms.ValidationError("Give the name and the address too. GitHub checks a signature against them.")


class AgentForm(PartForm):
    agent = forms.CharField(required=False, max_length=200, help_text=f"One of: {choice.FORMS}. Empty for none.")
    agent_key = SecretField("API key", "The provider's own variable, such as ANTHROPIC_API_KEY, comes first.")
    job_tokens = forms.IntegerField(label="Tokens per job", min_value=1, max_value=10**12)
    # Not required, since scripts post the form of a release that lacked them.
    pull_tokens = forms.IntegerField(label="Tokens per pull request", required=False, min_value=0, max_value=10**12)
    day_tokens = forms.IntegerField(label="Tokens per day", min_value=0, max_value=10**12)
    job_cost = forms.DecimalField(label="Dollars per job", **DOLLARS)
    pull_cost = forms.DecimalField(label="Dollars per pull request", required=False, **DOLLARS)
    day_cost = forms.DecimalField(label="Dollars per day", **DOLLARS)

    def __init__(self, site: Site, data: Any = None) -> None:
        super().__init__(site, data)
        self.key_for = choice.provider_of_saved_key(site) if site.agent_key else ""
        if self.key_for in choice.PROVIDERS:
            self.fields["agent_key"].widget.attrs["placeholder"] = f"Saved for {self.key_for}"

    def clean_agent(self) -> str:
        return _checked(self.cleaned_data["agent"], choice.check_name)

    def clean_agent_key(self) -> str:
        key: str = self.cleaned_data["agent_key"]
        if key:
            try:
                self.key_for = choice.provider_of_new_key(self.cleaned_data.get("agent", ""))
            except Problem as problem:
                raise forms.ValidationError(str(problem)) from None
        return key

    def changes(self) -> dict[str, Any]:
        given = {name: value for name, value in super().changes().items() if value is not None}
        return given | {"agent_key_for": self.key_for}


class SandboxForm(PartForm):
    sandbox = forms.ChoiceField(choices=SANDBOXES, required=False)


class NoticesForm(PartForm):
    webhook_url = SecretField("Webhook", "A Slack-compatible address. BABYSIT_WEBHOOK_URL comes first.")

    def clean_webhook_url(self) -> str:
        return _checked(self.cleaned_data["webhook_url"], notices.check_webhook)


def _checked(value: str, check: Callable[[str], None]) -> str:
    try:
        if value:
            check(value)
    except Problem as problem:
        raise forms.ValidationError(str(problem)) from None
    return value


FORMS: dict[str, type[PartForm]] = {
    "github": GitHubForm,
    "signing": SigningForm,
    "agent": AgentForm,
    "sandbox": SandboxForm,
    "notices": NoticesForm,
}


@needs("admin")
@posts_to_github
def page(request: Request) -> HttpResponse:
    site = Site.load()
    saving = request.POST.get("save", "")
    testing = request.POST.get("test")
    shown = {part: form(site, request.POST if part == saving else None) for part, form in FORMS.items()}
    if saving in shown and shown[saving].is_valid():
        configuring.change_site(saving, shown[saving].changes(), request.user)
        messages.success(request, "Saved.")
        return redirect("setup")
    hidden = request.sight.hidden
    if request.user.is_superuser:  # who could not mend a repository that Babysit cannot read without hearing of it
        hidden -= request.sight.unknown
    healths = [health.examine(part, test=part == testing, hidden=hidden) for part in health.PARTS]
    parts = [(examined, shown.get(examined.part), _override(examined.part)) for examined in healths]
    context: dict[str, Any] = {"parts": parts, "tested": testing, "spent": budgets.today(), "signing": shown["signing"]}
    if request.user.is_superuser:
        context |= app.section(request)
    return render(request, "setup.html", context, status=400 if saving else 200)


@require_POST
@needs("approver")
def pause_all(request: Request, paused: bool) -> HttpResponse:
    configuring.pause_all(request.user, paused=paused)
    return back(request, "/")


def _override(part: str) -> str:
    """The variable that is set, and beats what is saved here."""
    if part == "agent" and settings.AGENT:
        return "BABYSIT_AGENT"
    if part == "sandbox" and settings.SANDBOX:
        return "BABYSIT_SANDBOX"
    return ""
