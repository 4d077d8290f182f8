"""Bringing back a sizeable subgroup whose synthetic mean is clearly off.

Each model is right on average, but what it misses about one kind of person adds up over the
columns. A difference that chance explains is left alone, so the files still vary as they should.
"""

from collections.abc import Sequence

import numpy as np

from ..plan.variables import Frame, Variable
from .contract import NumberTarget
from .margin import in_order_of
from .selection import spaced

MOST_LEVELS = 12
MINIMUMS_IN_A_SUBGROUP, FEWEST_PEOPLE = 10, 100
SAMPLE = 20_000
# A gap counts from this many standard errors, and this many of the subgroup's deviations.
CLEAR, WIDE = 4, 0.1
MOST_SHIFTS = 5


class SubgroupMeans:
    """The subgroups are the levels of `variables`. `target` holds the values of `rows`."""

    def __init__(
        self,
        variables: Sequence[Variable],
        frame: Frame,
        rows: np.ndarray,
        target: NumberTarget,
        minimum: int,
    ) -> None:
        self._margin = target.margin
        self._real: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        sample = spaced(len(rows), SAMPLE)
        rows, values, observed = rows[sample], target.values[sample], target.observed[sample]
        enough = max(FEWEST_PEOPLE, MINIMUMS_IN_A_SUBGROUP * minimum)
        for variable in variables:
            if 2 <= (levels := len(variable.levels)) <= MOST_LEVELS and variable.depth is None:
                cells = frame.state(variable.name)[rows] + 1
                sizes, means = _means(cells, values, levels + 1)
                variances = _variances(cells, values, sizes, means)
                sizeable = np.bincount(cells, observed, levels + 1) >= enough
                if sizeable.any():
                    self._real[variable.name] = sizes, np.where(sizeable, means, np.nan), variances

    def mended(self, draws: np.ndarray, known: Frame, rows: np.ndarray) -> np.ndarray:
        """`draws` for these rows, of which only the order counts."""
        sample = spaced(len(rows), SAMPLE)
        sampled = rows[sample].copy()
        cells = {name: known.state(name).take(sampled) + np.intp(1) for name in self._real}
        shifted = set()
        for _ in range(MOST_SHIFTS if cells else 0):
            latent = draws[sample]
            values = in_order_of(latent, self._margin.quantiles(len(latent)))
            worst = max((*self._worst(name, cells[name], values), name) for name in cells)
            clearness, gap, cell, name = worst
            # One shift falls short in a long tail, so a subgroup that has had one gets more.
            if clearness < (CLEAR / 3 if (name, cell) in shifted else CLEAR):
                break
            shifted.add((name, cell))
            inside = cells[name] == cell
            (variance, covariance), _ = np.cov(latent[inside], values[inside])
            if not covariance > 0:
                break
            shift = np.clip(gap * variance / covariance, -latent.std(), latent.std())
            draws = draws + shift * (known.state(name)[rows] + 1 == cell)
        return draws

    def _worst(self, name: str, cells: np.ndarray, values: np.ndarray) -> tuple[float, float, int]:
        real_sizes, real_means, real_variances = self._real[name]
        sizes, means = _means(cells, values, len(real_means))
        gaps = np.where(sizes >= FEWEST_PEOPLE / 2, np.nan_to_num(real_means - means), 0)
        gaps[gaps**2 < WIDE**2 * real_variances] = 0
        if not gaps.any():
            return 0, 0, 0
        variances = _variances(cells, values, sizes, means)
        noise = variances / np.maximum(sizes, 1) + real_variances / np.maximum(real_sizes, 1)
        clearness = np.abs(gaps) / np.sqrt(noise + 1e-300)
        cell = int(clearness.argmax())
        return clearness[cell], gaps[cell], cell


def _means(cells: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.bincount(cells, minlength=count)
    return sizes, np.bincount(cells, values, count) / np.maximum(sizes, 1)


def _variances(
    cells: np.ndarray, values: np.ndarray, sizes: np.ndarray, means: np.ndarray
) -> np.ndarray:
    return np.bincount(cells, (values - means[cells]) ** 2, len(sizes)) / np.maximum(sizes, 1)
