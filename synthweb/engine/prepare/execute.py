"""Follow a recipe, step by step, until it ends or a step is refused."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..profile.facts import Facts, type_of
from ..table import Column, Table, TextColumn
from . import combine, rows, values
from .columns import compact
from .recipe import Join, Recipe, Stack, Step, tables_used
from .report import ColumnOutline, RecipeReport, StepReport, TableOutline
from .selection import Selection
from .tally import Tally

MOST_OUTLINED_VALUES = 60

_ON_ONE_TABLE: dict[str, Callable[[Any, Table, Tally], Table]] = {
    "filter": rows.filter_rows,
    "deduplicate": rows.deduplicate,
    "widen": rows.widen,
    "recode": values.recode,
    "coarsen": values.coarsen,
    "rename": values.rename,
    "remove": values.remove,
}


def follow_recipe(
    recipe: Recipe,
    sources: Mapping[str, Table],
    chosen_by: Mapping[str, tuple[str, ...]] | None = None,
) -> tuple[Table, RecipeReport]:
    """The kernel, which is unfinished if the report says that a step was refused.

    `chosen_by` carries over `RecipeReport.chosen_by` for sources that other recipes made.
    """
    tables = {name: sources[name] for name in recipe.tables}
    selection = Selection(recipe.tables, chosen_by or {})
    reports = []
    for step in recipe.steps:
        tally = Tally(tables[step.table].rows if step.table in tables else 0)
        try:
            table = _apply(step, tables, tally)
        except InputError as error:
            reports.append(StepReport(**vars(tally), problem=str(error)))
            break
        before = _outline(tables[step.table], [getattr(step, "column", "")])
        selection.follow(step, tables[step.table], table, tally)
        tables[step.table] = Table(compact(column) for column in table)
        reports.append(StepReport(**vars(tally), rows_out=table.rows, before=before))
    kernel = recipe.tables[0]
    return tables[kernel], RecipeReport(
        steps=tuple(reports),
        tables={name: _outline(table, table.names) for name, table in tables.items()},
        chosen_by=selection.chosen_by(kernel),
    )


def _apply(step: Step, tables: Mapping[str, Table], tally: Tally) -> Table:
    for name in tables_used(step):
        if name not in tables:
            raise InputError(f"The recipe has no table “{name}”.")
    if isinstance(step, Stack):
        return combine.stack(step, tables, tally)
    if isinstance(step, Join):
        return combine.join(step, tables, tally)
    return _ON_ONE_TABLE[step.kind](step, tables[step.table], tally)


def _outline(table: Table, with_values: Iterable[str]) -> TableOutline:
    counts = {name: _few_values(table[name]) for name in with_values if name in table}
    columns = (
        ColumnOutline(name=c.name, type=type_of(c), values=counts.get(c.name)) for c in table
    )
    return TableOutline(rows=table.rows, columns=tuple(columns))


def _few_values(column: Column) -> dict[str, int] | None:
    if isinstance(column, TextColumn) or Facts(column).distinct > MOST_OUTLINED_VALUES:
        return None
    codes, spellings = column.factorize()
    empty, *held = np.bincount(codes + 1, minlength=len(spellings) + 1).tolist()
    return {value: n for value, n in zip((*spellings, ""), (*held, empty), strict=True) if n}
