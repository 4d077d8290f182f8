"""Make a column comparable with the real one, however another tool typed and spelled it."""

from dataclasses import replace

import numpy as np

from ...spelling import meaning
from ...table import BLANK, CategoryColumn, Column, NumberColumn, Table

_TRUTHS: dict[float | str, float] = {"true": 1.0, "false": 0.0}


def named_like(real: Table, table: Table) -> Table:
    """Other tools change a header's case, or turn its spaces and signs into dots."""

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    free = {plain(name): name for name in real.names if name not in table and plain(name)}
    return Table(
        column
        if column.name in real
        else replace(column, name=free.pop(plain(column.name), column.name))
        for column in table
    )


def as_category(column: Column) -> CategoryColumn:
    if isinstance(column, CategoryColumn):
        return column
    codes, levels = column.factorize()
    return CategoryColumn(name=column.name, codes=codes, levels=levels)


def align(column: Column, like: Column) -> Column:
    """`column` with the kind and the levels of `like`. Levels that `like` lacks come after them."""
    if isinstance(like, NumberColumn):
        if isinstance(column, NumberColumn) and column.levels == like.levels:
            return column
        return _as_numbers(column, like)
    ours, theirs = as_category(like), as_category(column)
    if theirs.levels[: len(ours.levels)] == ours.levels:
        return theirs
    exact = {level: code for code, level in enumerate(ours.levels)}
    loose = {_meaning(level): code for level, code in exact.items()}
    levels, recoded = list(ours.levels), []
    for level in theirs.levels:
        code = exact.get(level, loose.get(_meaning(level), len(levels)))
        if code == len(levels):
            levels.append(level)
        recoded.append(code)
    codes = np.array([*recoded, BLANK], np.int32)[theirs.codes]
    return CategoryColumn(name=column.name, codes=codes, levels=tuple(levels))


def _as_numbers(column: Column, like: NumberColumn) -> NumberColumn:
    """What is neither a number nor one of the real column's codes becomes blank."""
    known = {_meaning(level): code for code, level in enumerate(like.levels)}
    if isinstance(column, NumberColumn):
        values, spellings = column.values, column.levels
        cells = np.full(len(column), BLANK) if column.codes is None else column.codes
    else:
        values = np.full(len(column), np.nan)
        cells, spellings = column.factorize()
    meanings = [_meaning(spelling) for spelling in spellings]
    numbers = np.array([*(m if isinstance(m, float) else np.nan for m in meanings), np.nan])
    values = np.where(cells == BLANK, values, numbers[cells])
    codes = np.array([*(known.get(meant, BLANK) for meant in meanings), BLANK])[cells]
    for meant, code in known.items():
        if isinstance(meant, float):
            codes[values == meant] = code
    values[codes != BLANK] = np.nan
    return NumberColumn(
        name=column.name, values=values, codes=codes if known else None, levels=like.levels
    )


def _meaning(spelling: str) -> float | str:
    """Other tools also write a truth as 0 or 1."""
    found = meaning(spelling)
    return _TRUTHS.get(found, found)
