"""`babysit X` and `python manage.py X`."""

import os
import sys

from babysit import home
from babysit.errors import Problem

# These manage the schema themselves, or never open the database.
WITHOUT_UPGRADE = {"help", "version", "makemigrations", "migrate", "showmigrations", "restore"}


def main() -> None:
    try:
        _run(sys.argv[1:] or ["help"])
    except Problem as problem:
        sys.exit(f"babysit: {problem}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    command = arguments[0] if arguments[0].startswith("-") else arguments[0].replace("-", "_")
    os.environ["DJANGO_SETTINGS_MODULE"] = "babysit.settings"
    if command == "demo" and not {"-h", "--help"} & set(arguments):
        from babysit.demo import environment

        environment.enter(home.locate())

    import django
    from django.core.management import execute_from_command_line

    django.setup()
    if command not in WITHOUT_UPGRADE and not command.startswith("-") and "--help" not in arguments:
        from babysit.console import database

        database.upgrade()
    execute_from_command_line(["babysit", command, *arguments[1:]])
