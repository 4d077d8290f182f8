"""Columns as predictors: indicators of their levels and their standardised numbers."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..plan.variables import Frame, Variable
from ..spec import ColumnSpec
from .contract import Predictors
from .groups import Groups
from .margin import Margin
from .selection import SAMPLE, choose_features, select_forwards, spaced, unit_rows

MOST_INDICATORS = 24
# A small group's mean says little, so it is shrunk as if this many average people were added.
PRIOR_PEOPLE = 4
# The smallest groups share one size, so that no coefficient belongs to a few of them alone.
PEOPLE_AT_SMALLEST_SIZE = 5
FEATURES_IN_A_PASS = 100


class Coding:
    """How one column becomes features. An unknown cell gets zeros."""

    # Whether it has more levels than indicators.
    crowded = False

    def __init__(self, variable: Variable, real: Frame, minimum: int) -> None:
        self.name = variable.name
        counts = np.bincount(real.states[self.name] + 1, minlength=len(variable.levels) + 1)[1:]
        present = np.flatnonzero(counts)
        self._margin = None
        numbers = real.number(self.name)
        numbers = numbers[~np.isnan(numbers)]
        reference = {int(counts.argmax())}
        if (
            variable.is_amount
            and len(numbers)
            and (variable.open >= 0 or variable.numeric.sum() > 2)
        ):
            self._margin = Margin(numbers, minimum, variable.decimals)
            points = present[variable.numeric[present]]
            reference = {variable.open} if variable.open >= 0 else {points[0], points[-1]}
        self._curved = bool(self._margin and variable.open >= 0 and self._margin.skewed)
        commonest = present[np.argsort(-counts[present], kind="stable")]
        indicated = [k for k in commonest if k not in reference and counts[k] >= minimum]
        self._levels = sorted(indicated[:MOST_INDICATORS])
        self.crowded = len(indicated) > MOST_INDICATORS
        self.amounts = bool(self._margin) + self._curved
        self.width = self.amounts + len(self._levels)

    def write(self, frame: Frame, out: np.ndarray) -> None:
        if margin := self._margin:
            numbers = np.clip(frame.number(self.name), margin.low, margin.high)
            out[0] = margin.standard(numbers)
            if self._curved:
                out[1] = margin.scores(numbers)
            out[: 1 + self._curved, np.isnan(numbers)] = 0
        states = frame.state(self.name)
        for row, level in enumerate(self._levels, self.width - len(self._levels)):
            out[row] = states == level


class Features:
    """Every column's features for one frame, in the visit sequence. They start as zeros."""

    def __init__(self, codings: Sequence[Coding], groups: Groups, minimum: int) -> None:
        self.groups = groups
        self._codings = {coding.name: coding for coding in codings}
        ends = np.cumsum([0, *(coding.width for coding in codings)])
        self._slices = {c.name: slice(ends[k], ends[k + 1]) for k, c in enumerate(codings)}
        self._x = np.zeros((ends[-1], len(groups.index)), np.float32)
        self._means = np.zeros((ends[-1], groups.count))
        self._totals = np.zeros(ends[-1])
        self._changed = np.zeros(ends[-1], bool)
        self._varies = np.zeros(ends[-1], bool)
        self._minimum = minimum
        self.crowded: dict[str, np.ndarray] = {}
        self.set_sizes(groups.sizes)

    def set_sizes(self, sizes: np.ndarray) -> None:
        rising = np.sort(sizes)
        crowd = np.searchsorted(np.cumsum(rising), PEOPLE_AT_SMALLEST_SIZE * self._minimum)
        self._size = np.log(np.maximum(sizes, max(1, rising[min(int(crowd), len(rising) - 1)])))

    def update(self, variable: Variable, frame: Frame) -> None:
        rows = self._slices[variable.name]
        self._codings[variable.name].write(frame, self._x[rows])
        if self._codings[variable.name].crowded:
            self.crowded[variable.name] = frame.state(variable.name)
        sums, sizes = self.groups.sums(self._x[rows]), self.groups.sizes
        self._totals[rows], self._changed[rows] = sums.sum(axis=1), True
        overall = self._totals[rows, None] / len(self.groups.index)
        self._means[rows] = (sums - overall * sizes) / (sizes + PRIOR_PEOPLE)
        self._varies[rows] = variable.depth is None

    def positions(self, names: Iterable[str]) -> np.ndarray:
        spans = (self._slices[name] for name in names)
        return np.array([k for span in spans for k in range(span.start, span.stop)], np.intp)

    def owners(self, positions: np.ndarray) -> set[str]:
        chosen = set(positions.tolist())
        return {
            name
            for name, span in self._slices.items()
            if not chosen.isdisjoint(range(span.start, span.stop))
        }

    def matrix(self, positions: np.ndarray) -> np.ndarray:
        if np.array_equal(positions, np.arange(len(positions))):
            return self._x[: len(positions)]
        return self._x[positions]

    def sample(self, positions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        sample = np.empty((len(positions), len(rows)), np.float32)
        for out, position in zip(sample, positions, strict=True):
            self._x[position].take(rows, out=out, mode="clip")
        return sample

    def strongest(
        self, positions: np.ndarray, rows: np.ndarray, y: np.ndarray, most: int, required: int
    ) -> np.ndarray:
        """As `choose_features`, for `y` (outputs by `rows`)."""
        features, everyone = self._x.shape
        if len(rows) <= everyone / 2 or features > everyone:
            some = spaced(len(rows), SAMPLE)
            return choose_features(self.sample(positions, rows[some]), y[:, some], most, required)
        # A column that most rows have shares one matrix of products with all others like it.
        products, totals = self._fresh_products(), self._totals[positions]
        squares = products.diagonal()[positions] - totals**2 / everyone
        lengths = np.sqrt(np.where(squares > 1e-6 * everyone, squares, np.inf))
        outputs = np.zeros((len(y), everyone), np.float32)
        outputs[:, rows] = unit_rows(y)
        cross = (outputs @ self._x[: positions.max() + 1].T)[:, positions] / lengths

        def correlations(among: np.ndarray) -> np.ndarray:
            raw = products[positions[among]][:, positions[among]]
            centred = raw - np.outer(totals[among], totals[among]) / everyone
            return centred / np.outer(lengths[among], lengths[among])

        return select_forwards(cross.T, correlations, most, required)

    @cached_property
    def _products(self) -> np.ndarray:
        return np.zeros((len(self._x), len(self._x)), np.float32)

    def _fresh_products(self) -> np.ndarray:
        changed = np.flatnonzero(self._changed)
        for start in range(0, len(changed), FEATURES_IN_A_PASS):
            some = changed[start : start + FEATURES_IN_A_PASS]
            self._products[some] = products = self._x[some] @ self._x.T
            self._products[:, some] = products.T
        self._changed[:] = False
        return self._products

    def predictors(
        self, positions: np.ndarray, required: int, asked: np.ndarray, rows: np.ndarray
    ) -> Predictors:
        """For `rows`, which rise. `asked` are further features, which come first and are required
        too."""
        groups = self.groups
        if len(rows) == len(groups.index):
            x = self.matrix(positions)
        else:
            x, groups, asked = self.sample(positions, rows), groups.take(rows), asked[:, rows]
        x = np.concatenate([asked, x]) if len(asked) else x
        size = self._size - self._size @ self.groups.sizes / len(self.groups.index)
        context = np.vstack([size, self._means[positions[self._varies[positions]]]])
        return Predictors(x, context, groups, required + len(asked))

    def means_after(self, name: str) -> np.ndarray:
        first = self._slices[name].stop
        return self._means[first:][self._varies[first:]]

    def asked_terms(self, settings: ColumnSpec, known: Sequence[str]) -> np.ndarray:
        """The interactions and powers that the steward chose, among the `known` columns."""
        terms = [self._x[:0]]
        for left, right in settings.interactions:
            if left in known and right in known:
                terms += [
                    feature * self._x[self._slices[right]]
                    for feature in self._x[self._slices[left]]
                ]
        for name, degree in settings.polynomials.items():
            if name in known:
                linear = self._x[self._slices[name]][:1]
                terms += [linear**power for power in range(2, degree + 1)]
        return np.concatenate(terms)
