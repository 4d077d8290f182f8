"""Making a column exactly as persistent as it really is.

Each wave's model is a little wrong about the past, and over several waves that adds up. So once an
occasion is drawn, a few people trade values until the column correlates with its earlier waves as
it does in the real data. Trading changes no share and no distribution.
"""

import numpy as np

from ..methods.allowed import Allowed
from ..plan.constraints import allowed_levels, number_limits
from ..plan.plan import Plan
from ..plan.variables import MISSING, Frame, Variable
from .history import standardised
from .layout import NONE
from .sheet import Block, Sheet

LAGS = 6
# Correlations this close are left alone, as every trade blurs other relationships a little.
TOLERANCE = 0.01
MOST_LEVELS = 40
LEVEL_ROUNDS, NUMBER_ROUNDS = 6, 3
PAIRS_PER_ROW, MOST_PAIRS = 6, 20_000
# Rows are sorted by group, so partners this near are mostly in the same school.
NEAR = 40


class Persistence:
    """The real correlations on each occasion, for one column."""

    def __init__(self, sheet: Sheet, plan: Plan, variable: Variable, minimum: int) -> None:
        self._constraints, self._variable, self._minimum = plan.constraints, variable, minimum
        self._of_levels: dict[int, np.ndarray] = {}
        self._of_numbers: dict[int, np.ndarray] = {}
        for key, block in sheet.occasions.items():
            if len(block.rows) >= 2 * minimum:
                if 1 < len(variable.levels) <= MOST_LEVELS:
                    self._of_levels[key] = self._levels(sheet, block, block.frame).correlations
                if variable.open >= 0:
                    y, past = self._numbers(sheet, block, block.frame)
                    self._of_numbers[key] = past @ y
        self._pool_rare_levels(sheet)

    def _pool_rare_levels(self, sheet: Sheet) -> None:
        """A level that too few have on an occasion aims at its average over all of them."""
        if not self._of_levels:
            return
        name, levels = self._variable.name, len(self._variable.levels)
        counts = np.array(
            [
                np.bincount(sheet.occasions[key].frame.states[name], None, levels)
                for key in self._of_levels
            ]
        )[:, None]
        targets = np.array(list(self._of_levels.values()))
        weights = counts * ~np.isnan(targets)
        pooled = np.nansum(targets * weights, axis=0) / np.maximum(weights.sum(axis=0), 1)
        pooled[weights.sum(axis=0) == 0] = np.nan
        targets = np.where(counts >= self._minimum, targets, pooled)
        self._of_levels = dict(zip(self._of_levels, targets, strict=True))

    def restore(
        self,
        sheet: Sheet,
        key: int,
        drawn: Frame,
        free: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """Trade the values of `free` rows in `drawn`, which holds the rows of occasion `key`."""
        variable, block = self._variable, sheet.occasions[key]
        name = variable.name
        limits = variable.open >= 0 and number_limits(self._constraints, drawn, variable)
        if limits and any((limit != limit[0]).any() for limit in limits):
            return
        if key in self._of_levels:
            allowed = allowed_levels(self._constraints, drawn, variable)
            sources = self._levels(sheet, block, drawn).trade(
                self._of_levels[key], allowed, free, rng
            )
            drawn.put(
                variable, slice(None), drawn.states[name][sources], drawn.number(name)[sources]
            )
        rows = np.flatnonzero(free & (drawn.states[name] == variable.open))
        if key in self._of_numbers and len(rows) >= self._minimum:
            self._reorder(sheet, block, drawn, rows, self._of_numbers[key])

    def _reorder(
        self, sheet: Sheet, block: Block, drawn: Frame, rows: np.ndarray, target: np.ndarray
    ) -> None:
        numbers = drawn.numbers[self._variable.name]
        rising, latent = np.sort(numbers[rows]), numbers[rows]
        grades = sheet.grade[block.rows][rows]
        spread = np.sqrt(
            np.mean(
                (latent - (np.bincount(grades, latent) / np.bincount(grades).clip(1))[grades]) ** 2
            )
        )
        for _ in range(NUMBER_ROUNDS):
            y, past = self._numbers(sheet, block, drawn)
            error = np.where(past.any(axis=1) & (target != 0), target - past @ y, 0)
            if np.abs(error).max() < TOLERANCE / 2:
                return
            # Leaning on the past also adds variance, which the fixed distribution takes back.
            past, y = past[:, rows], y[rows]
            gram = past @ past.T - np.outer(past @ y, past @ y)
            lean = np.linalg.solve(gram + 0.02 * np.eye(len(gram)), error) @ past
            latent = latent + lean * spread * np.sqrt(len(block.rows))
            numbers[rows[np.argsort(latent)]] = rising

    def _earlier_rows(self, sheet: Sheet, block: Block) -> np.ndarray:
        """Each row's last few in its series, its first, and the one before it in any series."""
        layout, links = sheet.layout, [block.rows]
        for _ in range(LAGS):
            links.append(np.where(links[-1] == NONE, NONE, layout.tracks.before[links[-1]]))
        far = layout.tracks.position[block.rows] > LAGS
        links[0] = np.where(far, layout.tracks.first[block.rows], NONE)
        if layout.series_count > 1:
            links.append(layout.paths.before[block.rows])
        return np.array(
            [rows if (rows != NONE).sum() >= self._minimum else rows * 0 + NONE for rows in links]
        )

    def _levels(self, sheet: Sheet, block: Block, frame: Frame) -> "_Agreement":
        name, earlier = self._variable.name, self._earlier_rows(sheet, block)
        past = np.where(earlier == NONE, MISSING, sheet.frame.states[name][earlier])
        return _Agreement(frame.states[name], past, len(self._variable.levels))

    def _numbers(self, sheet: Sheet, block: Block, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        """The column and its past, each of unit length."""
        name = self._variable.name
        feature = block.features.coded(name, frame)[0]
        y = standardised(feature, sheet.grade[block.rows], ~np.isnan(frame.numbers[name]))
        earlier = self._earlier_rows(sheet, block)
        if name not in sheet.history.values:
            return y, np.zeros(earlier.shape)
        both = np.vstack([y, sheet.history.values[name][0][earlier]])
        present = both != 0
        both -= present * (both.sum(axis=1) / present.sum(axis=1).clip(1))[:, None]
        both /= np.linalg.norm(both, axis=1, keepdims=True).clip(1e-9)
        return both[0], both[1:]


class _Agreement:
    """For each earlier row and each level, the correlation of having it then and having it now."""

    def __init__(self, states: np.ndarray, past: np.ndarray, levels: int) -> None:
        self._states, self._past, self._levels = states.copy(), past, levels
        known = past != MISSING
        self._sizes = known.sum(axis=1, keepdims=True).clip(1)
        then, now = (self._count(codes, known) / self._sizes for codes in (past, states))
        self._chance = then * now
        spread = np.sqrt(then * (1 - then) * now * (1 - now))
        self._scale = 1 / np.where(spread > 0, spread * self._sizes, np.nan)

    def _count(self, codes: np.ndarray, where: np.ndarray) -> np.ndarray:
        cells = np.arange(len(self._past))[:, None] * self._levels + codes
        return np.bincount(cells[where], None, len(cells) * self._levels).reshape(len(cells), -1)

    @property
    def correlations(self) -> np.ndarray:
        both = self._count(self._past, self._past == self._states)
        return (both - self._chance * self._sizes) * self._scale

    def trade(
        self, target: np.ndarray, allowed: Allowed, free: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """For each row, the row whose value it ends up with."""
        states, past, rows = self._states, self._past, len(self._states)
        sources, scale = np.arange(rows), np.nan_to_num(self._scale)
        # Only people with the same earlier waves trade, so that each lag keeps its shares.
        reach = (past != MISSING).T @ 2 ** np.arange(len(past))
        for _ in range(LEVEL_ROUNDS + self._levels):
            error = np.nan_to_num(target - self.correlations)
            error[np.abs(error) < np.maximum(TOLERANCE, scale / 2)] = 0
            if not error.any():
                break
            left = rng.integers(rows, size=min(PAIRS_PER_ROW * rows, MOST_PAIRS))
            right = (left + rng.integers(1, NEAR, len(left))) % rows
            able = (states[left] != states[right]) & (reach[left] == reach[right])
            left, right = left[able], right[able]
            pull = np.column_stack([error * scale, np.zeros(len(past))])
            gain = np.zeros(len(left))
            for own, other in ((left, right), (right, left)):
                then = past[:, own]
                moves = (then == states[other]).astype(np.int8) - (then == states[own])
                gain += (np.take_along_axis(pull, then, axis=1) * moves).sum(axis=0)
                barred = ~free[own] | ~allowed.take(own).permits(states[other])
                gain[barred] = -np.inf
            best = np.flatnonzero(gain > 0.15 * gain.max(initial=0))
            pairs = _disjoint(np.array([left[best], right[best]]))
            pairs = pairs[
                :, : self._enough(pairs, np.nan_to_num(target - self.correlations), scale)
            ]
            states[pairs], sources[pairs] = states[pairs[::-1]], sources[pairs[::-1]]
        return sources

    def _enough(self, pairs: np.ndarray, error: np.ndarray, scale: np.ndarray) -> int:
        """How many of these trades, taken in order, leave the least error."""
        changes = np.zeros((pairs.shape[1] + 1, len(self._past), self._levels + 1))
        trades, lags = np.arange(1, len(changes)), np.arange(len(self._past))[:, None]
        for own, other in (pairs, pairs[::-1]):
            then = self._past[:, own]
            moves = (then == self._states[other]).astype(np.int8) - (then == self._states[own])
            changes[trades, lags, then] += moves
        left = error - np.cumsum(changes[..., :-1], axis=0) * scale
        return int((left**2).sum(axis=(1, 2)).argmin())


def _disjoint(pairs: np.ndarray) -> np.ndarray:
    """The pairs that share no row with an earlier one."""
    flat = pairs.T.ravel()
    first = np.zeros(len(flat), bool)
    first[np.unique(flat, return_index=True)[1]] = True
    return pairs[:, first.reshape(-1, 2).all(axis=1)]
