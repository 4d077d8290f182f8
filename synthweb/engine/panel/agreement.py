"""Trading levels between people until they agree with their past as often as real people do."""

import numpy as np

from ..methods.allowed import Allowed
from ..plan.variables import MISSING

# Correlations this close are left alone, as every trade blurs other relationships a little.
TOLERANCE = 0.01
ROUNDS = 6
PAIRS_PER_ROW, MOST_PAIRS = 3, 3_000
# Rows are sorted by group, so partners this near are mostly in the same school.
NEAR = 40


class Agreement:
    """For each earlier row and each level, the correlation of having it then and having it now.

    `past` has a row of levels for each earlier row, the nearest first.
    """

    def __init__(self, states: np.ndarray, past: np.ndarray, levels: int) -> None:
        self._states, self._past, self._levels = states.copy(), past, levels
        # MISSING becomes the first row of each table.
        tables = np.array(
            [np.bincount((then + 1) * levels + states, None, levels**2 + levels) for then in past]
        ).reshape(len(past), levels + 1, levels)[:, 1:]
        sizes = tables.sum(axis=(1, 2)).clip(1)[:, None]
        then, now = tables.sum(axis=2) / sizes, tables.sum(axis=1) / sizes
        spread = np.sqrt(then * (1 - then) * now * (1 - now))
        # What one more person who agrees adds to a correlation.
        self._scale = 1 / np.where(spread > 0, spread * sizes, np.nan)
        self.correlations = (tables.diagonal(0, 1, 2) - then * now * sizes) * self._scale

    def trade(
        self, target: np.ndarray, allowed: Allowed, free: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """For each row, the row whose value it ends up with."""
        states, scale = self._states, np.nan_to_num(self._scale)
        sources, rows = np.arange(len(states)), np.flatnonzero(free)
        # People come whole, so a rare level's target is rounded at random to be right on average.
        error = np.nan_to_num(
            target - self.correlations + scale * rng.uniform(-0.5, 0.5, scale.shape)
        )
        for _ in range(ROUNDS + self._levels):
            wanted = np.where(np.abs(error) < np.maximum(TOLERANCE, scale / 2), 0, error)
            if not wanted.any():
                break
            # Where few people change, only a trade between two who did makes both stay.
            changed = rows[states[rows] != self._past[0, rows]]
            pairs = self._able(np.hstack([_near(rows, rng), _near(changed, rng)]), allowed)
            pull = np.column_stack([wanted * scale, np.zeros(len(scale))])
            then, moves = self._moves(pairs)
            gain = (pull[np.arange(len(pull))[:, None, None], then] * moves).sum(axis=(0, 1))
            best = np.flatnonzero(gain > 0.15 * gain.max(initial=0))
            pairs = _disjoint(pairs[:, rng.permutation(best)])
            left = error - self._progress(pairs) * scale
            enough = int((left**2).sum(axis=(1, 2)).argmin())
            pairs, error = pairs[:, :enough], left[enough]
            states[pairs], sources[pairs] = states[pairs[::-1]], sources[pairs[::-1]]
        return sources

    def _able(self, pairs: np.ndarray, allowed: Allowed) -> np.ndarray:
        """Only people with the same earlier waves trade, so that each lag keeps its shares."""
        pairs = pairs[:, np.not_equal(*self._states[pairs])]
        absent = self._past[:, pairs] == MISSING
        able = (absent[:, 0] == absent[:, 1]).all(axis=0)
        for own, other in (pairs, pairs[::-1]):
            able &= allowed.take(own).permits(self._states[other])
        return pairs[:, able]

    def _moves(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By earlier row, partner and pair: the level then, and whether trading gains it (1) or
        loses it (-1)."""
        then, now = self._past[:, pairs], self._states[pairs]
        return then, (then == now[::-1]).astype(np.int8) - (then == now)

    def _progress(self, pairs: np.ndarray) -> np.ndarray:
        """How many more people agree after none of these trades, the first, the first two ..."""
        changes = np.zeros((pairs.shape[1] + 1, len(self._past), self._levels + 1))
        trades, lags = np.arange(1, len(changes)), np.arange(len(self._past))[:, None]
        then, moves = self._moves(pairs)
        for partner in (0, 1):
            changes[trades, lags, then[:, partner]] += moves[:, partner]
        return np.cumsum(changes[..., :-1], axis=0)


def _near(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if not len(rows):
        return np.empty((2, 0), np.intp)
    left = rng.integers(len(rows), size=min(PAIRS_PER_ROW * len(rows), MOST_PAIRS))
    return rows[[left, (left + rng.integers(1, NEAR, len(left))) % len(rows)]]


def _disjoint(pairs: np.ndarray) -> np.ndarray:
    """The pairs that share no row with an earlier one."""
    flat = pairs.T.ravel()
    first = np.zeros(len(flat), bool)
    first[np.unique(flat, return_index=True)[1]] = True
    return pairs[:, first.reshape(-1, 2).all(axis=1)]
