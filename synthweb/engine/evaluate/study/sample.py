"""One table, real or synthetic, seen through the real data's variables."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from ...inference.survey import weights_of
from ...table import BLANK, Column, NumberColumn, Table
from .crossing import Coded
from .variables import Binning, Variable


class Sample:
    """`table` is aligned with the real one. `slots` are the real rows that its rows stand for.

    `persons` numbers each row's person, in real data where a person may have several rows.
    """

    def __init__(
        self,
        table: Table,
        variables: Mapping[str, Variable],
        weight: str | None = None,
        nest: int = 0,
        slots: np.ndarray | None = None,
        persons: np.ndarray | None = None,
    ) -> None:
        self.table = table
        self.variables = variables
        self.weight = weight
        self.nest = nest
        self.slots = slots
        self.persons = persons
        self.rows = table.rows
        self._atoms: dict[str, np.ndarray] = {}

    @cached_property
    def weights(self) -> np.ndarray | None:
        return weights_of(self.table, self.weight)

    def each(
        self, name: str, function: Callable[[Column], np.ndarray], rows: np.ndarray | None = None
    ) -> np.ndarray:
        """A function of each cell alone, which a packed sample works out once for each value."""
        column = self.table[name]
        return function(column if rows is None else column.take(rows))

    def values(self, name: str) -> np.ndarray:
        return self.each(name, numbers_in)

    def standardised(self, name: str) -> np.ndarray:
        variable = self.variables[name]
        return self.each(name, lambda c: (numbers_in(c) - variable.mean) * (1 / (variable.sd or 1)))

    def atoms(self, name: str) -> np.ndarray:
        if name not in self._atoms:
            self._atoms[name] = self.each(name, self.variables[name].atoms_of)
        return self._atoms[name]

    def binned(self, name: str, binning: Binning | None = None) -> Coded:
        """In the coarse bins, unless others are given."""
        binning = binning or self.variables[name].coarse
        of_atom = binning.of_atom.astype(np.min_scalar_type(len(binning)))
        return Coded(of_atom.take(self.atoms(name)), len(binning))

    def coarse(self, name: str) -> np.ndarray:
        return self.variables[name].coarse.of_atom.take(self.atoms(name))

    def take(self, rows: np.ndarray) -> "Sample":
        slots, persons = (None if a is None else a[rows] for a in (self.slots, self.persons))
        return Sample(self.table.take(rows), self.variables, self.weight, self.nest, slots, persons)

    def by_person(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each person's mean over these rows, since one person's rows are not separate trials."""
        if self.persons is None:
            return values[rows]
        counts, totals = (np.bincount(self.persons[rows], w) for w in (None, values[rows]))
        return totals[counts > 0] / counts[counts > 0]

    def one_row_each(self, rows: np.ndarray) -> np.ndarray:
        """The first of `rows` for each person, in the same order."""
        if self.persons is None:
            return rows
        return rows[np.sort(np.unique(self.persons[rows], return_index=True)[1])]


def numbers_in(column: Column) -> np.ndarray:
    assert isinstance(column, NumberColumn)
    return column.values


def persons_in(table: Table, name: str | None) -> np.ndarray | None:
    """None unless the id repeats. A row with no id is a person of its own."""
    if name is None or name not in table:
        return None
    codes, ids = table[name].encode()
    blank = codes == BLANK
    if np.bincount(codes[~blank], minlength=1).max() < 2:
        return None
    return np.where(blank, len(ids) + np.cumsum(blank) - 1, codes)
