"""Trigram indexes for babysit.console.search."""

import contextlib
from typing import Any

from django.db import DatabaseError, migrations, transaction

INDEXED = {
    "pulls_event": ("text", "actor"),
    "findings_claim": ("title", "path"),
    "findings_comment": ("author", "bot"),
}


def create(apps: Any, editor: Any) -> None:
    drop(apps, editor)  # a restore drops only the models' own tables
    if editor.connection.vendor == "sqlite":
        for table, columns in INDEXED.items():
            _on_sqlite(editor, table, *columns)
        return
    # Where the server lacks the extension or forbids it, searches scan.
    with contextlib.suppress(DatabaseError), transaction.atomic():
        editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        for table, columns in INDEXED.items():
            keys = ", ".join(f"UPPER({column}) gin_trgm_ops" for column in columns)
            editor.execute(f"CREATE INDEX search_{table} ON {table} USING gin ({keys})")


def _on_sqlite(editor: Any, table: str, a: str, b: str) -> None:
    index = f"search_{table}"
    add = f"INSERT INTO {index} (rowid, {a}, {b}) VALUES (new.id, new.{a}, new.{b});"
    remove = f"INSERT INTO {index} ({index}, rowid, {a}, {b}) VALUES ('delete', old.id, old.{a}, old.{b});"
    changed = f"old.{a} != new.{a} OR old.{b} != new.{b}"
    for statement in (
        f"CREATE VIRTUAL TABLE {index} USING fts5({a}, {b}, content={table}, content_rowid=id, tokenize=trigram)",
        f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN {remove} END",
        f"CREATE TRIGGER {index}_update AFTER UPDATE ON {table} WHEN {changed} BEGIN {remove} {add} END",
        f"INSERT INTO {index} ({index}) VALUES ('rebuild')",
    ):
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    for table in INDEXED:
        if editor.connection.vendor == "sqlite":
            for change in ("insert", "delete", "update"):
                editor.execute(f"DROP TRIGGER IF EXISTS search_{table}_{change}")
            editor.execute(f"DROP TABLE IF EXISTS search_{table}")
        else:
            editor.execute(f"DROP INDEX IF EXISTS search_{table}")


class Migration(migrations.Migration):
    dependencies = [("console", "0001_initial"), ("findings", "0001_initial"), ("pulls", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
