"""From a drawn frame to a file as it is released."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..plan.nesting import numbered
from ..plan.plan import Encoded, Plan
from ..plan.variables import MISSING, Frame, Rows
from ..table import Column, Table, TextColumn

NEW_UNIT = -1


def completed_table(plan: Plan, encoded: Encoded, real: Table, completed: Frame) -> Table:
    """The real table with its missing cells filled, including those that a group's value fills."""
    columns = []
    for variable in plan.variables:
        name = variable.name
        rows = np.flatnonzero(
            real[name].blank[encoded.order] | (encoded.frame.states[name] == MISSING)
        )
        states, numbers = completed.states[name][rows], completed.number(name)[rows]
        columns.append(variable.decode(real[name], encoded.order[rows], states, numbers))
    return real.with_columns(columns)


def synthetic_table(
    plan: Plan,
    encoded: Encoded,
    real: Table,
    drawn: Frame,
    new_units: bool,
    rng: np.random.Generator,
) -> tuple[Table, np.ndarray]:
    """The released columns but the id, in a fresh row order, and the real row behind each row."""
    shuffle = rng.permutation(drawn.rows)
    slots = np.full(drawn.rows, NEW_UNIT) if new_units else encoded.order[shuffle]
    columns: list[Column] = []
    for name in plan.released:
        if name == plan.id:
            continue
        variable = plan.variable(name) if name in plan.sequence else None
        column = real[name]
        if not variable or variable.redrawn is not None or drawn.rows != real.rows:
            column = column.take(np.maximum(slots, 0))
        if variable:
            rows: Rows = slice(None)
            if variable.redrawn is not None:
                rows = np.flatnonzero(encoded.redrawn(variable)[shuffle])
            source = shuffle[rows]
            numbers = drawn.numbers[name][source] if name in drawn.numbers else None
            column = variable.decode(column, rows, drawn.states[name][source], numbers)
        elif new_units:
            groups = drawn.groups.above(len(plan.groups) - 1 - plan.groups.index(name))
            column = numbered(column, groups.index[shuffle], rng)
        columns.append(column)
    return Table(columns), slots


def with_fresh_ids(table: Table, plan: Plan, file: int, files: int) -> Table:
    if plan.id is None:
        return table
    return table.with_columns([fresh_ids(plan.id, table.rows, file, files)]).select(plan.released)


def fresh_ids(name: str, people: int, file: int, files: int) -> TextColumn:
    """Ids count on from file to file, so that none suggests a link between files."""
    numbers = pa.array(np.arange(people) + file * people + 1).cast(pa.string())
    padded = pc.utf8_lpad(numbers, len(str(files * people)), "0")
    return TextColumn(name=name, text=pc.binary_join_element_wise("SYN", padded, ""))
