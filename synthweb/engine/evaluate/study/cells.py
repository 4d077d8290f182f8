"""The real data's combinations of some columns, and the one that each row of a file falls in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table.table import renumber
from .sample import Sample

LARGEST_LOOKUP = 1_000_000


@dataclass(frozen=True)
class _Split:
    """`open_cells` are divided by a column's bins. `known` lists the real rows' results."""

    name: str
    bins: np.ndarray
    open_cells: np.ndarray
    known: np.ndarray

    def apply(self, cells: np.ndarray, sample: Sample) -> np.ndarray:
        atoms = sample.atoms(self.name)
        if len(self.open_cells) * len(self.bins) > LARGEST_LOOKUP:
            return self._search(cells, atoms)
        keys = cells * len(self.bins)
        keys += atoms
        return self._lookup.take(keys)

    @cached_property
    def _lookup(self) -> np.ndarray:
        """The result for every cell and atom."""
        size = len(self.open_cells) * (int(self.bins.max()) + 1)
        places = np.full(size, len(self.known))
        places[self.known] = np.arange(len(self.known))
        cells, atoms = np.arange(len(self.open_cells))[:, None], np.arange(len(self.bins))
        return places.take(_keys(cells, atoms, self.bins, self.open_cells)).ravel()

    def _search(self, cells: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        keys = pa.array(_keys(cells, atoms, self.bins, self.open_cells))
        places = pc.index_in(keys, pa.array(self.known)).fill_null(len(self.known))
        return places.to_numpy().astype(np.intp)


class Cells:
    """Cells are numbered from 0. A row in no real cell gets `count`, one past the last."""

    def __init__(self, real: Sample, names: Iterable[str] = ()) -> None:
        self._real = real
        self._splits: list[_Split] = []
        self.real = np.zeros(real.rows, np.intp)
        self.count = 1
        self.sizes = np.array([real.rows])
        for name in names:
            self.split(name, np.arange(len(real.variables[name].atoms)))

    def split(self, name: str, bins: np.ndarray, larger_than: int = 0) -> None:
        """Divide the cells of more than `larger_than` real rows by the bin of each atom."""
        open_cells = np.append(self.sizes > larger_than, False)
        if not open_cells.any():
            return
        keys = _keys(self.real, self._real.atoms(name), bins, open_cells)
        self.real = renumber(keys)
        known = np.empty(self.real.max() + 1, keys.dtype)
        known[self.real] = keys
        self._splits.append(_Split(name, bins, open_cells, known))
        self.count, self.sizes = len(known), np.bincount(self.real)

    def of(self, sample: Sample) -> np.ndarray:
        cells = np.zeros(sample.rows, np.intp)
        for split in self._splits:
            cells = split.apply(cells, sample)
        return cells

    @cached_property
    def people(self) -> np.ndarray:
        """As `sizes`, but counting each person once."""
        return self.people_among(np.ones(len(self.real), bool))

    def people_among(self, rows: np.ndarray) -> np.ndarray:
        persons = self._real.persons
        return count_people(self.real[rows], None if persons is None else persons[rows], self.count)

    def spell(self, cell: int) -> tuple[str, ...]:
        row = self._example[cell]
        return tuple(labels[atoms[row]] for labels, atoms in self._columns)

    @cached_property
    def _columns(self) -> list[tuple[tuple[str, ...], np.ndarray]]:
        real = self._real
        return [(real.variables[s.name].atoms, real.atoms(s.name)) for s in self._splits]

    @cached_property
    def _example(self) -> np.ndarray:
        rows = np.empty(self.count, np.intp)
        rows[self.real] = np.arange(len(self.real))
        return rows


def count_people(cells: np.ndarray, persons: np.ndarray | None, count: int) -> np.ndarray:
    if persons is not None:
        # Sorting is ten times quicker than the hashing that `np.unique` does.
        pairs = np.sort(persons * np.int64(count) + cells)
        cells = pairs[np.diff(pairs, prepend=-1) != 0] % count
    return np.bincount(cells, minlength=count)


def _keys(
    cells: np.ndarray, atoms: np.ndarray, bins: np.ndarray, open_cells: np.ndarray
) -> np.ndarray:
    return cells * (int(bins.max()) + 1) + bins.take(atoms) * open_cells.take(cells)
