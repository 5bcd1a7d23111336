"""Bringing the database up to date before a command runs."""

import contextlib
import sys
from collections.abc import Iterator, Set
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from babysit import home
from babysit.errors import Problem

UPGRADE_LOCK = 0xBAB1517  # any number that the machines agree on


def upgrade() -> None:
    if shipped() == (present := applied()):
        return
    refuse_newer(present, "This database")
    with _alone():
        if (present := applied()) >= shipped():
            return
        if _holds_data(present):
            from babysit.console import backups

            sys.stderr.write(f"Upgrading the database. It is backed up in {backups.keep('before-upgrade')}\n")
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def refuse_newer(migrations: Set[tuple[str, str]], what: str) -> None:
    """Only Babysit's own apps count; a library may be a version behind without harm."""
    libraries = {app.label for app in apps.get_app_configs() if not app.name.startswith("babysit.")}
    if unknown := sorted(each for each in migrations - shipped() if each[0] not in libraries):
        raise Problem(
            f"{what} was written by a newer Babysit (it has {'.'.join(unknown[0])}). Upgrade Babysit, or "
            "restore the backup that the newer one made before it upgraded."
        )


def _holds_data(migrations: Set[tuple[str, str]]) -> bool:
    """A first set-up that was cut short does not."""
    return ("sessions", "0001_initial") in migrations  # the last app in order


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    with home.locked(settings.HOME / "upgrade.lock"), contextlib.ExitStack() as stack:
        if connection.vendor == "postgresql":  # other machines have data folders of their own
            cursor = stack.enter_context(connection.cursor())
            cursor.execute("SELECT pg_advisory_lock(%s)", [UPGRADE_LOCK])
            stack.callback(cursor.execute, "SELECT pg_advisory_unlock(%s)", [UPGRADE_LOCK])
        yield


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
