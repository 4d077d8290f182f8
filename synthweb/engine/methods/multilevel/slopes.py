"""Gaps and slopes that differ from school to school, under the minimum size."""

import numpy as np

from ..effects import draw_effects
from ..groups import Groups

MOST_SLOPES = 3
FEWEST_GROUPS = 10
EVIDENCE_Z = 2.5


def varying_features(x: np.ndarray, residuals: np.ndarray, groups: Groups) -> np.ndarray:
    """The features whose within-group slope clearly varies between groups."""
    if np.count_nonzero(groups.sizes > 1) < FEWEST_GROUPS or not len(x):
        return np.arange(0)
    residuals = _within(residuals, groups)
    excess, error = np.empty((2, len(x)))
    # One feature at a time stays in the processor's cache.
    for position, feature in enumerate(x):
        products = _within(feature, groups) * residuals
        # Products of different people's scores: their mean is zero whatever the spread of each.
        own = groups.sums(np.square(products))
        excess[position] = (groups.sums(products) ** 2 - own).sum()
        error[position] = np.sqrt(2 * own @ own) + 1e-6
    best = np.argsort(-excess / error, kind="stable")[:MOST_SLOPES]
    return best[excess[best] > EVIDENCE_Z * error[best]]


class Slope:
    """One feature's slope in each group, as a departure from the statewide one."""

    def __init__(
        self,
        feature: np.ndarray,
        residuals: np.ndarray,
        groups: Groups,
        observed: np.ndarray,
        minimum: int,
    ) -> None:
        self._centres = groups.means(feature)
        centred = feature - groups.spread(self._centres)
        products = centred * _within(residuals, groups)
        squares = centred**2
        scatter, score = groups.sums(squares), groups.sums(products)
        own = groups.sums(products**2)
        pairs = (scatter**2 - groups.sums(squares**2)).sum()
        self._variance = max(float((score**2 - own).sum() / max(pairs, 1e-6)), 0)
        noise = max(own.sum() / max(scatter.sum(), 1e-6), 1e-9)
        self._estimates = score / np.maximum(scatter, 1e-6)
        reliability = self._variance * scatter / (self._variance * scatter + noise)
        self.fitted = groups.spread(reliability * self._estimates) * centred
        self.explained = self._variance * scatter.sum() / len(feature)
        # A gap is two small groups' means, so both sides must reach the minimum.
        above = groups.sums(observed & (centred > 0))
        below = groups.sums(observed & (centred < 0))
        self._reliability = np.where(np.minimum(above, below) >= minimum, reliability, 0)

    def draw(
        self, feature: np.ndarray, groups: Groups, rng: np.random.Generator, *, proper: bool
    ) -> np.ndarray:
        estimates, reliability = self._estimates, self._reliability
        if groups.templates is not None:
            estimates = reliability = np.zeros(groups.count)
        slopes = draw_effects(estimates, reliability, self._variance, rng, sharpen=not proper)
        # Imputation draws a few rows of each group, whose own mean is no centre.
        centres = self._centres if proper else groups.means(feature)
        return groups.spread(slopes) * (feature - groups.spread(centres))


def _within(values: np.ndarray, groups: Groups) -> np.ndarray:
    return values.astype(np.float32, copy=False) - groups.spread(
        groups.means(values).astype(np.float32)
    )
