"""A sample in a third of the memory: each column as its distinct cells and an index into them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...table import BLANK, CategoryColumn, Column, NumberColumn, Table, TextColumn
from .sample import Sample

ROWS_PER_VALUE = 4  # with fewer, packing gains little


@dataclass(frozen=True)
class _Packed:
    distinct: Column
    index: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Column:
        return self.distinct.take(self.index[rows].astype(np.intp))


class _PackedTable(Table):
    def __init__(self, table: Table, packed: dict[str, _Packed]) -> None:
        super().__init__(packed[c.name].distinct if c.name in packed else c for c in table)
        self._packed, self._rows = packed, table.rows

    def __getitem__(self, name: str) -> Column:
        return self._packed[name].take(slice(None)) if name in self._packed else self._columns[name]

    def __iter__(self) -> Iterator[Column]:
        return map(self.__getitem__, self.names)

    @property
    def rows(self) -> int:
        return self._rows

    def take(self, rows: np.ndarray) -> Table:
        return Table(self._packed.get(name, c).take(rows) for name, c in self._columns.items())


class PackedSample(Sample):
    """`size` is about the bytes that it takes, with its atoms, slots and cells."""

    def __init__(self, sample: Sample) -> None:
        self._packed = {c.name: packed for c in sample.table if (packed := _pack(sample, c))}
        table = _PackedTable(sample.table, self._packed)
        slots = None if sample.slots is None else sample.slots.astype(np.int32)
        super().__init__(table, sample.variables, sample.weight, sample.nest, slots, sample.persons)
        self._atoms = sample._atoms
        self.size = self.rows * (12 + sum(map(self._width, sample.table)))

    def _width(self, column: Column) -> int:
        if column.name in self._packed:
            return self._packed[column.name].index.itemsize + isinstance(column, NumberColumn)
        return 20 if isinstance(column, TextColumn) else 9

    def each(
        self, name: str, function: Callable[[Column], np.ndarray], rows: np.ndarray | None = None
    ) -> np.ndarray:
        if (packed := self._packed.get(name)) is None:
            return super().each(name, function, rows)
        return function(packed.distinct).take(packed.index if rows is None else packed.index[rows])


def _pack(sample: Sample, column: Column) -> _Packed | None:
    if isinstance(column, NumberColumn):
        return _pack_numbers(column)
    if not isinstance(column, CategoryColumn) or column.name not in sample.variables:
        return None
    # A category's atoms are its codes, unless it has levels that the real data lacks.
    known = len(sample.variables[column.name].atoms) - 2
    if len(column.levels) > known:
        return None
    codes = np.append(np.arange(known), [BLANK, BLANK]).astype(column.codes.dtype)
    return _Packed(replace(column, codes=codes), sample.atoms(column.name))


def _pack_numbers(column: NumberColumn) -> _Packed | None:
    """Rounded numbers are indexed by their steps from the lowest. Blanks and codes come next."""
    values = column.values
    places = values - np.fmin.reduce(values)
    places *= 10.0 ** (column.decimals or 0)
    blank = np.fmax.reduce(places) + 2
    if not blank < len(values) // ROWS_PER_VALUE:
        return None
    missing = np.isnan(values)
    places[missing] = int(blank) + (0 if column.codes is None else 1 + column.codes[missing])
    index = np.rint(places, out=places).astype(np.intp)
    examples = np.zeros(int(blank) + 1 + len(column.levels), np.intp)
    examples[index] = np.arange(len(index))
    distinct = column.take(examples)
    if not ((distinct.values.take(index) == values) | missing).all():
        return None
    return _Packed(distinct, index.astype(np.min_scalar_type(len(examples))))
