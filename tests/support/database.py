"""Going past the product to the database, as its owner can."""

from django.db import connection


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def drop_triggers():
    """So that the append-only tables can be changed. `migrate` and `flush` put them back."""
    if connection.vendor == "postgresql":
        sql("DROP FUNCTION IF EXISTS refuse_change CASCADE")
        return
    for (name,) in sql("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql(f"DROP TRIGGER {name}")


def stored_rows():
    """Every table's rows, as they are stored."""
    tables = connection.introspection.table_names()
    return {table: sql(f"SELECT * FROM {connection.ops.quote_name(table)}") for table in tables}
