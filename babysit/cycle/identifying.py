"""Giving Babysit its App, and taking it away."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, replace

from django.contrib.auth.models import User
from django.db.models import F

from babysit.cycle import configuring, tasks
from babysit.cycle.models import Task
from babysit.errors import Problem
from babysit.github import apps
from babysit.pulls import access, installations, vault
from babysit.pulls.models import App, AppSecret, Event, InstallationToken, Link, Pull


def create_app(code: str, person: User) -> App:
    """`code` is what GitHub sends back for a manifest."""
    description, credentials = apps.convert(access.server(), code)
    return _save(description, credentials, person)


def connect_app(number: int, credentials: apps.Credentials, person: User) -> App:
    """One that exists already. Of the present App, a secret that is left empty is kept."""
    present = App.objects.filter(number=number).first()
    if present:
        credentials = replace(
            credentials,
            client_secret=credentials.client_secret or _if_readable(present, AppSecret.CLIENT_SECRET),
            webhook_secret=credentials.webhook_secret or _if_readable(present, AppSecret.WEBHOOK_SECRET),
        )
    if not credentials.client_secret:
        raise Problem("Give a client secret from the App's settings page too. People sign in with it.")
    with apps.client_for(access.server(), number, credentials.private_key) as client:
        description = apps.describe(client)
    app = _save(description, credentials, person)
    find_installations(app)
    return app


def find_installations(app: App) -> list[apps.Installed]:
    found = installations.look_up(app)
    with _changing_identity():
        InstallationToken.objects.all().delete()
    return found


def forget_app(person: User) -> str:
    app = App.current()
    if not app:
        raise Problem("There is no App to forget.")
    with _changing_identity():
        told = Event.tell(f"Made Babysit forget the App {app}.", person)
        app.delete()
        Link.objects.update(token="", refresh_token="")
    return f"{told} It still exists on GitHub, where you can delete it: {app.settings_url}"


def _if_readable(app: App, secret: AppSecret) -> str:
    with contextlib.suppress(vault.OtherKey):
        return app.secret(secret)
    return ""


def _save(description: apps.Description, credentials: apps.Credentials, person: User) -> App:
    secrets = {name: vault.seal(secret) for name, secret in asdict(credentials).items()}
    with _changing_identity():
        App.objects.exclude(number=description.number).delete()
        app, _ = App.objects.update_or_create(asdict(description) | secrets, pk=1)
        Event.tell(f"Connected the App {app}.", person)
    return app


@contextlib.contextmanager
def _changing_identity() -> Iterator[None]:
    """A snapshot says under whose name Babysit writes, so each is read again."""
    with configuring.changing_the_site():
        yield
        Pull.watched().update(reads_wanted=F("reads_wanted") + 1)
        tasks.hurry(Task.objects.all(), stuck_too=True)
