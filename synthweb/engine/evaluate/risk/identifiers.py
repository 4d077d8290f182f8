"""Real ids and names that turn up in the files."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table import Column, NumberColumn, Table
from ..checks import Check, counted, nothing_to_attack


def check_identifiers(real: Iterable[Column], files: Iterable[Table]) -> Check:
    """`real` holds the identifying columns. A mere row number is no identifier."""
    known = {column.name: _spellings(column) for column in real if not _counts_rows(column)}
    shares = [
        (pc.mean(pc.is_in(_spellings(file[name]), values)).as_py() or 0, name)
        for file in (files if known else ())
        for name, values in known.items()
        if name in file
    ]
    if not shares:
        return nothing_to_attack("identifiers", "The files hold no column of real identifiers.")
    share, name = max(shares)
    return counted(
        "identifiers", share, f"{share:.1%} of the values of “{name}” are real.", (name,)
    )


def _spellings(column: Column) -> pa.Array:
    """Without leading zeros, which a spreadsheet on the way may have dropped."""
    return pc.utf8_ltrim(column.spell().drop_null(), "0")


def _counts_rows(column: Column) -> bool:
    if not isinstance(column, NumberColumn) or np.isnan(column.values).any():
        return False
    return bool(0 <= column.values.min() <= 1 and column.values.max() <= 1.1 * len(column))
