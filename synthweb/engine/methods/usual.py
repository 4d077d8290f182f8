"""Columns of many levels that mostly follow another, as this year's school does last year's.

No regression has room for every pair of levels. So such a column is drawn in two steps: whether a
row takes the usual level for its other columns, and which level if not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..plan.variables import MISSING, Frame, Variable
from .allowed import FREE, Allowed
from .contract import LevelModel, LevelTarget, Predictors

FEWEST_LEVELS = 9
MOST_SOURCES = 3
# A source must tell the level of this share of the rows, beyond what the commonest level does.
SMALLEST_GAIN = 0.05


@dataclass(frozen=True)
class Usual:
    """For each source, the level that most rows of each of its levels take, or MISSING."""

    lookups: dict[str, np.ndarray]

    @classmethod
    def find(
        cls,
        variable: Variable,
        sources: Sequence[Variable],
        frame: Frame,
        rows: np.ndarray,
        minimum: int,
    ) -> "Usual | None":
        count, states = len(variable.levels), frame.states[variable.name][rows]
        sources = [source for source in sources if len(source.levels) >= FEWEST_LEVELS]
        if count < FEWEST_LEVELS or not sources:
            return None
        commonest = np.bincount(states).argmax()
        lookups: dict[str, np.ndarray] = {}
        left = np.ones(len(states), bool)
        while len(lookups) < MOST_SOURCES:
            gains = {}
            for source in sources:
                codes = frame.state(source.name)[rows]
                lookup = _majorities(codes[left], states[left], source, count, minimum)
                lookup[lookup == commonest] = MISSING
                gains[source.name] = np.count_nonzero(left & (lookup[codes] == states)), lookup
            name = max(gains, key=lambda each: gains[each][0])
            if name in lookups or gains[name][0] < SMALLEST_GAIN * len(states):
                break
            lookups[name] = gains[name][1]
            left &= lookups[name][frame.state(name)[rows]] == MISSING
        return cls(lookups) if lookups else None

    def levels(self, frame: Frame, rows: np.ndarray) -> np.ndarray:
        usual = np.full(len(rows), MISSING)
        for name, lookup in self.lookups.items():
            usual = np.where(usual == MISSING, lookup[frame.state(name)[rows]], usual)
        return usual


def _majorities(
    codes: np.ndarray, states: np.ndarray, source: Variable, levels: int, minimum: int
) -> np.ndarray:
    known = codes != MISSING
    cells, sizes = np.unique(codes[known] * np.int64(levels) + states[known], return_counts=True)
    totals = np.bincount(codes[known], minlength=len(source.levels))
    cells = cells[(sizes >= minimum) & (2 * sizes > totals[cells // levels])]
    # The last slot is for a missing source.
    lookup = np.full(len(source.levels) + 1, MISSING)
    lookup[cells // levels] = cells % levels
    return lookup


class UsualOrOther:
    def __init__(
        self,
        usual: np.ndarray,
        predictors: Predictors,
        target: LevelTarget,
        fit: Callable[[Predictors, LevelTarget], LevelModel],
    ) -> None:
        def fitted(rows: np.ndarray, whole: LevelTarget) -> LevelModel:
            part = replace(
                whole,
                values=whole.values[rows],
                observed=whole.observed[rows],
                allowed=whole.allowed.take(rows),
            )
            return fit(predictors.take(rows), part)

        asked, others = _choices(usual, target.allowed)
        follows = asked & (target.values == usual)
        question = replace(
            target,
            values=follows.astype(np.int32),
            numbers=np.full(2, np.nan),
            allowed=_yes_or_no(len(usual)),
        )
        self._follows = self._other = None
        if asked.any():
            self._follows = fitted(np.flatnonzero(asked), question)
        if not follows.all():
            self._other = fitted(np.flatnonzero(~follows), replace(target, allowed=others))

    def draw(
        self, usual: np.ndarray, predictors: Predictors, allowed: Allowed, rng: np.random.Generator
    ) -> np.ndarray:
        """FREE is left for rows in a situation that no real row was in."""
        asked, others = _choices(usual, allowed)
        values = np.full(len(usual), FREE, np.int32)
        if len(rows := np.flatnonzero(asked)) and self._follows:
            follows = self._follows.draw(predictors.take(rows), _yes_or_no(len(rows)), rng)
            values[rows] = np.where(follows, usual[rows], FREE)
        if len(rows := np.flatnonzero(values == FREE)) and self._other:
            values[rows] = self._other.draw(predictors.take(rows), others.take(rows), rng)
        return values


def _yes_or_no(rows: int) -> Allowed:
    return Allowed.everything(rows, 2)


def _choices(usual: np.ndarray, allowed: Allowed) -> tuple[np.ndarray, Allowed]:
    """The rows that may take their usual level, and what else each may take."""
    levels = allowed.patterns.shape[1]
    all_but = ~np.eye(levels + 1, levels, -1, bool)
    asked = (usual != MISSING) & allowed.permits(usual)
    return asked, allowed.narrowed(Allowed(all_but, usual + 1))
