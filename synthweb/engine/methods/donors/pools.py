"""Real rows sorted into cells, from which donors are drawn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..adjusted import Inputs
from ..contract import Options
from ..selection import choose_features

MOST_DONORS = 100_000
MOST_TO_GROW_ON = 15_000
MOST_FEATURES = 16
# Small cells hand real values back to rows that resemble their owners.
CELL_SIZES = (5, 50)
CELLS_IN_A_SMALL_FILE = 40
# Imputation grows its cells on part of the rows, so that they differ from chain to chain.
SHARE_TO_GROW_ON = 2 / 3


class Sample(NamedTuple):
    """`x` is rows by features: the index, then `required` features, then the others.

    No cell may hold fewer than `cell_size` of these rows.
    """

    x: np.ndarray
    y: np.ndarray
    required: int
    cell_size: int


# Gives the cell, counted from 0, of each row of a matrix like `Sample.x`.
Partition = Callable[[np.ndarray], np.ndarray]
Grow = Callable[[Sample, np.random.Generator], list[Partition]]


class Pools:
    """Every donor is in one cell of each partition. `donors` are rows of the training data, and
    `members` lists positions among them cell by cell, with `cells` giving the cell of each."""

    def __init__(
        self,
        inputs: Inputs,
        y: np.ndarray,
        grow: Grow,
        options: Options,
        rng: np.random.Generator,
        previous: "Pools | None" = None,
    ) -> None:
        self.donors = _some(np.arange(len(y)), MOST_DONORS, rng)
        self._features: np.ndarray = (
            previous._features
            if previous
            else choose_features(inputs.x, y, MOST_FEATURES, inputs.required)
        )
        x = self._matrix(inputs, self.donors)
        self._partitions: list[Partition] = (
            previous._partitions
            if previous
            else grow(_sample(x, y[self.donors], inputs.required, options, rng), rng)
        )
        members, cells, self._numbering = [], [], []
        self.count = 0
        for partition in self._partitions:
            leaves = partition(x)
            used = np.bincount(leaves) > 0
            # An old cell may have emptied since the last cycle. Its rows join a neighbour.
            numbering = np.maximum(np.cumsum(used) - 1, 0)
            members.append(np.argsort(leaves.astype(np.uint16), kind="stable").astype(np.int32))
            cells.append((self.count + numbering[leaves[members[-1]]]).astype(np.int32))
            self._numbering.append(self.count + numbering)
            self.count += int(used.sum())
        self.members, self.cells = np.concatenate(members), np.concatenate(cells)

    def of(self, inputs: Inputs, rng: np.random.Generator) -> np.ndarray:
        """Each row's cell, in a partition picked for it at random."""
        picks = rng.integers(len(self._partitions), size=len(inputs.index))
        cells = np.empty(len(picks), np.intp)
        for position, partition in enumerate(self._partitions):
            if len(rows := np.flatnonzero(picks == position)):
                leaves = partition(self._matrix(inputs, rows))
                cells[rows] = self._numbering[position].take(leaves, mode="clip")
        return cells

    def values(self, by_row: np.ndarray) -> np.ndarray:
        """Each member's value."""
        return by_row[self.donors][self.members]

    def sums(self, by_member: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.cells, by_member, self.count)

    def centred(self, by_member: np.ndarray, weights: np.ndarray) -> np.ndarray:
        means = self.sums(weights * by_member) / np.maximum(self.sums(weights), 1e-300)
        return by_member - means[self.cells]

    def bootstrap(self, rng: np.random.Generator) -> np.ndarray:
        """Each member's weight under the Bayesian bootstrap (Rubin 1981)."""
        return rng.standard_exponential(len(self.donors))[self.members]

    def _matrix(self, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        x = np.vstack([inputs.index, inputs.x[self._features]], dtype=np.float32)
        return (x if len(rows) == x.shape[1] else x.take(rows, axis=1)).T


def _sample(
    x: np.ndarray, y: np.ndarray, required: int, options: Options, rng: np.random.Generator
) -> Sample:
    most = min(MOST_TO_GROW_ON, round(len(y) * SHARE_TO_GROW_ON) if options.proper else len(y))
    rows = np.arange(len(y))
    if y.dtype == bool and len(y) > MOST_TO_GROW_ON:
        # A plain sample would hold too few of a rare answer to learn from.
        rare = y if y.mean() < 0.5 else ~y
        cases = _some(rows[rare], most // 2, rng)
        rows = np.append(cases, _some(rows[~rare], most - len(cases), rng))
    else:
        rows = _some(rows, max(most, 1), rng)
    usual = int(np.clip(len(rows) // CELLS_IN_A_SMALL_FILE, *CELL_SIZES))
    cell_size = max(options.leaf_size or usual, options.minimum)
    return Sample(np.asfortranarray(x[rows]), y[rows].astype(float), required, cell_size)


def _some(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))
