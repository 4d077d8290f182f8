"""Which levels each row may take."""

from dataclasses import dataclass

import numpy as np

from .groups import renumber

FREE = -1


@dataclass(frozen=True)
class Allowed:
    """Row i may take the levels marked in `patterns[index[i]]`.

    Rows share a few patterns, so this stays small for a column with thousands of levels.
    """

    patterns: np.ndarray
    index: np.ndarray

    @classmethod
    def everything(cls, rows: int, levels: int) -> "Allowed":
        return cls(np.ones((1, levels), bool), np.zeros(rows, np.intp))

    def take(self, rows: np.ndarray) -> "Allowed":
        return Allowed(self.patterns, self.index[rows])

    def any_of(self, levels: np.ndarray) -> np.ndarray:
        return np.take(self.patterns[:, levels].any(axis=1), self.index)

    def permits(self, values: np.ndarray) -> np.ndarray:
        if self.patterns.all():
            return np.ones(len(values), bool)
        return self.patterns[self.index, values]

    def forced(self) -> np.ndarray:
        """Each row's only level, or FREE where it has a choice."""
        only = np.where(self.patterns.sum(axis=1) == 1, self.patterns.argmax(axis=1), FREE)
        return only[self.index]

    def draw(self, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A permitted level for each row, by positive `weights` for all patterns or for each."""
        running = np.cumsum(self.patterns * weights, axis=1)
        running = running / running[:, -1:] + np.arange(len(running))[:, None]
        chance = self.index + rng.uniform(1e-9, 1 - 1e-9, len(self.index))
        return np.searchsorted(running.ravel(), chance) % self.patterns.shape[1]

    def narrowed(self, other: "Allowed") -> "Allowed":
        """What both allow. Where that is nothing, this one wins."""
        pairs, index = renumber(self.index * len(other.patterns) + other.index)
        mine = self.patterns[pairs // len(other.patterns)]
        both = mine & other.patterns[pairs % len(other.patterns)]
        return Allowed(np.where(both.any(axis=1, keepdims=True), both, mine), index)
