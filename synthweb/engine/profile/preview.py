"""A table's first rows, to show the steward how a file was read. Confidential."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from ..record import Record

if TYPE_CHECKING:
    from ..table import Table

ROWS = 8
LONGEST_CELL = 40


class Preview(Record):
    """An empty cell is ""."""

    version: Literal[1] = 1
    columns: dict[str, tuple[str, ...]]


def preview_table(table: "Table") -> Preview:
    head = table.take(np.arange(min(ROWS, table.rows)))
    return Preview(columns={c.name: tuple(map(_shortened, c.spell().to_pylist())) for c in head})


def _shortened(cell: str | None) -> str:
    return f"{cell[: LONGEST_CELL - 1]}…" if cell and len(cell) > LONGEST_CELL else cell or ""
