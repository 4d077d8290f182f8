"""Recalibrating synthetic survey weights by raking (Deville and Särndal 1992)."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ..methods.features import Features
from ..plan.constraints import number_limits
from ..plan.plan import Plan
from ..plan.variables import Frame, Variable

STEPS = 4
REORDERINGS = 2
# A mean that rests on few people is only partly met, which keeps their weights in bounds.
PRIOR_PEOPLE = 5
LARGEST_FACTOR = 3


class Recalibration:
    """Makes a file's weights add up to the real population, with its real weighted means.

    `people` is the size of the kernel, of which `real` may be a part. The weights stay multiples
    of `step`, and within the steward's rules.
    """

    def __init__(
        self,
        weight: Variable,
        plan: Plan,
        real: Frame,
        features: Features,
        people: float,
        step: float | None = None,
    ) -> None:
        self._weight, self._step = weight, step
        self._rules = [each for each in plan.constraints if each.finding.declared]
        self._positions = features.positions(name for name in plan.sequence if name != weight.name)
        weights = np.nan_to_num(real.numbers[weight.name])
        self._means = _weighted_means(features.matrix(self._positions), weights)
        self._total = weights.mean() * people

    def apply(self, drawn: Frame, features: Features) -> None:
        weight, before = self._weight, drawn.numbers[self._weight.name]
        x, raked = features.matrix(self._positions), np.nan_to_num(before)
        rising = np.sort(raked)
        # Raking spreads the weights, which would widen every interval. So its order is kept, with
        # the weights as they were drawn, and little is left for the last raking to do.
        for _ in range(REORDERINGS):
            raked[np.argsort(_raked(raked, x, self._means), kind="stable")] = rising
        raked = _raked(raked, x, self._means)
        scaled = raked * self._total / raked.sum()
        if self._step:
            scaled = np.round(scaled / self._step) * self._step
        scaled = weight.rounded(np.maximum(scaled, self._step or weight.unit))
        if limits := number_limits(self._rules, drawn, weight):
            scaled = np.clip(scaled, *limits)
        drawn.numbers[weight.name] = np.where(before > 0, scaled, before)


def _weighted_means(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return x @ (weights / weights.sum()).astype(np.float32)


def _raked(weights: np.ndarray, x: np.ndarray, means: np.ndarray) -> np.ndarray:
    if not len(x):
        return weights
    centred = x - _weighted_means(x, weights)[:, None]
    scaled = centred * np.sqrt(weights / weights.sum()).astype(np.float32)
    covariance = (scaled @ scaled.T).astype(float)
    ridge = PRIOR_PEOPLE / len(weights) + 1e-4 * covariance.diagonal()
    factor = cho_factor(covariance + np.diag(ridge))
    tilt, result, bound = np.zeros(len(x)), weights, np.log(LARGEST_FACTOR)
    for _ in range(STEPS):
        tilt += cho_solve(factor, means - _weighted_means(x, result) - ridge * tilt)
        result = weights * np.exp(np.clip(tilt.astype(np.float32) @ centred, -bound, bound))
    return result
