"""The database as JSON lines: a table's name and columns, and then a list for each of its rows.

Django's own fixtures round times, which breaks the audit log's hashes, and load only into the
newest models. These load into the models as they stood when the rows were written.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Model

# These hold nothing that an instance cannot make again.
REMADE = ("auth", "contenttypes", "sessions")
BATCH = 1000


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads see one moment, and hold up no writer. On SQLite `atomic` would take the lock."""
    isolation = "ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump_rows(apps: Apps, stream: IO[bytes]) -> None:
    for model in _tables(apps):
        columns = [field.attname for field in model._meta.concrete_fields]
        stream.write(_line({"table": model._meta.label, "columns": columns}))
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
            stream.write(_line(row))


def load_rows(apps: Apps, lines: Iterable[bytes]) -> None:
    """In place of what is there. Call it in a transaction, at whose end references are checked."""
    tables = {model._meta.label: model for model in _tables(apps)}
    batch: list[Any] = []
    for line in map(json.loads, lines):
        if isinstance(line, dict) or len(batch) == BATCH:
            _insert(batch)
        if isinstance(line, dict):
            model = tables[line["table"]]
            fields = [_as_stored(model._meta.get_field(name)) for name in line["columns"]]
            model._base_manager.all().delete()
        else:
            values = zip(fields, line, strict=True)
            batch.append(
                model(**{f.attname: v if v is None else f.to_python(v) for f, v in values})
            )
    _insert(batch)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _tables(apps: Apps) -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.app_label not in REMADE]


def _line(value: Any) -> bytes:
    return json.dumps(value, default=str).encode() + b"\n"


def _as_stored(field: Any) -> Any:
    field.auto_now = field.auto_now_add = False
    return field


def _insert(batch: list[Any]) -> None:
    if batch:
        type(batch[0])._base_manager.bulk_create(batch)
        batch.clear()
