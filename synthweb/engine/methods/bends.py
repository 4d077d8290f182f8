"""Broken lines, for features whose effect is far from straight."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from .selection import spaced

MOST_BENDS = 2
BEND_SAMPLE = 8_000
BEND_BINS = 16
# A feature bends if its bins' residuals have this chi-square, and explain this share of them all.
BEND_EVIDENCE, BEND_SHARE = 60, 0.012
KNOT_SHARES = np.array([0.002, 0.03, 0.07, 0.12, 0.19, 0.28, 0.45, 0.65, 0.82, 0.94, 0.998])
PEOPLE_BETWEEN_KNOTS = 30
MOST_JUMPS = 4
# A jump must explain this many times the variance of one residual.
JUMP_EVIDENCE = 25


def find_bends(x: np.ndarray, residuals: np.ndarray) -> tuple[tuple[int, np.ndarray], ...]:
    """The features along which the residuals wander most, each with the knots of a broken line."""
    sample = spaced(len(residuals), BEND_SAMPLE)
    x, residuals = np.ascontiguousarray(x[:, sample]), residuals[sample]
    lows, highs = x.min(axis=1), x.max(axis=1)
    evidence, squares = np.zeros(len(x)), residuals**2
    least_noise = 5 * squares.mean() + 1e-12
    for feature in np.flatnonzero((highs > lows) & ((lows != 0) | (highs != 1))):
        scale = (BEND_BINS - 0.01) / (highs[feature] - lows[feature])
        bins = ((x[feature] - lows[feature]) * scale).astype(np.intp)
        noise = np.bincount(bins, squares) + least_noise
        evidence[feature] = (np.bincount(bins, residuals) ** 2 / noise).sum()
    bar = max(BEND_EVIDENCE, BEND_SHARE * len(residuals))
    best = np.argsort(-evidence, kind="stable")[:MOST_BENDS]
    return tuple(
        (int(feature), _knots(x[feature], residuals)) for feature in best[evidence[best] > bar]
    )


def _knots(values: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Either side of each jump, as at the age of leaving home, and at quantiles in between."""
    tree = DecisionTreeRegressor(
        max_leaf_nodes=MOST_JUMPS + 1,
        min_samples_leaf=PEOPLE_BETWEEN_KNOTS,
        min_impurity_decrease=JUMP_EVIDENCE * float(residuals.var()) / len(values),
        random_state=0,
    ).fit(values[:, None], residuals)
    rising = np.sort(values)
    jumps = np.searchsorted(rising, tree.tree_.threshold[tree.tree_.feature == 0], "right")
    ranks = [0, *jumps, *(jumps - 1)]
    for rank in (KNOT_SHARES * len(values)).astype(int):
        if np.abs(rank - np.array(ranks)).min() >= PEOPLE_BETWEEN_KNOTS:
            ranks.append(rank)
    return np.unique(rising[ranks])


def ramps(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """One term for each stretch between knots, rising across it from 0 to 1."""
    return np.clip((values - knots[:-1, None]) / np.diff(knots)[:, None], 0, 1)
