"""The real rows as states, which a method may look at only through the curator."""

from collections.abc import Sequence
from math import prod

import numpy as np

from .estimation import NoisyTable
from .graph import Clique, greedy_order
from .noise import Curator
from .states import States

# The mean size of Gaussian noise, in standard deviations.
MEAN_NOISE = (2 / np.pi) ** 0.5


class Tables:
    """`rows` is the noisy row count. `measured` gathers what the method pays for."""

    def __init__(
        self, cells: Sequence[np.ndarray], states: Sequence[States], rows: float, curator: Curator
    ) -> None:
        self.states, self.rows, self.curator = states, rows, curator
        self.sizes = [len(column) for column in states]
        # A column with one state has nothing to relate to the others.
        self.varying = [column for column, size in enumerate(self.sizes) if size > 1]
        self.measured: list[NoisyTable] = []
        self._codes = [
            column.of_cell.astype(np.int32)[own] for column, own in zip(states, cells, strict=True)
        ]
        self._counts: dict[Clique, np.ndarray] = {}

    def cells(self, clique: Clique) -> int:
        return prod(self.sizes[column] for column in clique)

    def measure(self, clique: Clique, rho: float) -> NoisyTable:
        noisy = self.curator.measure(self.real_counts(clique), rho).ravel().tolist()
        table = NoisyTable(columns=clique, counts=noisy, scale=self.curator.scale(rho))
        self.measured.append(table)
        return table

    def gain(self, clique: Clique, shares: np.ndarray, rho: float) -> int:
        """How far `shares` are from the real table, less the noise of measuring it at `rho`.

        One row moves this by at most one. It is confidential, and only for `Curator.select`.
        """
        expected = np.rint(self.rows * shares).astype(np.int64)
        return int(np.abs(self.real_counts(clique) - expected).sum()) - self.noise(clique, rho)

    def noise(self, clique: Clique, rho: float) -> int:
        """The summed error that measuring a table at `rho` is expected to leave."""
        return round(MEAN_NOISE * self.curator.scale(rho) * self.cells(clique))

    def order(self) -> list[int]:
        return greedy_order((table.columns for table in self.measured), self.sizes)

    def real_counts(self, clique: Clique) -> np.ndarray:
        if clique not in self._counts:
            index = self._codes[clique[0]]
            for column in clique[1:]:
                index = index * self.sizes[column] + self._codes[column]
            counts = np.bincount(index, minlength=self.cells(clique))
            self._counts[clique] = counts.reshape([self.sizes[column] for column in clique])
        return self._counts[clique]
