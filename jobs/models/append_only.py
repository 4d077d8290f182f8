"""Triggers that make the database itself refuse to change the audit log and the privacy ledger."""

from collections.abc import Iterator
from typing import Any

from django.db import connections

from .audit import AuditEvent
from .ledger import Spend

TABLES = [model._meta.db_table for model in (AuditEvent, Spend)]
REFUSAL = "This table is append-only."


def make_append_only(using: str = "default", **signal: Any) -> None:
    """Runs after every `migrate`, since SQLite drops a table's triggers when it is altered."""
    connection = connections[using]
    triggers = {"sqlite": _on_sqlite, "postgresql": _on_postgresql}[connection.vendor]
    with connection.cursor() as cursor:
        for table in TABLES:
            for statement in triggers(table):
                cursor.execute(statement)


def _on_sqlite(table: str) -> Iterator[str]:
    for change in ("update", "delete"):
        yield (
            f"CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
        )


def _on_postgresql(table: str) -> Iterator[str]:
    yield (
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}'; END $$"
    )
    for change, scope in {"update": "ROW", "delete": "ROW", "truncate": "STATEMENT"}.items():
        yield (
            f"CREATE OR REPLACE TRIGGER no_{change} BEFORE {change} ON {table} "
            f"FOR EACH {scope} EXECUTE FUNCTION refuse_change()"
        )
