"""Keeps a run's files in memory, packed, since every measure passes over all of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .packing import PackedSample
from .sample import Sample

BYTES_KEPT = 3_500_000_000
PACKED_FROM = 10_000  # rows: with fewer, unpacking a column costs more than its memory does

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


def _packed(sample: Sample) -> tuple[Sample, int]:
    """The sample to keep, and its size in bytes."""
    if sample.rows < PACKED_FROM:
        return sample, 8 * sample.rows * len(sample.table.names)
    packed = PackedSample(sample)
    return packed, packed.size
