"""Keeping the differences between groups in how much their people grow.

Synthetic movers fit their new schools less well than real ones, so schools seem to close the gap,
and to differ too much in growth. And effects that are drawn for each wave apart lose some of what
a school adds year after year. Three statewide moments of the groups' means put both right.
"""

import numpy as np

from .history import Term
from .sheet import Block, Sheet

FEWEST_GROUPS, FEWEST_ROWS = 5, 100
OCCASIONS_REMEMBERED = 8
MOST_SCALING = 2
RIDGE = 0.02


class Growth:
    """One column on one occasion. Its values are standardised, and zero stands for no value."""

    def __init__(self, sheet: Sheet, key: int, name: str) -> None:
        def now_and_then(block: Block) -> np.ndarray:
            return sheet.history.matrix([Term("now", name), Term("lag", name)], block.links)

        block = sheet.occasions[key]
        self._groups, self._last = block.frame.groups, now_and_then(block)[1]
        totals, counts = np.zeros((2, self._groups.count))
        earlier = [each for other, each in sheet.occasions.items() if other < key]
        for each in earlier[-OCCASIONS_REMEMBERED:] if self._groups.parents else ():
            now, then = now_and_then(each)
            both = (now != 0) & (then != 0)
            totals += each.frame.groups.sums((now - then) * both)
            counts += each.frame.groups.sums(both)
        # Each group's usual growth until now.
        self._record = totals / counts.clip(1)

    def moments(self, y: np.ndarray) -> np.ndarray | None:
        """Between groups: the variances of the level and of growth, and the covariance of growth
        with the groups' record."""
        if not (found := self._means(y)):
            return None
        _, weights, (now, then, record) = found
        return np.array([now**2, (now - then) ** 2, (now - then) * record]) @ weights

    def shift(self, y: np.ndarray, moments: np.ndarray | None) -> np.ndarray:
        """What to add to each row for the groups to have these moments."""
        if moments is None or not (found := self._means(y)):
            return np.zeros(len(y))
        rows, weights, means = found
        (level, growth, lasting), now, given = moments, means[0], means[1:]
        gram = (given * weights) @ given.T
        wanted = np.array([(level + gram[0, 0] - growth) / 2, lasting + gram[0, 1]])
        present = (given * weights) @ now
        inverse = np.linalg.inv(gram + np.diag(RIDGE * gram.diagonal() + 1e-9))
        slopes = np.linalg.lstsq(gram, present)[0]
        rest = now - slopes @ given
        explained = (slopes + (inverse @ (wanted - present)).clip(-1, 1)) @ given
        scale = np.sqrt(max(level - explained**2 @ weights, 0) / max(rest**2 @ weights, 1e-12))
        changes = explained + np.clip(scale, 1 / MOST_SCALING, MOST_SCALING) * rest - now
        return self._groups.spread(changes) * rows * y[rows].std()

    def _means(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """The rows with both values, each group's share of them, and its three centred means."""
        rows = (y != 0) & (self._last != 0)
        groups = self._groups.take(np.flatnonzero(rows))
        if rows.sum() < FEWEST_ROWS or np.count_nonzero(groups.sizes) < FEWEST_GROUPS:
            return None
        both, weights = np.array([y[rows], self._last[rows]]), groups.sizes / rows.sum()
        means = np.vstack(
            [groups.means(both) / both.std(axis=1)[:, None].clip(1e-12), self._record]
        )
        return rows, weights, means - (means @ weights)[:, None]
