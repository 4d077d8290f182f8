"""Real ids and names that turn up in the files."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table import Column, NumberColumn, Table
from ..checks import Check, counted, nothing_to_attack

MOST_ROWS = 200_000  # of each file


def check_identifiers(real: Iterable[Column], files: Iterable[Table]) -> Check:
    """`real` holds the identifying columns. A mere row number is no identifier."""
    known = {column.name: column for column in real if not _counts_rows(column)}
    found: dict[str, list[pa.Array]] = {}
    for file in files if known else ():
        rows = np.arange(0, file.rows, file.rows // MOST_ROWS + 1)
        for name in (name for name in known if name in file):
            column = file[name] if len(rows) == file.rows else file[name].take(rows)
            found.setdefault(name, []).append(_spellings(column))
    shares = []
    for name, arrays in found.items():
        hits = pc.is_in(pa.chunked_array(arrays), _spellings(known[name])).to_numpy()
        by_file = np.split(hits, np.cumsum([len(array) for array in arrays])[:-1])
        shares += [(part.mean(), name) for part in by_file if len(part)]
    if not shares:
        return nothing_to_attack("identifiers", "The files hold no column of real identifiers.")
    share, name = max(shares)
    finding = f"{share:.1%} of the values of “{name}” are real."
    return counted("identifiers", share, finding, (name,))


def _spellings(column: Column) -> pa.Array:
    """Without leading zeros, which a spreadsheet on the way may have dropped."""
    return pc.utf8_ltrim(column.spell().drop_null(), "0")


def _counts_rows(column: Column) -> bool:
    if not isinstance(column, NumberColumn) or np.isnan(column.values).any():
        return False
    return bool(0 <= column.values.min() <= 1 and column.values.max() <= 1.1 * len(column))
