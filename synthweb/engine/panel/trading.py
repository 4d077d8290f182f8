"""Trading levels between people until they go with other levels as closely as they should."""

import numpy as np

from ..methods.allowed import Allowed
from ..plan.variables import MISSING
from .layout import NONE, cells_of

MOST_ROUNDS = 12
# Trading stops after two rounds that leave this share of the squared error.
STALLED = 0.95
# Among many rows, this number or this share are enough to choose from.
TRADERS, SHARE_OF_TRADERS = 2_000, 1 / 20
MOVERS, SHARE_OF_MOVERS = 200, 1 / 4
# Rows are sorted by group, so partners this near are mostly in the same school.
PARTNERS, NEAR = 2, 6
# What a trade upsets can mostly be mended by the next ones, so it counts for this much.
UPSET = 0.25
# A rare level's error is measured in this share of a person, lest it outweigh all the others. The
# share is larger for a companion with a wider tolerance.
GRAIN = 0.2
# In tolerances or in people, the most that is reported as missed.
MOST_OWED = 2


class Crosstabs:
    """A column's levels against those of some companions, such as its own earlier waves.

    Figures are by companion, its level, and the column's level. `companions` has a row for each,
    and `width` is more than any level of theirs.
    """

    def __init__(self, states: np.ndarray, companions: np.ndarray, width: int, levels: int) -> None:
        self.states, self.companions = states, companions
        # MISSING becomes the first row of each table.
        size = (width + 1) * levels
        tables = [np.bincount((each + 1) * levels + states, None, size) for each in companions]
        self.counts = np.reshape(tables, (-1, width + 1, levels))[:, 1:]
        self.sizes = self.counts.sum(axis=(1, 2), keepdims=True).clip(1)
        theirs, own = (self.counts.sum(axis=k, keepdims=True) / self.sizes for k in (2, 1))
        self.excess = self.counts - theirs * own * self.sizes
        # The excess of people at which two levels would correlate perfectly.
        self.spread = np.sqrt(theirs * (1 - theirs) * own * (1 - own)) * self.sizes


def trade(
    tables: Crosstabs,
    target: np.ndarray,
    tolerances: np.ndarray,
    allowed: Allowed,
    free: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the row whose value it ends up with, and then what `target` is missed by.

    `target` has the correlations that are wanted, and NaN where none is. Each companion has a
    tolerance, within which its correlations are left alone.
    """
    sources = np.arange(len(free))
    aimed = ~np.isnan(target) & (tables.spread > 0)
    person = aimed / np.where(aimed, tables.spread, 1)
    grain = GRAIN * np.sqrt(tolerances / tolerances.min(initial=1))
    units = np.maximum(tolerances[:, None, None], grain[:, None, None] * person)
    # In those units, what one more person adds to a correlation, and what it lacks.
    step, error = person / units, np.where(aimed, target - tables.excess * person, 0) / units
    # People come whole, so a rare level's target is rounded at random to be right on average.
    rounding = step * rng.uniform(-0.5, 0.5, step.shape)
    if free.sum() > 1 and _beyond_tolerance(error + rounding, step).any():
        rows = _traders(tables, error * step, free, rng)
        market = _Market(
            tables, rows, allowed.patterns[allowed.index[rows]], step, error + rounding
        )
        sources[rows] = rows[market.run(rng)]
        error = market.error[: step.size].reshape(step.shape) - rounding
    most = MOST_OWED * np.maximum(1, step)
    return sources, np.clip(error, -most, most) * units


def _beyond_tolerance(error: np.ndarray, step: np.ndarray) -> np.ndarray:
    return np.abs(error) > np.maximum(1, step / 2)


def _traders(
    tables: Crosstabs, pull: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A sample that favours those who would do good in another level, and those in a rare one.
    `pull` is the good that one more person would do in each cell."""
    rows, states, levels = np.flatnonzero(free), tables.states, pull.shape[2]
    most = max(TRADERS, int(SHARE_OF_TRADERS * len(rows)))
    if len(rows) <= most:
        return rows
    keenness = np.zeros(len(free))
    for table, companion in zip(pull, tables.companions, strict=True):
        gains = np.append(table.max(axis=1, keepdims=True) - table, np.zeros(levels))
        keenness += gains.take(companion * levels + states)
    keenness = keenness**2
    keenness += (keenness.sum() / (2 * levels * np.bincount(states).clip(1)) + 1e-12).take(states)
    return np.sort(rows[np.argpartition(rng.random(len(rows)) / keenness[rows], most)[:most]])


class _Market:
    """The rows that may trade. The tables are stacked, and a row's `_lines` are its places in the
    stack. The last line, which is never aimed at, stands for a companion that it lacks."""

    def __init__(
        self,
        tables: Crosstabs,
        rows: np.ndarray,
        permitted: np.ndarray,
        step: np.ndarray,
        error: np.ndarray,
    ) -> None:
        count, width, self._levels = step.shape
        companions = tables.companions[:, rows]
        lacking = companions == MISSING
        self._lines = np.where(lacking, count * width, companions + width * np.c_[:count])
        # Only people with the same earlier waves trade, so that each table keeps its shares.
        self._kinds = cells_of([(1 << np.arange(count)) @ lacking])
        self._states, self._permitted = tables.states[rows].astype(np.intp), permitted
        self._step, self.error = (np.append(a, np.zeros(self._levels)) for a in (step, error))

    def run(self, rng: np.random.Generator) -> np.ndarray:
        states, sources = self._states, np.arange(len(self._states))
        stalls = 0
        for _ in range(MOST_ROUNDS):
            pressing = _beyond_tolerance(self.error, self._step)
            if not pressing.any() or stalls > 1:
                break
            before = self.error[pressing] @ self.error[pressing]
            pairs = self._worthwhile(self._proposals(rng), pressing)
            cells, moves = self._changes(pairs)
            self.error -= np.bincount(cells.ravel(), moves.ravel(), len(self.error))
            states[pairs], sources[pairs] = states[pairs[::-1]], sources[pairs[::-1]]
            stalls += self.error[pressing] @ self.error[pressing] > STALLED * before
        return sources

    def _proposals(self, rng: np.random.Generator) -> np.ndarray:
        """Pairs that share no row, the most promising first: someone who would do most good in
        another level, and someone nearby who has it."""
        states, levels, count = self._states, self._levels, len(self._states)
        pull = (self.error * self._step).reshape(-1, levels)
        benefit = pull.take(self._lines, axis=0).sum(axis=0)
        gains = benefit - benefit[np.arange(count), states, None]
        gains[~self._permitted] = -np.inf
        wishes = np.flatnonzero(gains > 0)
        if len(wishes) > (most := max(MOVERS, int(SHARE_OF_MOVERS * count))):
            keenness = gains.take(wishes) * rng.random(len(wishes))
            wishes = wishes[np.argpartition(-keenness, most)[:most]]
        movers, wanted = np.divmod(np.repeat(wishes, PARTNERS), levels)
        # Where few people change, only a trade between two who did makes both stay.
        crowds = np.arange(count), np.unique(movers)
        partners = np.concatenate([self._partners(movers, wanted, among, rng) for among in crowds])
        movers, wanted = np.tile(movers, 2), np.tile(wanted, 2)
        gain = gains[movers, wanted] + gains[partners, states[movers]]
        good = np.flatnonzero((partners != NONE) & (gain > 0))
        return _disjoint(np.array([movers, partners])[:, good[np.argsort(-gain[good])]])

    def _partners(
        self, movers: np.ndarray, wanted: np.ndarray, among: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """For each mover, one of the nearest rows of their kind with the wanted level, or NONE."""
        count = len(self._states)
        queue = np.sort((self._kinds[among] * self._levels + self._states[among]) * count + among)
        start = (self._kinds[movers] * self._levels + wanted) * count
        first, own, beyond = np.searchsorted(queue, [start, start + movers, start + count])
        low, high = np.maximum(first, own - NEAR), np.minimum(beyond, own + NEAR)
        picks = low + (rng.random(len(low)) * (high - low)).astype(np.intp)
        return np.where(high > low, queue.take(picks, mode="clip") % count, NONE)

    def _worthwhile(self, pairs: np.ndarray, pressing: np.ndarray) -> np.ndarray:
        """The trades that are still needed, and lessen the squared error, after those before."""
        weights = np.where(pressing, 1, UPSET)
        for _ in range(3):
            cells, moves = (each.ravel() for each in self._changes(pairs))
            order = np.flatnonzero(moves)
            order = order[np.argsort(cells[order], kind="stable")]
            cells, moves = cells[order], moves[order]
            so_far = np.cumsum(moves) - moves
            left = self.error[cells] - so_far + so_far[np.searchsorted(cells, cells)]
            lessened = moves * (2 * left - weights[cells] * moves)
            pair, needed = order // (4 * len(self._lines)), pressing[cells] & (moves * left > 0)
            good = np.bincount(pair, lessened, pairs.shape[1]) > 0
            good &= np.bincount(pair, needed, pairs.shape[1]) > 0
            pairs = pairs[:, good]
            if good.all():
                break
        return pairs

    def _changes(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By pair, the cells that a trade touches and what it adds to their correlations."""
        lines, states = self._lines.T[pairs] * self._levels, self._states[pairs, None]
        cells = np.concatenate([*(lines + states[::-1]), *(lines + states)], axis=1)
        differ = (lines[0] != lines[1]).astype(float)
        return cells, np.hstack([differ, differ, -differ, -differ]) * self._step[cells]


def _disjoint(pairs: np.ndarray) -> np.ndarray:
    """The pairs that share no row with an earlier one."""
    flat = pairs.T.ravel()
    first = np.zeros(len(flat), bool)
    first[np.unique(flat, return_index=True)[1]] = True
    return pairs[:, first.reshape(-1, 2).all(axis=1)]
