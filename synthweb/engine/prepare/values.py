"""Steps that change a column: recode, coarsen, rename and remove."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..account import Layout
from ..errors import InputError
from ..read.cells import Cells, Sheet
from ..read.dates import parse_dates
from ..read.infer import infer_table
from ..read.numbers import decimals_of, parse_numbers
from ..spec.reading import ColumnReading, DateOrder, Reading
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from ..wording import counted, listed
from .columns import as_words, compact, with_new_column
from .keys import column_of, columns_of, loosely
from .recipe import Coarsen, Recode, Remove, Rename
from .tally import Tally


def recode(step: Recode, table: Table, tally: Tally) -> Table:
    column = compact(column_of(table, step.column))
    codes, found = spellings_among(column, list(step.changes), tally)
    before = pa.concat_arrays([column.encode()[1], pa.array([""])])
    changes = pa.array(list(step.changes.values()), pa.string())
    after = pc.coalesce(changes.take(pa.array(found, mask=found < 0)), before)
    untouched = set(before.filter(found < 0).to_pylist()) if column.value_labels else set()
    cells = Cells(
        name=column.name,
        spellings=after,
        rows=codes % len(after),
        label=column.label,
        value_labels={k: label for k, label in column.value_labels.items() if k in untouched},
        codes=column.levels if isinstance(column, NumberColumn) else _missing_codes(column),
    ).take(slice(None))
    tally.notes.append(f"{counted(int((found[codes] >= 0).sum()), 'cell')} changed.")
    if isinstance(column, NumberColumn):
        day_first = (column.date_format or "").startswith("%d")
        order: DateOrder = "day-first" if day_first else "month-first"
        settings = {column.name: ColumnReading(codes=cells.codes, decimal=".", dates=order)}
        sheet = Sheet([cells], Layout(format="recipe"))
        recoded = infer_table(sheet, Reading(columns=settings))[column.name]
        if not sheet.questions and recoded.blank.sum() == cells.counts[~cells.filled].sum():
            return _put(table, recoded, step.into)
    return _put(table, as_words(cells), step.into)


def coarsen(step: Coarsen, table: Table, tally: Tally) -> Table:
    column = column_of(table, step.column)
    if not isinstance(column, NumberColumn):
        raise InputError(f"“{column.name}” holds no numbers or dates. Recode it instead.")
    limits = [limit for limit in (step.lowest, step.highest) if limit is not None]
    if bool(column.date_format) != bool(step.period):
        raise InputError("Dates are cut to a month or a year. Numbers are rounded, cut or limited.")
    if not (step.period or step.round_to or step.cuts or limits):
        raise InputError("Say how to coarsen the column.")
    if limits != sorted(limits):
        raise InputError("The lowest value is above the highest.")

    coarse: Column
    if step.period:
        coarse = _to_period(column, step.period)
    else:
        values = column.values
        if step.round_to:  # halves round up, as people expect
            values = np.floor(values / step.round_to + 0.5 + 1e-9) * step.round_to
        values = np.clip(values, step.lowest, step.highest) if limits else values
        needed = [decimals_of(np.array([step.round_to, *limits], float)[not step.round_to :])]
        needed += [] if step.round_to else [column.decimals]
        decimals = None if None in needed else max(filter(None, needed), default=0)
        values = values if decimals is None else values.round(decimals)
        coarse = replace(column, values=values, decimals=decimals, value_labels=_of_codes(column))
        if step.cuts:
            coarse = _to_bands(coarse, sorted(set(step.cuts)))
    before, after = (len(compact(each).encode()[1]) for each in (column, coarse))
    tally.notes.append(f"From {counted(before, 'different value')} to {after:,}.")
    return _put(table, coarse, step.into)


def rename(step: Rename, table: Table, tally: Tally) -> Table:
    column = column_of(table, step.column)
    if step.to in table and step.to != column.name:
        raise InputError(f"The table already has a column “{step.to}”. Choose another name.")
    return Table(replace(each, name=step.to) if each is column else each for each in table)


def remove(step: Remove, table: Table, tally: Tally) -> Table:
    unwanted = columns_of(table, step.columns)
    if len(set(unwanted)) == len(table.names):
        raise InputError("No column would be left.")
    return Table(column for column in table if column not in unwanted)


def spellings_among(
    column: Column, values: Sequence[str], tally: Tally
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, and for each code (the last is an empty cell) its place in `values` or -1.

    A value that is not found as typed is looked for as a label, and then in any letter case and
    with any leading or trailing zeros.
    """
    codes, spellings = column.encode()
    spellings = pa.concat_arrays([spellings, pa.array([""])])
    held = np.bincount(codes % len(spellings), minlength=len(spellings)) > 0
    wanted = pa.array(values, pa.string())
    found = pc.index_in(spellings, wanted).fill_null(-1).to_numpy()
    attempts = [(loosely(spellings), loosely(wanted))] if values else []
    if column.value_labels:
        labels = [column.value_labels.get(spelling) for spelling in spellings.to_pylist()]
        attempts.insert(0, (pa.array(labels, pa.string()), wanted))
    for ours, theirs in attempts:
        unfound = ~np.isin(np.arange(len(values)), found[held])
        again = pc.index_in(ours, pc.if_else(unfound, theirs, None), skip_nulls=True)
        found = np.where(found < 0, again.fill_null(-1).to_numpy(), found)
    if absent := [
        values[place] for place in np.setdiff1d(range(len(values)), found[held]).astype(int)
    ]:
        tally.warnings.append(f"No row holds {listed([value or 'empty' for value in absent])}.")
    return codes, found


def number_for(column: NumberColumn, text: str) -> float:
    """A number or a date that the steward typed."""
    cells = Cells.from_text("", pa.array([text]))
    if not column.date_format:
        value = parse_numbers(cells, ".").values[0]
    else:
        dates = parse_dates(cells, None)
        value = np.nan if dates.either_order else dates.days[0]
    if np.isnan(value):
        example = "a date such as 2024-08-31" if column.date_format else "a number such as 12.5"
        raise InputError(f"A bound for “{column.name}” must be {example}.")
    return float(value)


def _missing_codes(column: Column) -> tuple[str, ...]:
    return column.missing_codes if isinstance(column, CategoryColumn) else ()


def _of_codes(column: NumberColumn) -> dict[str, str]:
    return {code: label for code, label in column.value_labels.items() if code in column.levels}


def _put(table: Table, column: Column, into: str) -> Table:
    if into and into != column.name:
        return with_new_column(table, replace(column, name=into))
    return table.with_columns([column])


def _to_period(column: NumberColumn, period: str) -> NumberColumn:
    absent = np.isnan(column.values)
    days = np.floor(np.where(absent, 0, column.values)).astype("datetime64[D]")
    if period == "year":
        years = days.astype("datetime64[Y]").astype(float) + 1970
        return replace(column, values=np.where(absent, np.nan, years), decimals=0, date_format=None)
    firsts = days.astype("datetime64[M]").astype("datetime64[D]").astype(float)
    return replace(column, values=np.where(absent, np.nan, firsts), decimals=0, date_format="%Y-%m")


def _to_bands(column: NumberColumn, cuts: list[float]) -> CategoryColumn:
    """Each cut is the lowest value of a band."""
    edges = [np.format_float_positional(cut, trim="-") for cut in cuts]
    inner = [f"{low} to under {high}" for low, high in pairwise(edges)]
    bands = (f"under {edges[0]}", *inner, f"{edges[-1]} or more")
    codes = np.where(np.isnan(column.values), BLANK, np.digitize(column.values, cuts))
    if column.codes is not None:
        codes = np.where(column.codes == BLANK, codes, column.codes + len(bands))
    return CategoryColumn(
        name=column.name,
        label=column.label,
        value_labels=column.value_labels,
        codes=codes.astype(np.int32),
        levels=bands + column.levels,
        missing_codes=column.levels,
    )
