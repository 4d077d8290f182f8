"""Steps that change which rows a table has: filter, drop duplicates and reshape."""

import re
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..read.limits import check_shape
from ..table import BLANK, Column, NumberColumn, Table
from ..wording import counted, listed
from .columns import compact, differing, pick, with_new_column
from .keys import (
    NO_KEY,
    column_of,
    columns_of,
    count_duplicates,
    first_rows,
    known_keys,
    missing_district,
    number_keys,
)
from .recipe import Deduplicate, Filter, Widen
from .tally import Tally
from .values import number_for, spellings_among

MOST_SPREAD_VALUES = 100
# A column is spread unasked if it differs between the rows of this share of the keys.
VARYING = 0.2


def filter_rows(step: Filter, table: Table, tally: Tally) -> Table:
    column = column_of(table, step.column)
    if not (step.values or step.at_least or step.at_most):
        raise InputError("Choose at least one value, or a lowest or highest value.")
    codes, found = spellings_among(column, step.values, tally)
    chosen = found[codes] >= 0
    if step.at_least or step.at_most:
        if not isinstance(column, NumberColumn):
            raise InputError(f"“{column.name}” holds no numbers or dates. Choose values instead.")
        low = number_for(column, step.at_least) if step.at_least else -np.inf
        high = number_for(column, step.at_most) if step.at_most else np.inf
        values = np.floor(column.values) if column.date_format else column.values
        chosen |= (values >= low) & (values <= high)
    keep = chosen != step.drop
    if not keep.any():
        raise InputError("No row would be left. Check the values against this table.")
    if blank := int((column.blank & ~keep).sum()):
        tally.notes.append(f"Among those dropped: {counted(blank, 'row')} with an empty cell here.")
    return table.take(keep)


def deduplicate(step: Deduplicate, table: Table, tally: Tally) -> Table:
    keys = known_keys(_key_columns(table, step.keys)) if step.keys else table.cells(table.names)
    tally.duplicate_keys = count_duplicates(keys)
    order = np.arange(table.rows)[:: -1 if step.keep == "last" else 1]
    if step.keep in ("highest", "lowest"):
        by = column_of(table, step.by) if step.by else None
        if not isinstance(by, NumberColumn):
            raise InputError(
                f"Choose a column of numbers or dates in which to find the {step.keep}."
            )
        order = np.argsort(-by.values if step.keep == "highest" else by.values, kind="stable")
    winners = order[first_rows(keys[order])]
    keep = keys == NO_KEY
    if keyless := int(keep.sum()):
        tally.notes.append(f"{counted(keyless, 'row')} with an empty or unknown key: all kept.")
    keep[winners] = True

    dropped = np.flatnonzero(~keep)
    unlike = np.zeros(len(dropped), bool)
    for column in table:
        loser, winner = column.take(dropped), column.take(winners[keys[dropped]])
        unlike |= differing(loser, winner) | (loser.blank != winner.blank)
    if unlike.any():
        tally.warnings.append(
            f"{unlike.sum():,} of the {counted(len(dropped), 'row')} dropped differed from the "
            "row that was kept."
        )
    return table.take(keep)


def widen(step: Widen, table: Table, tally: Tally) -> Table:
    key_columns = _key_columns(table, step.keys)
    source = compact(column_of(table, step.names_from))
    if source.name in [column.name for column in key_columns]:
        raise InputError(f"“{source.name}” cannot be a key and also give the new columns.")
    keys = number_keys(key_columns)
    places, values = source.factorize()
    if incomplete := int(((keys == NO_KEY) | (places == BLANK)).sum()):
        raise InputError(
            f"A key or “{source.name}” is empty in {counted(incomplete, 'row')}, which would be "
            "lost. Filter them out first, or recode the empty cells."
        )
    if len(values) > MOST_SPREAD_VALUES:
        raise InputError(
            f"“{source.name}” has {len(values):,} values, and the limit is {MOST_SPREAD_VALUES}."
        )
    tally.duplicate_keys = count_duplicates(number_keys([*key_columns, source]))
    if tally.duplicate_keys:
        raise InputError(
            f"Some keys ({tally.duplicate_keys:,}) have two or more rows with the same "
            f"“{source.name}”. Add a key such as the year, or first filter or drop duplicates."
        )

    people = int(keys.max()) + 1
    check_shape(people, len(values))
    rows = np.full((len(values), people), -1)
    rows[places, keys] = np.arange(table.rows)
    tally.unmatched = int((rows < 0).any(axis=0).sum())
    if tally.unmatched:
        lacking = counted(tally.unmatched, "key")
        tally.notes.append(f"{lacking} without a row for every value: those cells are empty.")
    chosen = {column.name for column in columns_of(table, step.columns)}
    suffixes = [_suffix(source.value_labels.get(value, value)) for value in values]
    wide, spread, disputes, completed = Table([]), [], [], []
    for column in table:
        if column.name == source.name:
            continue
        once, disputed = _one_value(column, keys, people)
        varies = disputed > VARYING * ((rows >= 0).sum(axis=0) > 1).sum()
        if column not in key_columns and (column.name in chosen or (varies and not chosen)):
            spread.append(column.name)
            check_shape(people, len(wide.names) + len(values))
            for suffix, own in zip(suffixes, rows, strict=True):
                label = column.label and f"{column.label}: {suffix}"
                copy = replace(pick(column, own), name=f"{column.name}_{suffix}", label=label)
                wide = with_new_column(wide, copy)
            continue
        wide = with_new_column(wide, once)
        if (column.blank & ~once.blank[keys]).any():
            completed.append(column.name)
        if disputed:
            disputes.append(f"“{column.name}” ({counted(disputed, 'key')})")
    if disputes:
        tally.warnings.append(
            f"Where a key's rows disagree, the first row's value is kept: {', '.join(disputes)}."
        )
    if completed:
        tally.warnings.append(
            f"Empty in some of a key's rows, and taken from the others: {listed(completed)}. "
            f"If one belongs to a single “{source.name}”, choose it as a column to spread."
        )
    if not spread:
        raise InputError("No column differs between a key's rows. Choose the columns to spread.")
    tally.notes.append(f"Spread into {counted(len(values), 'column')} each: {listed(spread)}.")
    return wide


def _one_value(column: Column, keys: np.ndarray, people: int) -> tuple[Column, int]:
    """Each key's first value that is not empty, and how many keys have another one too."""
    codes = column.encode()[0]
    first = first_rows(np.where(codes == BLANK, NO_KEY, keys), people)
    disputed = (codes != BLANK) & (codes != codes[first[keys]])
    return pick(column, first), len(np.unique(keys[disputed]))


def _key_columns(table: Table, names: tuple[str, ...]) -> list[Column]:
    columns = columns_of(table, names)
    if shared := missing_district(table, columns):
        raise InputError(
            f"Some codes in “{shared[1]}” are used in more than one district. "
            f"Add “{shared[0]}” to the keys, to keep those schools apart."
        )
    return columns


def _suffix(value: str) -> str:
    return re.sub(r"\s+", "_", value)
