"""Bringing the database up to date before a command runs."""

from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from babysit import home


def upgrade() -> None:
    if shipped() <= applied():
        return
    with home.locked(settings.HOME / "upgrade.lock"):
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def shipped() -> set[tuple[str, str]]:
    """By file name, since importing every migration would slow down every command."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def applied() -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())
