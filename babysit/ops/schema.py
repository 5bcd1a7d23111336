"""Which migrations this release has, and which the database has."""

from collections.abc import Set
from pathlib import Path

from django.apps import apps
from django.db import connection

from babysit.errors import Problem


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


def refuse_newer(migrations: Set[tuple[str, str]], what: str) -> None:
    """Only Babysit's own apps count; a library may be a version behind without harm."""
    libraries = {app.label for app in apps.get_app_configs() if not app.name.startswith("babysit.")}
    unknown = sorted((app, name) for app, name in migrations - shipped() if app not in libraries)
    if unknown:
        raise Problem(
            f"{what} was written by a newer Babysit (it has {'.'.join(unknown[0])}). Upgrade Babysit, or "
            "restore the backup that the newer one made before it upgraded."
        )
