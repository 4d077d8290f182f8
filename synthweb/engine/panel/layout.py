"""Which person and occasion each row belongs to, and which rows come before and after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..methods.groups import in_order, renumber
from ..spec.panel import Panel
from ..table import Table
from .waves import wave_numbers

NONE = -1


class Chains:
    """Rows strung together by `owner`, in the order of `step`. NONE stands for no such row."""

    def __init__(self, owner: np.ndarray, step: np.ndarray) -> None:
        self.order = np.argsort(owner * np.int64(step.max(initial=0) + 1) + step)
        self._opens = np.diff(owner[self.order], prepend=-1) != 0
        self.starts = np.flatnonzero(self._opens)
        self._lengths = np.diff(self.starts, append=len(owner))

    def _by_row(self, in_order: np.ndarray) -> np.ndarray:
        values = np.empty_like(in_order)
        values[self.order] = in_order
        return values

    def spread(self, per_chain: np.ndarray) -> np.ndarray:
        return self._by_row(np.repeat(per_chain, self._lengths))

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[self.order], self.starts)

    @cached_property
    def before(self) -> np.ndarray:
        return self._by_row(np.where(self._opens, NONE, np.roll(self.order, 1)))

    @cached_property
    def after(self) -> np.ndarray:
        return self._by_row(np.where(np.roll(self._opens, -1), NONE, np.roll(self.order, -1)))

    @cached_property
    def first(self) -> np.ndarray:
        return self.spread(self.order[self.starts])

    @cached_property
    def last(self) -> np.ndarray:
        return self.spread(self.order[self.starts + self._lengths - 1])

    @cached_property
    def length(self) -> np.ndarray:
        return self.spread(self._lengths)

    @cached_property
    def position(self) -> np.ndarray:
        return self._by_row(np.arange(len(self.order)) - np.repeat(self.starts, self._lengths))

    def first_where(self, marked: np.ndarray) -> np.ndarray:
        """The first marked row of each row's chain, or the chain's first row if none is marked."""
        rows = len(self.order)
        places = np.minimum.reduceat(
            np.where(marked[self.order], np.arange(rows), rows), self.starts
        )
        return self.spread(self.order[np.where(places < rows, places, self.starts)])

    def kinds(self, codes: np.ndarray) -> np.ndarray:
        """For each chain, a fingerprint of the set of codes that its rows hold."""
        mixed = (codes.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        for _ in range(2):
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
        return self.sums(mixed)


@dataclass(frozen=True)
class Layout:
    """`series` numbers the further row keys, such as the subject. A wave and a series make an
    occasion, on which a person has at most one row."""

    person: np.ndarray
    wave: np.ndarray
    series: np.ndarray
    series_count: int

    @classmethod
    def of(cls, table: Table, person: str, panel: Panel) -> "Layout":
        assert panel.time
        series = table.cells(panel.by)
        waves = wave_numbers(table[panel.time], panel.waves)[0]
        people = table[person].encode()[0].astype(np.intp)
        return cls(people, waves, series, int(series.max(initial=0)) + 1)

    @property
    def rows(self) -> int:
        return len(self.person)

    @cached_property
    def occasion(self) -> np.ndarray:
        return self.wave * self.series_count + self.series

    @cached_property
    def paths(self) -> Chains:
        """All of a person's rows."""
        return Chains(self.person, self.occasion)

    @cached_property
    def tracks(self) -> Chains:
        """A person's rows in one series, such as their reading scores."""
        if self.series_count == 1:
            return self.paths
        return Chains(self.person * self.series_count + self.series, self.wave)

    @cached_property
    def visits(self) -> Chains:
        """A person's rows in one wave."""
        return Chains(self.person * (self.wave.max() + 1) + self.wave, self.series)

    @cached_property
    def entries(self) -> np.ndarray:
        """Each person's first row."""
        return np.flatnonzero(self.paths.before == NONE)

    @cached_property
    def occasions(self) -> dict[int, np.ndarray]:
        """The rows of each occasion, in time order."""
        return rows_by(self.occasion)

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's place when the occasions follow one another. NONE's place is NONE."""
        places = np.full(self.rows + 1, NONE)
        places[np.concatenate(list(self.occasions.values()))] = np.arange(self.rows)
        return places

    def take(self, rows: np.ndarray) -> "Layout":
        return Layout(self.person[rows], self.wave[rows], self.series[rows], self.series_count)

    def sharing(self, codes: np.ndarray) -> np.ndarray:
        """For each row, how many people have the same set of codes as its person."""
        _, kind, counts = np.unique(self.paths.kinds(codes), False, True, True)
        return self.paths.spread(counts[kind])


def rows_by(codes: np.ndarray) -> dict[int, np.ndarray]:
    sizes = np.bincount(codes)
    values = np.flatnonzero(sizes)
    parts = np.split(in_order(codes), np.cumsum(sizes[values])[:-1])
    return dict(zip(values.tolist(), parts, strict=False))


def cells_of(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Number the combinations of these codes, each of which is -1 or more."""
    cells = np.zeros(len(parts[0]), np.intp)
    for codes in parts:
        cells = renumber(cells * (int(codes.max(initial=0)) + 2) + codes + 1)[1]
    return cells


def sizes_of(cells: np.ndarray) -> np.ndarray:
    return np.bincount(cells)[cells]
