"""Counts of one column's values, from which its profile and its role follow."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..names import words
from ..spec.reading import ColumnType
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table, TextColumn
from .records import Bar, ColumnProfile

MOST_BARS = 24
MOST_VALUES = 60
SAMPLE = 2_000
# Far quicker to compile than a Unicode class.
LETTER = r"[^\x00-@\[-`{-\x7f]"


class Facts:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.name = column.name
        self.words = words(column.name)
        self.missing = int(column.blank.sum())
        self.present = len(column) - self.missing
        self.numbers = np.empty(0)
        if isinstance(column, NumberColumn):
            values = column.values
            self.numbers, self.counts = np.unique(values[~np.isnan(values)], return_counts=True)
        elif isinstance(column, CategoryColumn):
            self.counts = _level_counts(column.codes, column.levels)
        else:
            self.counts = pc.value_counts(column.text.drop_null()).field("counts").to_numpy()
        self.distinct = int(np.count_nonzero(self.counts))

    @property
    def type(self) -> ColumnType:
        return type_of(self.column)

    @cached_property
    def can_be_code(self) -> bool:
        """Text, or whole numbers."""
        if self.type == ColumnType.NUMBER:
            return bool(self.distinct and (self.numbers == np.floor(self.numbers)).all())
        return self.type != ColumnType.DATE

    @cached_property
    def codes(self) -> np.ndarray:
        """A number from 0 for each distinct value, and BLANK for none."""
        if isinstance(self.column, NumberColumn):
            values = self.column.values
            return np.where(np.isnan(values), BLANK, np.searchsorted(self.numbers, values))
        return self.column.factorize()[0]

    @cached_property
    def _sample(self) -> tuple[pa.Array, np.ndarray]:
        """The spellings in rows spread through the file, and how many of those hold each."""
        rows = np.flatnonzero(~self.column.blank)
        rows = rows[:: max(1, len(rows) // SAMPLE)]
        codes, spellings = self.column.take(rows).encode()
        held, counts = np.unique(codes, return_counts=True)
        return spellings.take(held), counts

    def share(self, pattern: str) -> float:
        """The share of values in which the pattern is found."""
        spellings, counts = self._sample
        found = pc.match_substring_regex(spellings, pattern).to_numpy(zero_copy_only=False)
        return float(counts[found].sum() / max(counts.sum(), 1))

    @cached_property
    def is_wordy(self) -> bool:
        return not isinstance(self.column, NumberColumn) and self.share(LETTER) > 0.5

    def determines(self, other: "Facts") -> float:
        """The share of rows whose `other` is that of the last row with the same value here."""
        rows = (self.codes != BLANK) & (other.codes != BLANK)
        own, theirs = self.codes[rows], other.codes[rows]
        if not len(own):
            return 0.0
        last = np.zeros(own.max() + 1, theirs.dtype)
        last[own] = theirs
        return float((last[own] == theirs).mean())

    def describe(self) -> ColumnProfile:
        column = self.column
        codes: dict[str, int] = {}
        bars: list[Bar] = []
        spread: list[str] = []
        if isinstance(column, CategoryColumn):
            counts = dict(zip(column.levels, self.counts.tolist(), strict=True))
            codes = {code: counts[code] for code in column.missing_codes if counts.get(code)}
            bars = self._level_bars(column)
        elif isinstance(column, NumberColumn):
            if column.codes is not None:
                held = _level_counts(column.codes, column.levels).tolist()
                codes = {code: n for code, n in zip(column.levels, held, strict=True) if n}
            if self.distinct:
                bars = self._number_bars(column)
                spread = _briefly(column, self.quantiles([0, 0.5, 1]))
            bars += [self._bar(code, count) for code, count in codes.items()]
        return ColumnProfile(
            name=self.name,
            type=self.type,
            label=column.label,
            missing=self.missing,
            coded=sum(codes.values()),
            codes=tuple(codes),
            distinct=self.distinct + (len(codes) if isinstance(column, NumberColumn) else 0),
            distribution=tuple(bars),
            spread=tuple(spread),
            values=self._values(),
            level_sizes=_tally(self.counts) if isinstance(column, CategoryColumn) else {},
        )

    def quantiles(self, shares: list[float]) -> np.ndarray:
        running = np.cumsum(self.counts)
        return self.numbers[np.searchsorted(running, np.array(shares) * running[-1])]

    def _values(self) -> tuple[str, ...]:
        column = self.column
        if self.distinct > MOST_VALUES:
            return ()
        if isinstance(column, NumberColumn):
            return (*column.spell_numbers(self.numbers).to_pylist(), *column.levels)
        if isinstance(column, CategoryColumn):
            return tuple(column.levels[level] for level in np.flatnonzero(self.counts))
        return ()

    def _bar(self, spelling: str, count: int) -> Bar:
        label = self.column.value_labels.get(spelling)
        return Bar(label=f"{spelling} ({label})" if label else spelling, count=count)

    def _level_bars(self, column: CategoryColumn) -> list[Bar]:
        shown = np.flatnonzero(self.counts)
        if len(shown) > MOST_BARS:
            shown = np.argsort(-self.counts, kind="stable")[: MOST_BARS - 1]
        bars = [self._bar(column.levels[level], int(self.counts[level])) for level in shown]
        if others := self.distinct - len(shown):
            rest = int(self.present - self.counts[shown].sum())
            bars.append(Bar(label=f"{others:,} others", count=rest))
        return bars

    def _number_bars(self, column: NumberColumn) -> list[Bar]:
        if self.distinct <= MOST_BARS:
            spellings = column.spell_numbers(self.numbers).to_pylist()
            return list(map(self._bar, spellings, self.counts.tolist()))
        low, high = self.quantiles([0.002, 0.998])
        if low == high:
            low, high = self.numbers[[0, -1]]
        step = (high - low) / (MOST_BARS - 4)
        if column.decimals is not None:  # equal bins hold equally many possible values
            step = np.ceil(step * 10**column.decimals) / 10**column.decimals
        bins = np.floor((np.clip(self.numbers, low, high) - low) / step + 1e-9).astype(int)
        counts = np.bincount(bins, self.counts).astype(int)
        starts = low + step * np.arange(len(counts))
        starts[0] = self.numbers[0]
        labels = _briefly(column, starts)
        return [Bar(label=f"from {at}", count=n) for at, n in zip(labels, counts, strict=True)]


def _briefly(column: NumberColumn, numbers: np.ndarray) -> list[str]:
    """As the file spells them, but with no more than five figures of an unrounded number."""
    if column.decimals is None and not column.date_format:
        numbers = np.array([float(f"{number:.5g}") for number in numbers])
    return column.spell_numbers(numbers).to_pylist()


def type_of(column: Column) -> ColumnType:
    if isinstance(column, NumberColumn):
        return ColumnType.DATE if column.date_format else ColumnType.NUMBER
    return ColumnType.TEXT if isinstance(column, TextColumn) else ColumnType.CATEGORY


def group_sizes(table: Table, groups: Sequence[str]) -> dict[int, int]:
    return _tally(np.bincount(table.cells(groups))) if groups else {}


def _tally(sizes: np.ndarray) -> dict[int, int]:
    """How many times each size above zero occurs."""
    found, times = np.unique(sizes[sizes > 0], return_counts=True)
    return dict(zip(found.tolist(), times.tolist(), strict=True))


def _level_counts(codes: np.ndarray, levels: tuple[str, ...]) -> np.ndarray:
    return np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
