"""Rows nested in groups, such as students in schools in districts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


def renumber(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct non-negative keys in rising order, and each key's position among them."""
    if not len(keys) or keys.max() > 4 * len(keys) + 10_000:
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def in_order(codes: np.ndarray) -> np.ndarray:
    """A stable sort of codes from 0, which is far quicker on a narrow type."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")


@dataclass(frozen=True)
class Groups:
    """Rows are sorted by group, so `index`, each row's innermost group, never falls.

    Depth 0 is the innermost level. `parents[d]` gives, for each group at depth d, its group at
    depth d + 1; the last maps everything to 0, the state. Without groups `parents` is empty and
    the state is the only group. `templates` is set for new groups, which have no data of their
    own: it names the real group whose layout each one copies.
    """

    index: np.ndarray
    parents: tuple[np.ndarray, ...] = ()
    templates: np.ndarray | None = None

    @property
    def count(self) -> int:
        return len(self.parents[0]) if self.parents else 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self._starts)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.index, np.arange(self.count + 1))

    def take(self, rows: np.ndarray) -> "Groups":
        """The same groups, some now empty, with only these rows (in rising order)."""
        return replace(self, index=self.index[rows])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Sum the last axis within each innermost group."""
        sums = np.zeros((*values.shape[:-1], self.count))
        filled = self.sizes > 0
        if values.size:
            addends = values.astype(np.float32) if values.dtype == bool else values
            sums[..., filled] = np.add.reduceat(addends, self._starts[:-1][filled], axis=-1)
        return sums

    def means(self, values: np.ndarray) -> np.ndarray:
        return self.sums(values) / np.maximum(self.sizes, 1)

    def spread(self, per_group: np.ndarray) -> np.ndarray:
        """Each group's value, repeated for its rows."""
        return np.repeat(per_group, self.sizes, axis=-1)

    def above(self, depth: int) -> "Groups":
        """The same rows, without the levels inside `depth`."""
        index = self.index
        for parent in self.parents[:depth]:
            index = parent[index]
        return Groups(index, self.parents[depth:], self.templates if depth == 0 else None)

    def icc(self, values: np.ndarray) -> float:
        """The one-way ANOVA estimate for the innermost level; NaN where it is undefined."""
        rows, groups = len(values), int(np.count_nonzero(self.sizes))
        if groups < 2 or rows <= groups:
            return np.nan
        centred = values - values.mean()
        between = (self.sums(centred) ** 2 / np.maximum(self.sizes, 1)).sum()
        within = (centred @ centred - between) / (rows - groups)
        typical_size = (rows - (self.sizes**2).sum() / rows) / (groups - 1)
        variance = (between / (groups - 1) - within) / typical_size
        return float(variance / (variance + within)) if variance + within > 0 else np.nan
