"""A stratified hot deck, with strata collapsed until each has enough donors.

The strata cross the predictors that the steward named, classes of the predicted value (the
adjustment cells of Andridge and Little 2010), and then the other predictors, strongest first.
"""

import numpy as np

from .donors import Partition, Sample, donor_method

HALVINGS_BY_PREDICTION = 5


class Strata:
    """Each round divides every stratum at its mean of a feature, if both parts are big enough."""

    def __init__(self, sample: Sample) -> None:
        x, size = sample.x, sample.cell_size
        others = np.arange(1 + sample.required, x.shape[1])
        strength = np.abs((sample.y - sample.y.mean()) @ x[:, others])
        strength /= x[:, others].std(axis=0) + 1e-6
        order = [
            *range(1, 1 + sample.required),
            *[0] * HALVINGS_BY_PREDICTION,
            *others[np.argsort(-strength, kind="stable")],
        ]
        self._rounds: list[tuple[int, np.ndarray]] = []
        strata = np.zeros(len(x), np.intp)
        for feature in order:
            sizes = np.bincount(strata)
            cuts = np.bincount(strata, x[:, feature]) / sizes
            above = np.bincount(strata, x[:, feature] > cuts[strata])
            cuts[np.minimum(above, sizes - above) < size] = np.inf
            if np.isfinite(cuts).any():
                self._rounds.append((feature, cuts))
                strata = _divide(strata, x[:, feature], cuts)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        strata = np.zeros(len(x), np.intp)
        for feature, cuts in self._rounds:
            strata = _divide(strata, x[:, feature], cuts)
        return strata


def _divide(strata: np.ndarray, values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    parts = 1 + np.isfinite(cuts)
    return (np.cumsum(parts) - parts)[strata] + (values > cuts[strata])


def grow_strata(sample: Sample, rng: np.random.Generator) -> list[Partition]:
    return [Strata(sample)]


fit_number, fit_levels = donor_method(grow_strata)
