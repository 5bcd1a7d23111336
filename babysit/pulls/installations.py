"""Where the App is installed, and its token for each repository."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from babysit import logs
from babysit.github import apps
from babysit.github.address import Server
from babysit.github.client import Client
from babysit.github.errors import NotFound, Refused, Unauthorized
from babysit.pulls import vault
from babysit.pulls.models import App, AppSecret, Installation, InstallationToken

RENEW_BEFORE = timedelta(minutes=10)  # its end, so that none ends in the middle of a read or a delivery


def token(app: App, repository: str) -> tuple[Installation, str]:
    """Two workers may each get one at the same moment. Both hold, and the later one is kept."""
    lasting = InstallationToken.objects.filter(expires_at__gt=timezone.now() + RENEW_BEFORE)
    kept = lasting.filter(repository=repository.lower()).select_related("installation").first()
    if kept:
        with suppress(vault.OtherKey):
            return kept.installation, vault.unseal(kept.token, "An installation's token")
    installed, made = _ask_for_token(app, repository)
    installation = _record(app, installed)
    fields = {"installation": installation, "token": vault.seal(made.text), "expires_at": made.expires_at}
    InstallationToken.objects.update_or_create(fields, repository=repository.lower())
    return installation, logs.conceal(made.text)


def look_up(app: App) -> list[apps.Installed]:
    """From then on, the App serves the repositories of these accounts."""
    with _client(app) as client:
        found = apps.installations(client)
    for installed in found:
        _record(app, installed)
    return found


def fault_of(app: App, installed: apps.Installed) -> str:
    if installed.is_suspended:
        return f"The App {app} is suspended on {installed.account}. An owner can lift that at {installed.url}"
    if installed.missing:
        named = ", ".join(f"{name} ({level})" for name, level in installed.missing.items())
        return (
            f"The App {app} lacks these permissions on {installed.account}: {named}. "
            f"Add them at {app.settings_url}/permissions and accept them at {installed.url}"
        )
    return ""


def _ask_for_token(app: App, repository: str) -> tuple[apps.Installed, apps.Token]:
    with _client(app) as client:
        try:
            installed = apps.installation_for(client, repository)
        except NotFound:
            raise Unauthorized(
                f"The App {app} is not installed on {repository}, or there is no such repository. "
                f"Install it at {app.install_url}"
            ) from None
        # A list that may not be read looks like an empty one, so nothing is read with less than all.
        if fault := fault_of(app, installed):
            raise Unauthorized(fault)
        try:
            return installed, apps.token(client, installed, repository)
        except Refused:  # as after a rename
            return installed, apps.token(client, installed, apps.present_name(client, installed, repository))


def _client(app: App) -> Client:
    return apps.client_for(Server.parse(settings.GITHUB_SERVER_URL), app.number, app.secret(AppSecret.PRIVATE_KEY))


def _record(app: App, installed: apps.Installed) -> Installation:
    return Installation.objects.get_or_create(account=installed.account.lower(), defaults={"app": app})[0]
