"""The real data's combinations of some columns, and the one that each row of a file falls in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table.table import renumber
from .crossing import Coded, combined
from .sample import Sample

LARGEST_LOOKUP = 8_000_000


@dataclass(frozen=True)
class _Split:
    """`open_cells` are divided by a column's bins. `known` lists the real rows' results."""

    name: str
    bins: np.ndarray
    open_cells: np.ndarray
    known: np.ndarray

    def apply(self, cells: np.ndarray, sample: Sample) -> np.ndarray:
        keys = pa.array(_keys(cells, sample.atoms(self.name), self.bins, self.open_cells))
        return pc.index_in(keys, pa.array(self.known)).fill_null(len(self.known)).to_numpy()

    @property
    def size(self) -> int:
        return len(self.open_cells) * len(self.bins)

    def tabulate(self) -> np.ndarray:
        """The result for every cell and atom."""
        shape, count = (len(self.open_cells), int(self.bins.max()) + 1), len(self.known)
        places = np.full(shape, count, np.min_scalar_type(count))
        places.put(self.known, np.arange(count))
        places[~self.open_cells] = places[~self.open_cells, :1]
        return places.take(self.bins, axis=1)


@dataclass(frozen=True)
class _Lookup:
    """The result of some splits in a row, by the cell before them and the atom of each name."""

    names: tuple[str, ...]
    table: np.ndarray

    def apply(self, cells: np.ndarray, sample: Sample) -> np.ndarray:
        columns = map(Coded, (cells, *map(sample.atoms, self.names)), self.table.shape)
        return self.table.take(combined(list(columns), self.table.size))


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
        """Divide the cells of more than `larger_than` real rows by the bin of each atom.

        All splitting comes before any other use.
        """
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
        return self.coded(sample).codes.astype(np.intp)

    def coded(self, sample: Sample) -> Coded:
        """As `of`, in as few bytes as will do."""
        cells = np.zeros(sample.rows, np.uint8)
        for stage in self._stages:
            cells = stage.apply(cells, sample)
        return Coded(cells, self.count + 1)

    @cached_property
    def _stages(self) -> list[_Split | _Lookup]:
        """The splits as tables, joined for as long as they stay about as small as a column."""
        stages: list[_Split | _Lookup] = []
        for split in self._splits:
            last = stages[-1] if stages else None
            if split.size > LARGEST_LOOKUP:
                stages.append(split)
            elif isinstance(last, _Lookup) and last.table.size * len(split.bins) < 4 * len(
                self.real
            ):
                table = split.tabulate().take(last.table, axis=0)
                stages[-1] = _Lookup((*last.names, split.name), table)
            else:
                stages.append(_Lookup((split.name,), split.tabulate()))
        return stages

    @cached_property
    def people(self) -> np.ndarray:
        """As `sizes`, but counting each person once."""
        return self.people_among(np.ones(len(self.real), bool))

    def people_among(self, rows: np.ndarray) -> np.ndarray:
        persons = self._real.persons
        return count_people(self.real[rows], None if persons is None else persons[rows], self.count)

    def spell(self, cell: int) -> tuple[str, ...]:
        row = self.examples[cell]
        return tuple(labels[atoms[row]] for labels, atoms in self._columns)

    @cached_property
    def _columns(self) -> list[tuple[tuple[str, ...], np.ndarray]]:
        real = self._real
        return [(real.variables[s.name].atoms, real.atoms(s.name)) for s in self._splits]

    @cached_property
    def examples(self) -> np.ndarray:
        """A real row of each cell."""
        rows = np.empty(self.count, np.intp)
        rows[self.real] = np.arange(len(self.real))
        return rows


class SharedCells(Cells):
    """Cells that several measures use. Each file's are kept for as long as the file is."""

    def __init__(self, real: Sample, names: Iterable[str]) -> None:
        super().__init__(real, names)
        self._found: WeakKeyDictionary[Sample, Coded] = WeakKeyDictionary()

    def coded(self, sample: Sample) -> Coded:
        if sample not in self._found:
            self._found[sample] = super().coded(sample)
        return self._found[sample]


def count_people(cells: np.ndarray, persons: np.ndarray | None, count: int) -> np.ndarray:
    if persons is not None:
        # Sorting is ten times quicker than the hashing that `np.unique` does.
        pairs = np.sort(persons * np.int64(count) + cells)
        cells = pairs[np.diff(pairs, prepend=-1) != 0] % count
    return np.bincount(cells, minlength=count)


def _keys(
    cells: np.ndarray, atoms: np.ndarray, bins: np.ndarray, open_cells: np.ndarray
) -> np.ndarray:
    return cells * (bins.max() + np.int64(1)) + bins.take(atoms) * open_cells.take(cells)
