"""Recalibrating synthetic survey weights by raking (Deville and Särndal 1992)."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ..methods.features import Features
from ..methods.margin import in_order_of
from ..plan.constraints import about, number_limits
from ..plan.plan import Plan
from ..plan.variables import Frame, Variable

STEPS = 4
REORDERINGS, NARROWINGS = 2, 6
# A mean that rests on few people is only partly met, which keeps their weights in bounds.
PRIOR_PEOPLE = 5
LARGEST_FACTOR = 3
# A column that follows the weight this closely is another weight, such as a replicate.
ALIKE = 0.9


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
        weights = np.nan_to_num(real.numbers[weight.name])
        self._others = [
            each
            for each in plan.variables
            if each is not weight and _moves_with(weights, each, plan, real)
        ]
        moved = {each.name for each in (weight, *self._others)}
        self._positions = features.positions(name for name in plan.sequence if name not in moved)
        self._means = _weighted_means(features.matrix(self._positions), weights)
        self._total = weights.mean() * people

    def apply(self, drawn: Frame, features: Features) -> None:
        weight, before = self._weight, drawn.numbers[self._weight.name]
        x, raked = features.matrix(self._positions), np.nan_to_num(before)
        rising = np.sort(raked)
        # Raking spreads the weights, which would widen every interval. So at first only its order
        # is kept, with the weights as they were drawn, and then its spread is taken out again.
        for _ in range(REORDERINGS):
            raked = in_order_of(_raked(raked, x, self._means), rising)
        for _ in range(NARROWINGS):
            raked = _narrowed(_raked(raked, x, self._means), rising)
        scaled = raked * self._total / raked.sum()
        if self._step:
            scaled = np.round(scaled / self._step) * self._step
        scaled = weight.rounded(np.maximum(scaled, self._step or weight.unit))
        if limits := number_limits(self._rules, drawn, weight):
            scaled = np.clip(scaled, *limits)
        drawn.numbers[weight.name] = np.where(before > 0, scaled, before)
        factors = np.divide(scaled, before, out=np.ones(len(before)), where=before > 0)
        for other in self._others:
            rows = np.flatnonzero(drawn.states[other.name] == other.open)
            values = drawn.numbers[other.name][rows]
            values = in_order_of(values * factors[rows], np.sort(values))
            drawn.put(other, rows, drawn.states[other.name][rows], values)


def _moves_with(weights: np.ndarray, variable: Variable, plan: Plan, real: Frame) -> bool:
    """Raking to another weight's mean would only stretch this one. It follows instead."""
    if variable.open < 0 or variable.redrawn is not None or variable.depth is not None:
        return False
    rules = (each.finding for each in about(plan.constraints, variable.name))
    if any(rule.declared or rule.kind not in ("skip", "exclusion") for rule in rules):
        return False
    rows = real.states[variable.name] == variable.open
    values, weights = real.numbers[variable.name][rows], weights[rows]
    if len(values) < 3 or not (values.std() > 0 and weights.std() > 0):
        return False
    return bool(np.corrcoef(values, weights)[0, 1] > ALIKE)


def _narrowed(weights: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Drawn towards their mean until they vary no more than `like`. Zeros stay."""
    own, like = weights[weights > 0], like[like > 0]
    share = min(like.std() / like.mean() * own.mean() / max(own.std(), 1e-300), 1)
    return np.where(weights > 0, own.mean() + share * (weights - own.mean()), 0)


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
