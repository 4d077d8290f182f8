"""Linear, logistic and random-intercept regression on arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .survey import sum_by

COLLINEAR = 1e-11
NEWTON_STEPS = 25


@dataclass(frozen=True)
class Solution:
    """What both model-based and design-based variances are made from.

    The model-based covariance is `scale * bread`; each row's score is `x * residuals`.
    `estimable` is False for a coefficient that is collinear or runs off to infinity.
    """

    coefficients: np.ndarray
    bread: np.ndarray
    estimable: np.ndarray
    rank: int
    x: np.ndarray
    residuals: np.ndarray
    scale: float = 1


def linear(x: np.ndarray, y: np.ndarray, weights: np.ndarray, absorbed: int = 0) -> Solution:
    weighted = x.T * weights
    bread, estimable, rank = invert(weighted @ x)
    coefficients = bread @ (weighted @ y)
    # One step of refinement wins back the digits that the normal equations lose.
    coefficients += bread @ (weighted @ (y - x @ coefficients))
    errors = y - x @ coefficients
    scale = float(weights @ errors**2) / max(len(y) - rank - absorbed, 1)
    return Solution(coefficients, bread, estimable, rank, x, weights * errors, scale)


def linear_within(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> Solution:
    """A fixed effect for each of `groups` (numbered without gaps), swept out by centring."""
    both = np.column_stack([x, y])
    centred = both - _means(both, weights, groups)[groups]
    # A column that is constant within groups leaves only rounding error, which must not be fitted.
    centred[:, (centred**2).sum(axis=0) <= 1e-20 * (both**2).sum(axis=0)] = 0
    return linear(centred[:, :-1], centred[:, -1], weights, absorbed=int(groups.max()) + 1)


def random_intercept(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> Solution:
    """Restricted maximum likelihood, profiled over the ratio of the two variances."""
    from scipy.optimize import minimize_scalar

    both = np.column_stack([x, y - y.mean()])
    sizes, means = np.bincount(groups, weights), _means(both, weights, groups)
    centred = both - means[groups]
    within = (centred.T * weights) @ centred

    def deviance(log_ratio: float) -> float:
        inflation = 1 + sizes * np.exp(log_ratio)
        gram = within + (means.T * (sizes / inflation)) @ means
        bread, _, rank = invert(gram[:-1, :-1])
        residual = max(gram[-1, -1] - gram[-1, :-1] @ bread @ gram[-1, :-1], 1e-300)
        volume = np.linalg.slogdet(gram[np.ix_(basis, basis)])[1]
        return float((len(y) - rank) * np.log(residual) + np.log(inflation).sum() + volume)

    basis = _independent((x.T * weights) @ x)
    best = minimize_scalar(deviance, bounds=(-16, 10), method="bounded", options={"xatol": 1e-4})
    swept = 1 - 1 / np.sqrt(1 + sizes * np.exp(best.x))
    both -= (means * swept[:, None])[groups]
    return linear(both[:, :-1], both[:, -1] + y.mean() * (1 - swept[groups]), weights)


def logistic(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    start: np.ndarray | None = None,
    steps: int = NEWTON_STEPS,
) -> Solution:
    coefficients = np.zeros(x.shape[1]) if start is None else start
    reach = np.abs(x).max(axis=0)
    logits = x @ coefficients
    for _ in range(steps):
        chance = expit(logits)
        residuals = weights * (y - chance)
        bread, estimable, rank = invert((x.T * (weights * chance * (1 - chance))) @ x)
        step = bread @ (residuals @ x)
        moved = x @ step
        # Newton's method overshoots when it starts far away, so no logit moves far at once.
        damping = min(1, 5 / max(np.abs(moved).max(), 1e-12))
        coefficients, logits = coefficients + damping * step, logits + damping * moved
        if np.abs(moved).max() < 1e-6:
            break
    settled = np.abs(step) * reach < 1e-3
    return Solution(coefficients, bread, estimable & settled, rank, x, residuals)


def invert(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """A generalised inverse, which coefficients it determines, and the rank."""
    norms = np.sqrt(np.diag(gram))
    norms = np.where(norms > 0, norms, 1)
    scaling = np.outer(norms, norms)
    values, vectors = np.linalg.eigh(gram / scaling)
    kept = values > COLLINEAR
    inverse = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T / scaling
    return inverse, (vectors[:, ~kept] ** 2).sum(axis=1) < 1e-8, int(kept.sum())


def _independent(gram: np.ndarray) -> np.ndarray:
    """As many columns as can be chosen without collinearity."""
    from scipy.linalg import qr

    norms = np.sqrt(np.maximum(np.diag(gram), 1e-300))
    return qr(gram / np.outer(norms, norms), pivoting=True)[2][: invert(gram)[2]]


def _means(matrix: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return sum_by(groups, matrix * weights[:, None]) / np.bincount(groups, weights)[:, None]
