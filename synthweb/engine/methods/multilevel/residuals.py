"""The residuals that a synthetic row draws from: its leaf's, in the shape of its group's."""

import numpy as np

from ..groups import Groups
from ..margin import rising_order

SHAPE_BINS = 15
# A group has a shape of its own once each bin holds this many times the minimum size.
MINIMUMS_IN_A_BIN = 2
FEWEST_PEOPLE = 300


def shaped_groups(people: np.ndarray, minimum: int) -> np.ndarray:
    """Large groups may differ in more than their mean, as a college town does in its ages."""
    enough = max(FEWEST_PEOPLE, SHAPE_BINS * MINIMUMS_IN_A_BIN * minimum)
    return (people >= enough) & (np.count_nonzero(people) > 1)


class Residuals:
    """Centred within each leaf and scaled to the given variance. The groups marked in `shaped`
    keep a histogram of where their people rank within their leaves."""

    def __init__(
        self,
        leaf: np.ndarray,
        residuals: np.ndarray,
        count: int,
        variance: float,
        groups: Groups,
        shaped: np.ndarray,
    ) -> None:
        self._edges = None
        order = np.arange(len(leaf))
        if shaped.any():
            # A group's mean is its effect's business.
            residuals = residuals - groups.spread(groups.means(residuals) * shaped)
            order = rising_order(residuals)
        sizes = np.bincount(leaf, minlength=count)
        starts = np.cumsum(sizes) - sizes
        centred = residuals - (np.bincount(leaf, residuals, count) / np.maximum(sizes, 1))[leaf]
        order = order[np.argsort(leaf[order].astype(np.int16), kind="stable")]
        self._residuals = centred[order] * np.sqrt(variance / max(centred.var(), 1e-12))
        # A leaf that has emptied since the tree was grown draws from everyone.
        self._starts = np.where(sizes > 1, starts, 0)
        self._sizes = np.where(sizes > 1, sizes, len(leaf))
        if shaped.any():
            positions = np.empty(len(leaf))
            positions[order] = np.arange(len(leaf))
            self._edges = _edges((positions - starts[leaf] + 0.5) / sizes[leaf], groups, shaped)

    def draw(self, leaf: np.ndarray, groups: Groups, rng: np.random.Generator) -> np.ndarray:
        ranks = rng.random(len(leaf))
        if self._edges is not None and groups.templates is None:
            bins = (ranks * SHAPE_BINS).astype(np.intp)
            cells = groups.index * (SHAPE_BINS + 1) + bins
            low, high = self._edges.take(cells), self._edges.take(cells + 1)
            ranks = np.minimum(low + (ranks * SHAPE_BINS - bins) * (high - low), 1 - 1e-9)
        return self._residuals[self._starts[leaf] + (ranks * self._sizes[leaf]).astype(np.intp)]


def _edges(ranks: np.ndarray, groups: Groups, shaped: np.ndarray) -> np.ndarray:
    """Each group's bins of equal counts. The outer edges are 0 and 1, which hides its extremes."""
    shares = np.linspace(0, 1, SHAPE_BINS + 1)
    edges = np.tile(shares, (groups.count, 1))
    sizes, starts = groups.sizes[shaped], (np.cumsum(groups.sizes) - groups.sizes)[shaped]
    places = starts[:, None] + (sizes[:, None] * shares[1:-1]).astype(np.intp)
    edges[shaped, 1:-1] = np.sort(groups.index + ranks)[places] % 1
    return edges
