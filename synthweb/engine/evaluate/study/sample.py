"""One table, real or synthetic, seen through the real data's variables."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ...inference.survey import weights_of
from ...table import BLANK, NumberColumn, Table
from .variables import Variable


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

    def values(self, name: str) -> np.ndarray:
        column = self.table[name]
        assert isinstance(column, NumberColumn)
        return column.values

    def standardised(self, name: str) -> np.ndarray:
        variable = self.variables[name]
        centred = self.values(name) - variable.mean
        centred *= 1 / (variable.sd or 1)
        return centred

    def atoms(self, name: str) -> np.ndarray:
        if name not in self._atoms:
            self._atoms[name] = self.variables[name].atoms_of(self.table[name])
        return self._atoms[name]

    def coarse(self, name: str) -> np.ndarray:
        return self.variables[name].coarse.of_atom.take(self.atoms(name))

    def take(self, rows: np.ndarray) -> "Sample":
        slots, persons = (None if a is None else a[rows] for a in (self.slots, self.persons))
        return Sample(self.table.take(rows), self.variables, self.weight, self.nest, slots, persons)

    def stored_as(self, table: Table, slots: np.ndarray | None) -> "Sample":
        """The same rows and values, held in another form."""
        sample = Sample(table, self.variables, self.weight, self.nest, slots, self.persons)
        sample._atoms = self._atoms
        return sample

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


def persons_in(table: Table, name: str | None) -> np.ndarray | None:
    """None unless the id repeats. A row with no id is a person of its own."""
    if name is None or name not in table:
        return None
    codes, ids = table[name].encode()
    blank = codes == BLANK
    if np.bincount(codes[~blank], minlength=1).max() < 2:
        return None
    return np.where(blank, len(ids) + np.cumsum(blank) - 1, codes)
