"""Quantile regression (Koenker and Bassett 1978), for numbers whose spread and tails depend on
the predictors, such as earnings. Categories have no quantiles, and are drawn from mixed logits.
"""

from functools import partial

import numpy as np
from scipy.special import ndtr

from .adjusted import AdjustedNumber, Inputs
from .contract import Options
from .levels import Levels
from .logit import MixedLogit
from .selection import choose_features

# The quantiles that are fitted, as normal deviates. Lines between and beyond them are straight.
KNOTS = np.linspace(-2.4, 2.4, 13)
MOST_ROWS = 20_000
MOST_FEATURES = 16
# A rare level's extreme quantile would be one person's value. This ridge pulls each quantile's
# slopes towards the mean's, about as hard as that many people in the middle would.
PRIOR_PEOPLE = 10
MOST_STEPS = 40


class QuantileLines:
    """The index carries each predictor's mean effect; the lines add how it varies by quantile."""

    def __init__(
        self,
        inputs: Inputs,
        y: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        previous: "QuantileLines | None" = None,
    ) -> None:
        errors = y - inputs.index
        self._scale = float(errors.std()) or 1.0
        self._features: np.ndarray
        if previous:
            self._features = previous._features
        else:
            shape = np.array([np.abs(errors - errors.mean()), np.sign(errors - np.median(errors))])
            self._features = choose_features(inputs.x, shape, MOST_FEATURES, inputs.required)
        rows = np.sort(rng.permutation(len(y))[:MOST_ROWS])
        x = inputs.x[self._features][:, rows]
        self._centres = x.mean(axis=1, keepdims=True)
        # Random weights make the fit a draw from its posterior, as imputation needs.
        weights = rng.standard_exponential(len(rows)) if options.proper else np.ones(len(rows))
        self._lines = fit_quantiles(
            self._design(x), errors[rows] / self._scale, ndtr(KNOTS), weights, PRIOR_PEOPLE
        )

    def draw(self, inputs: Inputs, rng: np.random.Generator) -> np.ndarray:
        # Sorting uncrosses the lines (Chernozhukov, Fernandez-Val and Galichon 2010).
        quantiles = np.sort(self._design(inputs.x[self._features]).T @ self._lines.T, axis=1)
        rows = np.arange(len(quantiles))
        places = (rng.standard_normal(len(rows)) - KNOTS[0]) / (KNOTS[1] - KNOTS[0])
        below = places.clip(0, len(KNOTS) - 2).astype(np.intp)
        low, high = quantiles[rows, below], quantiles[rows, below + 1]
        return inputs.index + self._scale * (low + (places - below) * (high - low))

    def _design(self, x: np.ndarray) -> np.ndarray:
        return np.vstack([np.ones(x.shape[1]), x - self._centres], dtype=np.float32)


def fit_quantiles(
    x: np.ndarray, y: np.ndarray, shares: np.ndarray, weights: np.ndarray, prior_people: float
) -> np.ndarray:
    """Coefficients, quantiles by features, for `x` with a row of ones first and `y` of unit spread.

    The check loss is rounded at its corner, so that all quantiles can be fitted in one descent.
    """
    from scipy.optimize import minimize

    width = np.float32(0.3 * ((len(x) + np.log(len(y))) / len(y)) ** 0.5)
    ridge = np.append(0, np.full(len(x) - 1, 0.4 * prior_people))
    curvature = 0.4 * (x * weights) @ x.T + np.diag(ridge + 1e-6)
    whiten = np.linalg.inv(np.linalg.cholesky(curvature))
    start = np.zeros((len(shares), len(x)))
    start[:, 0] = np.quantile(y, shares)
    tilt = (shares - 0.5)[:, None].astype(np.float32)
    y, weights = y.astype(np.float32), weights.astype(np.float32)

    def lines_at(point: np.ndarray) -> np.ndarray:
        return start + point.reshape(start.shape) @ whiten

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        lines = lines_at(point)
        errors = y - lines.astype(np.float32) @ x
        sizes = np.sqrt(errors**2 + width**2)
        total = ((sizes / 2 + tilt * errors) * weights).sum(dtype=float)
        gradient = ridge * lines - ((errors / sizes / 2 + tilt) * weights) @ x.T
        return total + (ridge * lines**2).sum() / 2, (gradient @ whiten.T).ravel()

    settings = {"maxfun": MOST_STEPS, "gtol": 0.03}
    best = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=settings)
    return lines_at(best.x)


fit_number = partial(AdjustedNumber, learn=QuantileLines)
fit_levels = partial(Levels, fit_answer=MixedLogit, fit_number=fit_number)
