"""What a column is drawn for: each row, or each group if it is constant within groups."""

from collections.abc import Callable

import numpy as np

from ..plan.constraints import Limits
from .allowed import Allowed
from .contract import Predictors
from .groups import Groups

OfRows = Callable[[np.ndarray], Predictors]


class Rows:
    per_term = 10

    def predictors(self, of_rows: OfRows, units: np.ndarray) -> Predictors:
        return of_rows(units)

    def pick(self, by_row: np.ndarray) -> np.ndarray:
        return by_row

    def allowed(self, allowed: Allowed) -> Allowed:
        return allowed

    def limits(self, limits: Limits) -> Limits:
        return limits

    def spread(self, by_unit: np.ndarray) -> np.ndarray:
        return by_unit


class WholeGroups:
    """Groups stand in for people: their features are means, and their groups the level above."""

    per_term = 5

    def __init__(self, groups: Groups, depth: int) -> None:
        self._groups = groups.above(depth)
        self._filled = np.flatnonzero(self._groups.sizes)
        self._sizes = self._groups.sizes[self._filled]
        self._firsts = np.cumsum(self._sizes) - self._sizes
        parent, *further = self._groups.parents
        self._above = Groups(parent[self._filled], tuple(further), groups.templates)

    def predictors(self, of_rows: OfRows, units: np.ndarray) -> Predictors:
        predictors = of_rows(np.arange(len(self._groups.index)))
        size = predictors.groups.spread(predictors.context[0])
        means = np.vstack([self._groups.means(predictors.x), self._groups.means(size)])
        x = np.ascontiguousarray(means[:, self._filled], np.float32)
        context = np.zeros((0, self._above.count))
        return Predictors(x, context, self._above, predictors.required).take(units)

    def pick(self, by_row: np.ndarray) -> np.ndarray:
        return by_row[self._firsts]

    def allowed(self, allowed: Allowed) -> Allowed:
        """The levels that suit most of a group's rows, which is all of them if any level does."""
        if len(allowed.patterns) == 1:
            return allowed.take(self._firsts)
        suited = np.add.reduceat(allowed.patterns[allowed.index], self._firsts, dtype=np.int32)
        return Allowed(suited == suited.max(axis=1, keepdims=True), np.arange(len(suited)))

    def limits(self, limits: Limits) -> Limits:
        low = np.maximum.reduceat(limits[0], self._firsts)
        return low, np.maximum(low, np.minimum.reduceat(limits[1], self._firsts))

    def spread(self, by_unit: np.ndarray) -> np.ndarray:
        return np.repeat(by_unit, self._sizes)


def units_of(groups: Groups, depth: int | None) -> Rows | WholeGroups:
    return Rows() if depth is None else WholeGroups(groups, depth)
