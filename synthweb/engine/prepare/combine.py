"""Stack tables, and join them without ever multiplying rows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..read.limits import check_shape
from ..table import CategoryColumn, Column, Table
from ..wording import counted, listed
from .columns import concatenate, differing, pick, with_new_column
from .keys import (
    NO_KEY,
    columns_of,
    count_duplicates,
    first_rows,
    match_keys,
    missing_district,
    number_keys,
    plain_name,
)
from .recipe import Join, Stack
from .tally import Tally


def stack(step: Stack, tables: Mapping[str, Table], tally: Tally) -> Table:
    names = (step.table, *step.others)
    if len(set(names)) < len(names):
        raise InputError("A table cannot be stacked on itself.")
    parts = [tables[name] for name in names]
    sizes = [part.rows for part in parts]
    tally.rows_in = sum(sizes)
    tally.notes.append(", ".join(f"{tables[name].rows:,} from “{name}”" for name in names) + ".")
    by_name = [_by_plain_name(part) for part in parts]
    every = dict.fromkeys(name for columns in by_name for name in columns)
    check_shape(sum(sizes), len(every))
    if not set.intersection(*map(set, by_name)):
        raise InputError("The tables have no column name in common. Rename columns to match.")

    stacked, partial = [], []
    for name in every:
        first = next(columns[name] for columns in by_name if name in columns)
        pieces = [
            columns[name] if name in columns else pick(first, np.full(size, -1))
            for columns, size in zip(by_name, sizes, strict=True)
        ]
        stacked.append(concatenate(pieces, tally.warnings))
        if not all(name in columns for columns in by_name):
            partial.append(first.name)
    if partial:
        tally.warnings.append(f"Not in every table, and so empty in some rows: {listed(partial)}.")
    if not step.column:
        return Table(stacked)
    if len(set(step.labels)) != len(names) or len(step.labels) != len(names):
        raise InputError(f"Give {len(names)} different labels, one for each table.")
    codes = np.repeat(np.arange(len(names), dtype=np.int32), sizes)
    labels = CategoryColumn(name=step.column, codes=codes, levels=step.labels)
    return with_new_column(Table(stacked), labels)


def join(step: Join, tables: Mapping[str, Table], tally: Tally) -> Table:
    table, other = tables[step.table], tables[step.other]
    ours, theirs = columns_of(table, step.keys), columns_of(other, step.other_keys)
    _check_schools(table, ours, other, tally)
    bridge = ours
    if step.crosswalk:
        crosswalk = tables[step.crosswalk.table]
        bridge = _cross(ours, step, crosswalk, tally)
    rows = _look_up(bridge, theirs, step.other, tally)

    matched = rows >= 0
    tally.unmatched = int((~matched).sum())
    if not matched.any():
        raise InputError("No row matches. Check that the keys hold the same kind of id.")
    if unused := other.rows - len(np.unique(rows[matched])):
        tally.notes.append(f"{counted(unused, 'row')} of “{step.other}” matched nothing.")
    if tally.unmatched:
        fate = "kept, with the new columns empty" if step.unmatched == "keep" else "dropped"
        remarks = tally.warnings if tally.unmatched > 0.1 * table.rows else tally.notes
        remarks.append(f"{counted(tally.unmatched, 'row')} without a match: {fate}.")
    if step.unmatched == "drop":
        table, rows = table.take(matched), rows[matched]
    check_shape(table.rows, len(table.names) + len(other.names))
    added = (pick(column, rows) for column in other if column not in theirs)
    return _add_columns(table, added, step.other, tally)


def _cross(ours: list[Column], step: Join, crosswalk: Table, tally: Tally) -> list[Column]:
    """Each row's keys as the other table writes them."""
    assert step.crosswalk
    near, far = (columns_of(crosswalk, n) for n in (step.crosswalk.ours, step.crosswalk.theirs))
    pairs = first_rows(number_keys([*near, *far]))  # a pair that is listed twice does no harm
    near, far = ([column.take(pairs) for column in side] for side in (near, far))
    rows = _look_up(ours, near, step.crosswalk.table, tally)
    if absent := int((rows < 0).sum()):
        tally.notes.append(f"{counted(absent, 'row')} not in the crosswalk.")
    if shared := count_duplicates(number_keys(far)):
        tally.warnings.append(
            f"The crosswalk leads several keys to each of {counted(shared, 'id')}."
        )
    return [pick(column, rows) for column in far]


def _look_up(
    ours: Sequence[Column], theirs: Sequence[Column], name: str, tally: Tally
) -> np.ndarray:
    """The one row of the other table that each of our rows matches, or -1."""
    our_keys, their_keys = match_keys(ours, theirs, tally.notes)
    size = max(our_keys.max(initial=NO_KEY), their_keys.max(initial=NO_KEY)) + 1
    wanted = np.isin(their_keys, our_keys)
    tally.duplicate_keys = count_duplicates(their_keys[wanted])
    if tally.duplicate_keys:
        raise InputError(
            f"Some keys ({tally.duplicate_keys:,}) have more than one row in “{name}”, so joining "
            "would multiply rows. Add a key such as the year or the district, or first filter, "
            f"reshape or drop duplicates in “{name}”."
        )
    return np.append(first_rows(their_keys, size), -1)[our_keys]


def _check_schools(table: Table, keys: list[Column], other: Table, tally: Tally) -> None:
    if shared := missing_district(table, keys):
        district, school = shared
        text = f"Some codes in “{school}” are used in more than one district."
        if plain_name(district) in _by_plain_name(other):
            raise InputError(f"{text} Add “{district}” to the keys, to keep those schools apart.")
        tally.warnings.append(f"{text} Their schools get the same values.")


def _add_columns(table: Table, columns: Iterable[Column], source: str, tally: Tally) -> Table:
    existing = _by_plain_name(table)
    for column in columns:
        twin = existing.get(plain_name(column.name))
        if twin is None:
            table = with_new_column(table, column)
            continue
        differences = int((differing(twin, column) | (twin.blank & ~column.blank)).sum())
        if not differences:
            tally.notes.append(f"“{twin.name}” is the same in both tables, and is kept once.")
            continue
        name = f"{column.name}_{'_'.join(source.split())}"
        table = with_new_column(table, replace(column, name=name))
        tally.warnings.append(
            f"“{twin.name}” differs between the tables in {counted(differences, 'row')}. "
            f"The other table's is added as “{name}”."
        )
    return table


def _by_plain_name(table: Table) -> dict[str, Column]:
    """Columns whose names differ only in case or spacing within one table go by their own."""
    plain = Counter(plain_name(name) for name in table.names)
    return {plain_name(c.name) if plain[plain_name(c.name)] == 1 else c.name: c for c in table}
