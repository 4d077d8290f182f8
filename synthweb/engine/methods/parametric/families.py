"""The families of a number: how each is fitted, and how it draws around its linear predictor.

`scatter` gives a latent value less the linear predictor; `values` maps latent values to the
column's scale, which only imputation needs.
"""

import numpy as np
from scipy.special import expit, logit

from ..contract import NumberTarget
from ..groups import Groups
from ..logit import Linearise, fit_reweighted, linear_predictor
from ..mixed import Solution
from ..regression import Fitted, Normal
from ..selection import spaced

MOST_CLASSES = 30
ROWS_FOR_CUTS = 2_000
ROWS_PER_TERM = 5
# Slopes and the cuts or dispersion are estimated in turn, and settle more slowly than either.
PASSES = 3
LARGEST_LOG_RATE = 25


class Linear(Normal):
    def __init__(self, target: NumberTarget) -> None:
        super().__init__(target.margin.scores(target.values))
        self._margin = target.margin

    def scatter(self, linear: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(0, np.sqrt(noise), len(linear))

    def values(self, latent: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._margin.unscore(latent)


class Ordinal:
    """Proportional odds (McCullagh 1980). A number with many values is cut into classes."""

    def __init__(self, target: NumberTarget) -> None:
        self._rising = np.sort(target.values)
        lowest = np.unique(self._rising)
        if len(lowest) > MOST_CLASSES:
            lowest = np.unique(self._rising[:: -(-len(self._rising) // MOST_CLASSES)])
        self.y: np.ndarray = np.searchsorted(lowest, target.values, "right") - 1
        self._sizes = np.bincount(self.y)
        self._shares = np.cumsum(self._sizes)[:-1] / len(self.y)
        self._cuts = logit(self._shares)
        self.most_terms = max(2, (len(self.y) - int(self._sizes.max())) // ROWS_PER_TERM)

    def fit(
        self, x: np.ndarray, context: np.ndarray, groups: Groups, start: Solution | None
    ) -> Fitted:
        return _fit(x, context, groups, start, self._linearise, np.zeros(len(self.y)))

    def scatter(self, linear: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
        return rng.logistic(size=len(linear))

    def values(self, latent: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        classes = np.searchsorted(self._cuts, latent)
        firsts = np.cumsum(self._sizes) - self._sizes
        return self._rising[firsts[classes] + rng.integers(self._sizes[classes])]

    def _linearise(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # The cuts are those at which the model gives each class its real share.
        typical = np.sort(linear)[spaced(len(linear), ROWS_FOR_CUTS)]
        for _ in range(5):
            below = expit(self._cuts[:, None] - typical)
            density = (below * (1 - below)).mean(axis=1) + 1e-9
            self._cuts += ((self._shares - below.mean(axis=1)) / density).clip(-2, 2)
        self._cuts.sort()
        edges = np.concatenate([[-np.inf], self._cuts, [np.inf]])
        lower, upper = expit(edges[self.y] - linear), expit(edges[self.y + 1] - linear)
        score = lower + upper - 1
        weights = np.maximum(lower * (1 - lower) + upper * (1 - upper), 1e-3)
        return weights, linear + score / weights


class Poisson:
    """Counts above the column's floor. If they vary more than a Poisson's, each person's rate
    varies too, which gives the negative binomial."""

    def __init__(self, target: NumberTarget) -> None:
        self._floor = float(target.values.min())
        self.y = target.values - self._floor
        self._dispersion = 0.0
        self.most_terms = max(2, int(np.count_nonzero(self.y)) // ROWS_PER_TERM)

    def fit(
        self, x: np.ndarray, context: np.ndarray, groups: Groups, start: Solution | None
    ) -> Fitted:
        guess = np.full(len(self.y), np.log(self.y.mean() + 1e-9))
        return _fit(x, context, groups, start, self._linearise, guess)

    def scatter(self, linear: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
        rates = _rates(linear)
        if self._dispersion > 1e-6:
            rates = rng.gamma(1 / self._dispersion, rates * self._dispersion)
        return np.log(rng.poisson(rates) + rng.uniform(1e-3, 1 - 1e-3, len(rates))) - linear

    def values(self, latent: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._floor + np.floor(np.exp(latent))

    def _linearise(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rates = _rates(linear)
        trust = 1 / (1 + self._dispersion * rates) ** 2
        excess = trust @ ((self.y - rates) ** 2 - self.y) / (trust @ rates**2)
        self._dispersion = float(np.clip(excess, 0, 100))
        weights = rates / (1 + self._dispersion * rates)
        return weights, linear + (self.y - rates) / rates


def _rates(linear: np.ndarray) -> np.ndarray:
    return np.exp(linear.clip(-LARGEST_LOG_RATE, LARGEST_LOG_RATE))


def _fit(
    x: np.ndarray,
    context: np.ndarray,
    groups: Groups,
    start: Solution | None,
    linearise: Linearise,
    linear: np.ndarray,
) -> Fitted:
    variances = None
    if start:
        linear, variances = linear_predictor(x, context, groups, start), start.variances
    for _ in range(1 if start else PASSES):
        solution, linear = fit_reweighted(x, context, groups, linearise, linear, variances)
        variances = solution.variances
    return Fitted(solution, *linearise(linear))
