"""Keeps a run's files in memory, packed, since every measure passes over all of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...table import BLANK, CategoryColumn, Column, NumberColumn, Table
from .sample import Sample

BYTES_KEPT = 3_500_000_000
PACKED_FROM = 10_000  # rows: with fewer, unpacking a column costs more than its memory does
MOST_VALUES = 2**16

Loaders = Sequence[Callable[[], Sample]]


class Shelf:
    """What does not fit in its `room` is read again on each pass."""

    def __init__(self, room: int = BYTES_KEPT) -> None:
        self.room = room

    def files(self, loaders: Loaders, first: Sample | None = None) -> Sequence[Sample]:
        """`first` is the first loader's sample, if it is already at hand."""
        return _Files(self, loaders, {0: first} if first else {})


class _Files(Sequence[Sample]):
    def __init__(self, shelf: Shelf, loaders: Loaders, kept: dict[int, Sample]) -> None:
        self._shelf, self._loaders, self._kept = shelf, loaders, kept

    def __len__(self) -> int:
        return len(self._loaders)

    def __getitem__(self, position: Any) -> Any:
        if position in self._kept:
            return self._kept[position]
        sample = self._loaders[position]()
        if self._shelf.room > 0:
            sample, size = _packed(sample)
            self._kept[position] = sample
            self._shelf.room -= size
        return sample

    def __iter__(self) -> Iterator[Sample]:
        return map(self.__getitem__, range(len(self)))


@dataclass(frozen=True)
class _Dictionary:
    """An array as its distinct values and a narrow index into them."""

    values: np.ndarray
    index: np.ndarray

    @classmethod
    def of(cls, array: np.ndarray) -> "_Dictionary":
        encoded = pa.array(array).dictionary_encode()
        index = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
        return cls(encoded.dictionary.to_numpy().copy(), index)


class _PackedTable(Table):
    """Each column that has `arrays` is empty, and is filled from them when it is asked for."""

    def __init__(
        self, columns: list[Column], arrays: Mapping[str, Mapping[str, _Dictionary]], rows: int
    ) -> None:
        super().__init__(columns)
        self._arrays, self._rows = arrays, rows

    def __getitem__(self, name: str) -> Column:
        return self._unpacked(name, slice(None)) if name in self._arrays else self._columns[name]

    def __iter__(self) -> Iterator[Column]:
        return map(self.__getitem__, self.names)

    @property
    def rows(self) -> int:
        return self._rows

    def take(self, rows: np.ndarray) -> Table:
        return Table(
            self._unpacked(name, rows) if name in self._arrays else column.take(rows)
            for name, column in self._columns.items()
        )

    def _unpacked(self, name: str, rows: np.ndarray | slice) -> Column:
        arrays: dict[str, Any] = {
            attribute: packed.values.take(packed.index[rows])
            for attribute, packed in self._arrays[name].items()
        }
        return replace(self._columns[name], **arrays)


def _packed(sample: Sample) -> tuple[Sample, int]:
    """The same sample in about a third of the memory, and its size in bytes."""
    if sample.rows < PACKED_FROM:
        return sample, 8 * sample.rows * len(sample.table.names)
    columns, arrays, size = [], {}, 0
    for column in sample.table:
        if packed := _pack(sample, column):
            arrays[column.name] = packed
            size += sum(each.index.nbytes for each in packed.values())
            column = column.take(np.arange(0))
        else:
            size += sample.rows * (8 if isinstance(column, NumberColumn) else 20)
        size += sample.rows * isinstance(column, NumberColumn)  # its atoms
        columns.append(column)
    slots = None if sample.slots is None else sample.slots.astype(np.int32)
    return sample.stored_as(
        _PackedTable(columns, arrays, sample.rows), slots
    ), size + 4 * sample.rows


def _pack(sample: Sample, column: Column) -> dict[str, _Dictionary]:
    if column.name not in sample.variables:
        return {}
    atoms = sample.atoms(column.name)
    if isinstance(column, CategoryColumn):
        # A category's atoms are its codes, unless it has levels that the real data lacks.
        known = len(sample.variables[column.name].atoms) - 2
        if len(column.levels) > known:
            return {"codes": _Dictionary.of(column.codes)}
        codes = np.append(np.arange(known + 1), BLANK).astype(column.codes.dtype)
        return {"codes": _Dictionary(codes, atoms)}
    assert isinstance(column, NumberColumn)
    values = _Dictionary.of(column.values)
    if len(values.values) >= MOST_VALUES:
        return {}
    coded = {} if column.codes is None else {"codes": _Dictionary.of(column.codes)}
    return {"values": values, **coded}
