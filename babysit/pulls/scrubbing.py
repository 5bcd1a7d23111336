"""A database keeps what was overwritten, in free pages and in its log, until its files are written anew."""

from collections.abc import Iterable

from django.db.backends.base.base import BaseDatabaseWrapper

from babysit.errors import Problem


def scrub(connection: BaseDatabaseWrapper, tables: Iterable[str]) -> None:
    """Call outside a transaction. SQLite can only rewrite all tables."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            for table in tables:
                cursor.execute(f"VACUUM (FULL, ANALYZE) {connection.ops.quote_name(table)}")
            return
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        is_busy, _, _ = cursor.fetchone()
    if is_busy:
        raise Problem(
            "Another program is reading the database, so old copies of the saved secrets are still in its files. "
            "Stop that program, and run this command again."
        )
