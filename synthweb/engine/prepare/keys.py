"""Keys: numbering them, matching them between tables, and checking that they are whole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..profile.facts import Facts
from ..profile.units import find_groups
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table

NO_KEY = -1


def column_of(table: Table, name: str) -> Column:
    """Letter case and spacing often change from one year's file to the next, and do not count."""
    if name in table:
        return table[name]
    alike = [column for column in table if plain_name(column.name) == plain_name(name)]
    if len(alike) != 1:
        raise InputError(f"The table has no column “{name}”.")
    return alike[0]


def columns_of(table: Table, names: Sequence[str]) -> list[Column]:
    return [column_of(table, name) for name in names]


def plain_name(name: str) -> str:
    return "".join(letter for letter in name.casefold() if letter not in " _-.")


def number_keys(columns: Sequence[Column]) -> np.ndarray:
    """A number from 0 for each key, in order of first appearance. NO_KEY if any part is empty."""
    return _combine([column.encode()[0] for column in columns])


def known_keys(columns: Sequence[Column]) -> np.ndarray:
    """As `number_keys`, with NO_KEY also where a part is a code for no answer."""
    return _combine([np.where(_absent(column), BLANK, column.encode()[0]) for column in columns])


def match_keys(
    ours: Sequence[Column], theirs: Sequence[Column], notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Number the keys of two tables alike."""
    if len(ours) != len(theirs):
        raise InputError("Choose the same number of key columns in each table.")
    keys = _combine([_shared_codes(*pair, notes) for pair in zip(ours, theirs, strict=True)])
    return keys[: len(ours[0])], keys[len(ours[0]) :]


def count_duplicates(keys: np.ndarray) -> int:
    """How many keys have more than one row."""
    return int((np.bincount(keys[keys != NO_KEY]) > 1).sum())


def first_rows(keys: np.ndarray, size: int | None = None) -> np.ndarray:
    """The first row that has each key, or -1."""
    first = np.full(keys.max(initial=NO_KEY) + 1 if size is None else size, -1)
    rows = np.flatnonzero(keys != NO_KEY)[::-1]
    first[keys[rows]] = rows
    return first


def missing_district(table: Table, keys: Sequence[Column]) -> tuple[str, str] | None:
    """The district and school columns, if the keys hold a school code that districts share."""
    names = {column.name for column in keys}
    if not find_groups([Facts(column) for column in keys]):
        return None
    groups = find_groups([Facts(column) for column in table])
    if len(groups) < 2 or groups[1] not in names or groups[0] in names:
        return None
    keyed, with_district = number_keys(keys), number_keys([*keys, table[groups[0]]])
    shared = with_district.max() - keyed.max()
    return (groups[0], groups[1]) if shared > 0 else None


def _shared_codes(ours: Column, theirs: Column, notes: list[str]) -> np.ndarray:
    (our_codes, our_spellings), (their_codes, their_spellings) = ours.encode(), theirs.encode()
    date_format = getattr(ours, "date_format", None)
    if date_format and isinstance(theirs, NumberColumn) and theirs.date_format:
        their_codes, their_spellings = replace(theirs, date_format=date_format).encode()
    exact = pa.concat_arrays([our_spellings, their_spellings]).dictionary_encode()
    sides = [loosely(our_spellings), loosely(their_spellings)]
    loose = pa.concat_arrays(sides).dictionary_encode()
    chosen = exact
    # A spreadsheet drops leading zeros. Ignore them, unless they tell two keys of a table apart.
    if len(loose.dictionary) < len(exact.dictionary) and all(
        len(side.unique()) == len(side) for side in sides
    ):
        chosen = loose
        notes.append(f"“{ours.name}” is matched without regard to leading zeros or letter case.")
    shared = np.append(chosen.indices.to_numpy(), BLANK)
    their_codes = np.where(their_codes == BLANK, BLANK, their_codes + len(our_spellings))
    codes = shared[np.concatenate([our_codes, their_codes])]
    return np.where(np.concatenate([_absent(ours), _absent(theirs)]), BLANK, codes)


def _absent(column: Column) -> np.ndarray:
    """A code such as -9 for "unknown" is no key, and must not match another one."""
    if isinstance(column, NumberColumn):
        return np.isnan(column.values)
    if isinstance(column, CategoryColumn):
        return np.isin(column.codes, [column.levels.index(code) for code in column.missing_codes])
    return column.blank


def loosely(spellings: pa.Array) -> pa.Array:
    """Without letter case, or the leading and trailing zeros that do not change a number."""
    bare = pc.replace_substring_regex(pc.utf8_lower(spellings), r"^0+(\d)", r"\1")
    return pc.replace_substring_regex(bare, r"^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$", r"\1\2")


def _combine(parts: Sequence[np.ndarray]) -> np.ndarray:
    keys = np.zeros(len(parts[0]), np.int64)
    for codes in parts:
        absent = (keys == NO_KEY) | (codes == BLANK)
        pairs = pa.array(keys * (int(codes.max(initial=0)) + 1) + codes, mask=absent)
        keys = pairs.dictionary_encode().indices.fill_null(NO_KEY).to_numpy().astype(np.int64)
    return keys
