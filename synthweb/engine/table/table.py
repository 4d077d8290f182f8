"""An ordered set of equally long columns."""

from collections.abc import Iterable, Iterator

import numpy as np

from .columns import Column


class Table:
    def __init__(self, columns: Iterable[Column]) -> None:
        self._columns = {column.name: column for column in columns}

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[Column]:
        return iter(self._columns.values())

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._columns)

    @property
    def rows(self) -> int:
        return next((len(column) for column in self), 0)

    def select(self, names: Iterable[str]) -> "Table":
        return Table(self[name] for name in names)

    def take(self, rows: np.ndarray) -> "Table":
        return Table(column.take(rows) for column in self)

    def with_columns(self, columns: Iterable[Column]) -> "Table":
        """Columns replace those of the same name in place; new ones go last."""
        return Table([*self, *columns])

    def cells(self, names: Iterable[str]) -> np.ndarray:
        """Number the distinct combinations of these columns from 0. Blank counts as a value.

        With the group columns outermost first this gives the schools, even where their codes
        are unique only within a district.
        """
        cells = np.zeros(self.rows, np.int64)
        for name in names:
            codes, levels = self[name].factorize()
            cells = renumber(cells * (len(levels) + 1) + codes + 1)
        return cells


def renumber(codes: np.ndarray) -> np.ndarray:
    """The same order from 0, with no gaps. Counting is quicker than sorting, if they are dense."""
    if len(codes) and codes.max() < 8 * len(codes):
        return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return np.unique(codes, return_inverse=True)[1]
