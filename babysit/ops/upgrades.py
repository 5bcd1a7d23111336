"""Bringing the database up to date before a command runs."""

import contextlib
import sys
from collections.abc import Iterator, Set

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from babysit import home
from babysit.ops import schema

UPGRADE_LOCK = 0xBAB1517  # any number that the machines agree on


def upgrade() -> None:
    present = schema.applied()
    if present == schema.shipped():
        return
    schema.refuse_newer(present, "This database")
    with _alone():
        present = schema.applied()  # another process may have upgraded it while this one waited
        if present >= schema.shipped():
            return
        if _holds_data(present):
            from babysit.ops import backups  # late, for start-up time

            sys.stderr.write(f"Upgrading the database. It is backed up in {backups.keep('before-upgrade')}\n")
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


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
