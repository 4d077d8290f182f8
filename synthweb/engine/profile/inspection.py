"""A table's profile in the form that the `inspect` command prints."""

from typing import Any

from ..table import CategoryColumn, Table
from .propose import propose


def inspect_table(table: Table) -> dict[str, Any]:
    """`missing` counts the cells without a value: the empty ones and those that hold a code."""
    profile = propose(table)
    columns = []
    for about in profile.columns:
        column = table[about.name]
        levels = None
        if isinstance(column, CategoryColumn):
            levels = [level for level in column.levels if level not in column.missing_codes]
        columns.append(
            {
                "name": about.name,
                "type": about.type,
                "missing": about.missing + about.coded,
                "levels": levels,
                "codes": list(about.codes),
                "range": [about.spread[0], about.spread[-1]] if about.spread else None,
                "label": about.label,
                "value_labels": dict(column.value_labels),
                "role": about.proposed,
                "identifier": about.identifier,
            }
        )
    units = {"id": profile.id, "groups": list(profile.groups), "weight": profile.weight}
    return {"rows": profile.rows, "columns": columns, **units}
