"""What the package says of each column, gathered from the synthetic files alone."""

from collections import Counter
from functools import cached_property

import numpy as np

from ..table import CategoryColumn, Column, NumberColumn, TextColumn

MOST_LISTED_NUMBERS = 12


class Variable:
    """A level or a label is listed only if a synthetic file holds it. Add them all first."""

    def __init__(self, column: Column) -> None:
        self.name = column.name
        self.label = column.label
        self.column = column.take(np.empty(0, int))
        self._tallies: dict[tuple[str, ...], np.ndarray] = {}
        self._numbers: Counter[float] | None = Counter()
        self._moments: list[tuple[int, float, float, float, float]] = []
        self._labelled: set[str] = set()
        self.cells = 0
        self.empty = 0

    def add(self, column: Column) -> None:
        self.cells += len(column)
        if isinstance(column, TextColumn):
            self.empty += column.text.null_count
            return
        held = 0
        if column.codes is not None:
            counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:]
            self._tallies[column.levels] = self._tallies.get(column.levels, 0) + counts
            held += int(counts.sum())
        if isinstance(column, NumberColumn):
            numbers = column.values[~np.isnan(column.values)]
            self._add_numbers(numbers)
            held += len(numbers)
            if column.value_labels:
                self._labelled |= column.value_labels.keys() & self._spell(np.unique(numbers))
        self.empty += len(column) - held

    @cached_property
    def _counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for levels, tally in self._tallies.items():
            counts.update(dict(zip(levels, tally.tolist(), strict=True)))
        return counts

    @property
    def type(self) -> str:
        if isinstance(self.column, NumberColumn):
            return "date" if self.column.date_format else "number"
        return "category" if isinstance(self.column, CategoryColumn) else "text"

    @property
    def date_format(self) -> str | None:
        return getattr(self.column, "date_format", None)

    @property
    def codes(self) -> list[str]:
        """The values that stand for an absent one."""
        if isinstance(self.column, CategoryColumn):
            return [code for code in self.column.missing_codes if self._counts[code]]
        return list(+self._counts)

    @property
    def shares(self) -> dict[str, float]:
        """Of a category's levels, or of a number column's few values and its codes."""
        counts = dict(+self._counts)
        if self._numbers:
            numbers = sorted(self._numbers)
            listed = zip(self._spell(numbers), numbers, strict=True)
            counts = {text: self._numbers[number] for text, number in listed} | counts
        return {value: count / self.cells for value, count in counts.items()}

    @property
    def value_labels(self) -> dict[str, str]:
        held = self._labelled | set(+self._counts)
        return {value: text for value, text in self.column.value_labels.items() if value in held}

    def label_of(self, value: str) -> str:
        return self.column.value_labels.get(value, "")

    @property
    def summary(self) -> dict[str, str]:
        if not self._moments:
            return {}
        rows, means, variances, lows, highs = np.array(self._moments).T
        low, high = self._spell([lows.min(), highs.max()])
        if self.date_format:
            return {"earliest": low, "latest": high}
        mean = np.average(means, weights=rows)
        spread = np.sqrt(np.average(variances + (means - mean) ** 2, weights=rows))
        return {"mean": _rounded(mean), "SD": _rounded(spread), "lowest": low, "highest": high}

    def _add_numbers(self, numbers: np.ndarray) -> None:
        if not len(numbers):
            return
        moments = numbers.mean(), numbers.var(), numbers.min(), numbers.max()
        self._moments.append((len(numbers), *moments))
        if self._numbers is not None:
            distinct, counts = np.unique(numbers, return_counts=True)
            most = max(MOST_LISTED_NUMBERS, len(self.column.value_labels))
            if len({*distinct[: most + 1].tolist(), *self._numbers}) > most:
                self._numbers = None
            else:
                self._numbers.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def _spell(self, numbers: list[float] | np.ndarray) -> list[str]:
        assert isinstance(self.column, NumberColumn)
        return self.column.spell_numbers(np.array(numbers)).to_pylist()


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"
