"""The only source of privacy noise: OpenDP's exact samplers, on whole numbers, unseeded."""

from typing import Any

import numpy as np
from opendp import domains, measurements, measures, metrics, mod

from .accounting import gaussian_scale

# Scales are widened by this much, since OpenDP rounds the cost of each measurement up.
_ROUNDING = 1 + 1e-9
# A sum of real numbers is counted in this many steps to the most that one person can add.
_STEPS = 2**20

mod.enable_features("contrib")
_INTEGERS = domains.vector_domain(domains.atom_domain(T="i64"))


class Overspent(RuntimeError):
    """A mechanism asked for more than its budget. Nothing was measured."""


class Curator:
    """Answers questions until `rho` is spent, charging what OpenDP says that each costs.

    Sensitivities are given for one row. A person has at most `rows_per_person` of them.
    """

    def __init__(self, rho: float, rows_per_person: int = 1) -> None:
        self.rho = rho
        self.rows_per_person = rows_per_person
        self.spent = 0.0

    @property
    def left(self) -> float:
        return self.rho - self.spent

    def scale(self, rho: float, sensitivity: float = 1) -> float:
        """The standard deviation of the noise that `measure` adds at this cost."""
        return gaussian_scale(rho, sensitivity * self.rows_per_person) * _ROUNDING

    def measure(self, counts: np.ndarray, rho: float, sensitivity: float = 1) -> np.ndarray:
        """Add discrete Gaussian noise. One row moves `counts` by a length of `sensitivity`."""
        gaussian = measurements.make_gaussian(
            _INTEGERS, metrics.l2_distance(T="f64"), self.scale(rho, sensitivity)
        )
        noisy = self._ask(gaussian, float(sensitivity * self.rows_per_person), counts)
        return np.array(noisy, np.int64).reshape(counts.shape)

    def measure_sums(self, sums: np.ndarray, bound: float, rho: float) -> tuple[np.ndarray, float]:
        """Noisy sums, and the SD of their noise. One row moves `sums` by a length of `bound`."""
        step = bound / _STEPS
        # Rounding can move each sum by a step more, and floating point by far less than another.
        sensitivity = _STEPS + 2 * sums.size**0.5
        noisy = self.measure(np.rint(sums / step).astype(np.int64), rho, sensitivity)
        return noisy * step, self.scale(rho, sensitivity) * step

    def select(self, scores: np.ndarray, rho: float, sensitivity: int = 1) -> int:
        """The exponential mechanism. One row moves no score by more than `sensitivity`."""
        distance = sensitivity * self.rows_per_person
        noisy_max = measurements.make_noisy_max(
            _INTEGERS,
            metrics.linf_distance(T="i64"),
            measures.zero_concentrated_divergence(),
            self.scale(rho, sensitivity),
        )
        return self._ask(noisy_max, distance, scores)

    def _ask(self, measurement: mod.Measurement, distance: float, values: np.ndarray) -> Any:
        cost = measurement.map(distance)
        if cost > self.left:
            raise Overspent
        self.spent += cost
        return measurement(values.astype(np.int64, casting="safe").ravel())
