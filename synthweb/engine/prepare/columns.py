"""Operations on columns that several steps share."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..account import Layout
from ..errors import InputError
from ..read.categories import read_words, sort_levels
from ..read.cells import Cells, Sheet, matching
from ..spec.reading import ColumnReading
from ..table import BLANK, Column, NumberColumn, Table, TextColumn


def pick(column: Column, rows: np.ndarray) -> Column:
    """As `take`, with an empty cell wherever the row is -1."""
    if isinstance(column, TextColumn):
        return replace(column, text=column.text.take(pa.array(rows, mask=rows < 0)))
    if column.codes is not None:
        column = replace(column, codes=np.append(column.codes, np.int32(BLANK))[rows])
    if isinstance(column, NumberColumn):
        column = replace(column, values=np.append(column.values, np.nan)[rows])
    return column


def compact(column: Column) -> Column:
    """Without the levels that no row holds any more."""
    if isinstance(column, TextColumn) or column.codes is None:
        return column
    used = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:] > 0
    levels = tuple(level for level, held in zip(column.levels, used, strict=True) if held)
    codes = np.append(np.cumsum(used) - 1, BLANK).astype(np.int32)[column.codes]
    if isinstance(column, NumberColumn):
        return replace(column, levels=levels, codes=codes if levels else None)
    missing_codes = tuple(code for code in column.missing_codes if code in levels)
    return replace(column, levels=levels, codes=codes, missing_codes=missing_codes)


def differing(ours: Column, theirs: Column) -> np.ndarray:
    """The rows in which both columns hold a value, and not the same one."""
    if isinstance(ours, NumberColumn) and isinstance(theirs, NumberColumn):
        both = ~np.isnan(ours.values) & ~np.isnan(theirs.values)
        if not (ours.levels or theirs.levels):
            return both & (ours.values != theirs.values)
    return pc.not_equal(ours.spell(), theirs.spell()).fill_null(False).to_numpy(False)


def concatenate(parts: Sequence[Column], warnings: list[str]) -> Column:
    """The parts one under another, named as the first."""
    name = parts[0].name
    labels = _shared_labels(parts, warnings)
    about: dict[str, Any] = {"name": name, "label": next((p.label for p in parts if p.label), "")}
    filled = [part for part in parts if not part.blank.all()] or [parts[0]]
    kinds = {(isinstance(p, NumberColumn), bool(getattr(p, "date_format", None))) for p in filled}
    if len(kinds) == 1 and isinstance(filled[0], NumberColumn):
        empty = filled[0].take(np.empty(0, int))
        numbers = [p if p in filled else pick(empty, np.full(len(p), -1)) for p in parts]
        return replace(_concatenate_numbers(numbers, filled), value_labels=labels, **about)

    text = [part.spell() for part in parts]
    if len(kinds) > 1:
        width = _code_width([part for part in filled if not isinstance(part, NumberColumn)])
        text = [pc.ascii_lpad(spelled, width, "0") for spelled in text]
        if not width:
            warnings.append(f"“{name}” is not of one type in every table, so it is read as text.")
    codes = tuple(dict.fromkeys(c for p in parts for c in getattr(p, "missing_codes", ())))
    cells = Cells.from_text(name, pa.concat_arrays(text).dictionary_encode())
    return as_words(replace(cells, codes=codes, value_labels=labels, **about))


def as_words(cells: Cells) -> Column:
    return read_words(cells, ColumnReading(), Sheet([], Layout(format="recipe")))


def with_new_column(table: Table, column: Column) -> Table:
    if column.name in table:
        raise InputError(f"The table already has a column “{column.name}”. Choose another name.")
    return table.with_columns([column])


def _concatenate_numbers(parts: Sequence[Column], filled: Sequence[Column]) -> NumberColumn:
    numbers = [part for part in parts if isinstance(part, NumberColumn)]
    written = [part for part in filled if isinstance(part, NumberColumn)]
    levels = sort_levels({level for part in numbers for level in part.levels})
    codes = [
        np.full(len(part), BLANK, np.int32)
        if part.codes is None
        else np.array([*map(levels.index, part.levels), BLANK], np.int32)[part.codes]
        for part in numbers
    ]
    decimals = [part.decimals for part in written]
    most_exact = max(written, key=lambda part: np.inf if part.decimals is None else part.decimals)
    stacked = replace(
        most_exact,
        values=np.concatenate([part.values for part in numbers]),
        padded=all(part.padded for part in written) and len(set(decimals)) == 1,
        codes=np.concatenate(codes) if levels else None,
        levels=levels,
    )
    # What one file showed to be a code, such as -8, is a code in them all.
    for position, level in enumerate(levels):
        if not stacked.date_format and re.fullmatch(r"-?\d+", level):
            assert stacked.codes is not None
            held = stacked.values == float(level)
            stacked.codes[held], stacked.values[held] = position, np.nan
    return stacked


def _code_width(parts: Sequence[Column]) -> int:
    """The length of these codes if all are digits of one length, and 0 otherwise."""
    if not parts:
        return 0
    spellings = pa.concat_arrays([part.encode()[1] for part in parts])
    lengths = pc.unique(pc.binary_length(spellings)).to_pylist()
    return lengths[0] if len(lengths) == 1 and matching(spellings, r"\d+").all() else 0


def _shared_labels(parts: Sequence[Column], warnings: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    pairs = [pair for part in parts for pair in part.value_labels.items()]
    if [code for code, label in pairs if labels.setdefault(code, label) != label]:
        warnings.append(
            f"A code of “{parts[0].name}” has different labels in different tables. If its meaning "
            "changed, recode it before stacking."
        )
    return labels
