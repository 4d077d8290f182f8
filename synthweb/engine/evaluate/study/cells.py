"""The real data's combinations of some columns, and the one that each row of a file falls in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .sample import Sample

LARGEST_LOOKUP = 4_000_000


@dataclass(frozen=True)
class _Split:
    """`open_cells` are divided by a column's bins. `known` lists the real rows' results."""

    name: str
    bins: np.ndarray
    open_cells: np.ndarray
    known: np.ndarray
    lookup: np.ndarray | None

    def apply(self, cells: np.ndarray, sample: Sample) -> np.ndarray:
        keys = _keys(cells, sample.atoms(self.name), self.bins, self.open_cells)
        if self.lookup is not None:
            return self.lookup.take(keys)
        places = np.minimum(np.searchsorted(self.known, keys), len(self.known) - 1)
        return np.where(self.known[places] == keys, places, len(self.known))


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
        possible = len(open_cells) * (int(bins.max()) + 1)
        lookup = None
        if possible <= LARGEST_LOOKUP:
            known = np.flatnonzero(np.bincount(keys))
            lookup = np.full(possible, len(known))
            lookup[known] = np.arange(len(known))
            self.real = lookup.take(keys)
        else:
            known, self.real = np.unique(keys, return_inverse=True)
        self._splits.append(_Split(name, bins, open_cells, known, lookup))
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
        row, real = self._example[cell], self._real
        names = (split.name for split in self._splits)
        return tuple(real.variables[name].atoms[real.atoms(name)[row]] for name in names)

    @cached_property
    def _example(self) -> np.ndarray:
        rows = np.empty(self.count, np.intp)
        rows[self.real] = np.arange(len(self.real))
        return rows


def count_people(cells: np.ndarray, persons: np.ndarray | None, count: int) -> np.ndarray:
    if persons is not None:
        cells = np.unique(persons * np.int64(count) + cells) % count
    return np.bincount(cells, minlength=count)


def _keys(
    cells: np.ndarray, atoms: np.ndarray, bins: np.ndarray, open_cells: np.ndarray
) -> np.ndarray:
    codes = bins.take(atoms)
    if not open_cells[:-1].all():
        codes *= open_cells.take(cells)
    return cells * (int(bins.max()) + 1) + codes
