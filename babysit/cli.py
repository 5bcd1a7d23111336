"""`babysit X` and `python manage.py X`.

Django is imported late, for start-up time and since its settings must be chosen first.
"""

import gc
import io
import os
import sys

from babysit import home
from babysit.errors import FULL_DISK, Problem, is_full_disk

# These manage the schema themselves, or never open the database.
WITHOUT_UPGRADE = {"help", "version", "makemigrations", "showmigrations", "restore"}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # JSON and CSV are UTF-8 in any locale
    gc.set_threshold(10_000)  # imports make many objects and little garbage
    try:
        _run(sys.argv[1:] or ["help"])
    except Exception as error:
        sys.exit(f"babysit: {_explain(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # or Python would take every module apart on its way out


def _explain(error: Exception) -> str:
    from django.db import DatabaseError, OperationalError

    if is_full_disk(error):
        return FULL_DISK
    if isinstance(error, OperationalError) or type(error) is DatabaseError:
        return f"The database cannot be used: {error}\nCheck the disk and DATABASE_URL, or restore a backup."
    if isinstance(error, Problem):
        return str(error)
    raise error


def _run(arguments: list[str]) -> None:
    command = arguments[0] if arguments[0].startswith("-") else arguments[0].replace("-", "_")
    os.environ["DJANGO_SETTINGS_MODULE"] = "babysit.settings"
    wants_help = bool({"-h", "--help"} & set(arguments))
    if command == "demo" and not wants_help:
        from babysit.demo import environment

        environment.enter(home.locate())

    import django
    from django.core.management import execute_from_command_line

    django.setup()
    if command not in WITHOUT_UPGRADE and not command.startswith("-") and not wants_help:
        from babysit.ops import upgrades

        upgrades.upgrade()
    execute_from_command_line(["babysit", command, *arguments[1:]])
