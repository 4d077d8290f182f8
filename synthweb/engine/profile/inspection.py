"""A table's profile in the form that the `inspect` command prints."""

from typing import Any

import pyarrow.compute as pc

from ..table import CategoryColumn, Column, NumberColumn, Table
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
                "range": _range(column) if about.spread else None,
                "label": about.label,
                "value_labels": dict(column.value_labels),
                "role": about.proposed,
                "identifier": about.identifier,
            }
        )
    units = {"id": profile.id, "groups": list(profile.groups), "weight": profile.weight}
    units |= {"time": profile.panel.time, "by": list(profile.panel.by)}
    return {"rows": profile.rows, "columns": columns, **units}


def _range(column: Column) -> list[float | str]:
    """Numbers, or dates in ISO form, however the file spells them."""
    assert isinstance(column, NumberColumn)
    ends = pc.min_max(column.typed()).as_py().values()
    return [str(end) if column.date_format else end for end in ends]
