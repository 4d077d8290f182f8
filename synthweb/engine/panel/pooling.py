"""Statewide figures for each occasion, none of which rests on fewer people than the minimum."""

from collections.abc import Callable

import numpy as np

# Occasions are not pooled if they differ by this many standard errors more than chance would give.
UNLIKE = 4


def pooled_where_thin(
    totals: np.ndarray,
    weights: np.ndarray,
    variances: Callable[[np.ndarray], np.ndarray],
    people: np.ndarray,
    holders: np.ndarray,
    minimum: int,
) -> np.ndarray:
    """`totals` over `weights`, by occasion and figure. `variances` gives those of totals with
    certain expected values.

    The occasions on which a figure has too few `people` share one value. `holders` lists those
    figures and people, in two rows. If they are too few even together, the smallest of the other
    occasions joins them. A figure that cannot be had is NaN.
    """
    enough = people >= minimum
    together = np.bincount(np.unique(holders, axis=1)[0], minlength=people.shape[1])
    pooled = ~enough & (weights > 0)
    lacking = np.flatnonzero(together < minimum)
    smallest = np.where(enough, people, np.inf).argmin(axis=0)
    pooled[smallest[lacking], lacking] = True
    pooled[:, lacking] &= enough[:, lacking].any(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        shared = (totals * pooled).sum(axis=0) / (weights * pooled).sum(axis=0)
        expected = shared * weights
        misfit = np.where(pooled, (totals - expected) ** 2 / variances(expected), 0)
        freedom = pooled.sum(axis=0)
        alike = np.nansum(misfit, axis=0) <= freedom + UNLIKE * np.sqrt(2 * freedom)
        return np.where(pooled & alike, shared, np.where(enough, totals / weights, np.nan))
