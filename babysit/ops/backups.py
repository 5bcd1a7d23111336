"""Backups: gzipped JSON lines that any database can take, so they also move data from SQLite to PostgreSQL.

The first line lists the migrations. Then each table has a line that names it and its columns, and a line
for each row. Rows are read and written as those migrations left them, so a later release can restore them.
"""

import base64
import gzip
import itertools
import json
import os
import zlib
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from babysit.errors import Problem
from babysit.ops import schema
from babysit.pulls.models import Site, sealed

FORMAT = 1
BATCH = 200  # rows; one may hold a megabyte of output
TRANSIENT = "django_q"  # the queue holds only calls for a worker, which are made again


def write(file: Path) -> None:
    """From one moment, without holding up anyone who is writing. The file appears whole or not at all."""
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        partial.touch(0o600)  # it holds the team's code and password hashes
        with gzip.open(partial, "wt", encoding="utf-8", compresslevel=3) as output:
            for line in _dump():
                output.write(json.dumps(line, default=_as_text) + "\n")
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    except OSError as error:
        raise Problem(f"{file} cannot be written: {error.strerror}. Choose another place.") from None
    finally:
        partial.unlink(missing_ok=True)


def keep(why: str) -> Path:
    """A backup in the data folder, ahead of something that changes the database."""
    file = Path(settings.HOME, "backups", f"{timezone.now():%Y%m%d-%H%M%S-%f}-{why}.jsonl.gz")
    file.parent.mkdir(exist_ok=True)
    write(file)
    return file


def restore(file: Path) -> Path | None:
    """Replace all data. Returns the backup of what was there, if anything was."""
    migrations = _verified(file)
    present = schema.applied()
    if present - schema.shipped():  # a newer release's tables, which this one cannot read
        raise Problem("This database is a newer Babysit's. Restore into an empty data folder or database.")
    earlier = keep("before-restore") if present else None
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith(_prefixes()):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = MigrationExecutor(connection)
    executor.migrate([max(each for each in migrations if each[0] == app) for app in sorted(dict(migrations))])
    models = {model._meta.db_table: model for model in _models(migrations)}
    with transaction.atomic():
        _load(file, models)
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    return earlier


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _dump() -> Iterator[object]:
    # Not `atomic`, which on SQLite would take the one write lock for as long as this takes.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            migrations = schema.applied() & schema.shipped()
            yield {"babysit_backup": FORMAT, "migrations": sorted(migrations)}
            for model in _models(migrations):
                columns = [field.attname for field in model._meta.concrete_fields]
                yield {"table": model._meta.db_table, "columns": columns}
                yield from _rows(model, columns)
        finally:
            cursor.execute("ROLLBACK")


def _rows(model: type[Model], columns: Sequence[str]) -> Iterator[Sequence[object]]:
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH)
    if model._meta.db_table != Site._meta.db_table:
        return rows
    # Ahead of an upgrade from 0.1.1, the secrets are not encrypted yet.
    return (list(sealed(dict(zip(columns, row, strict=True))).values()) for row in rows)


def _models(migrations: Set[tuple[str, str]]) -> list[type[Model]]:
    state = MigrationLoader(None).project_state(sorted(migrations))
    return [each for each in state.apps.get_models(include_auto_created=True) if each._meta.app_label != TRANSIENT]


def _prefixes() -> tuple[str, ...]:
    """Of Babysit's tables. Any others in the same database are left alone."""
    return ("django_", *(f"{app}_" for app, _ in schema.shipped()))


def _lines(file: Path) -> Iterator[Any]:
    try:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)
    except (gzip.BadGzipFile, EOFError, ValueError, zlib.error):
        raise Problem(f"{file} is not a whole Babysit backup. Nothing was changed.") from None
    except OSError as error:
        raise Problem(f"{file} cannot be read: {error.strerror}. Check the path.") from None


def _verified(file: Path) -> set[tuple[str, str]]:
    """Read it to its end, where gzip checks its sum, before anything is dropped. Returns its migrations."""
    lines = _lines(file)
    first = next(lines, None)
    if not isinstance(first, dict) or "babysit_backup" not in first:
        raise Problem(f"{file} is not a Babysit backup. Nothing was changed.")
    migrations = {(app, name) for app, name in first["migrations"]}
    schema.refuse_newer(migrations, "This backup")
    for _ in lines:
        pass
    return migrations & schema.shipped()


def _load(file: Path, models: dict[str, type[Model]]) -> None:
    for is_row, lines in itertools.groupby(_lines(file), key=lambda line: isinstance(line, list)):
        if not is_row:
            *_, heading = lines
            continue
        model = models[heading["table"]]
        fields: list[Any] = [model._meta.get_field(column) for column in heading["columns"]]
        for field in fields:
            field.auto_now = False  # or the stored dates would be replaced by today's
            field.auto_now_add = False
        while batch := list(itertools.islice(lines, BATCH)):
            rows = ({f.attname: f.to_python(value) for f, value in zip(fields, row, strict=True)} for row in batch)
            model._base_manager.bulk_create(model(**row) for row in rows)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
