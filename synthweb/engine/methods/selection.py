"""Choosing features where there are too many for the rows."""

from collections.abc import Callable

import numpy as np

SAMPLE = 20_000
COLLINEAR = 1e-4
SPARE_CANDIDATES = 60
# Beyond the first few, a feature must explain this share of the variance: a correlation of 0.02.
# Chance adds up over several outputs, so the bar rises with the root of their number.
FEW_FEATURES, SMALLEST_GAIN = 20, 0.0004


def spaced(count: int, most: int) -> slice:
    """At most about `most` of `count` rows, spread evenly over the groups."""
    return slice(None, None, max(1, round(count / most)))


def choose_features(x: np.ndarray, y: np.ndarray, most: int, required: int = 0) -> np.ndarray:
    """Positions of at most `most` features, by forward selection on `y` (outputs by rows)."""
    if len(x) <= max(most, required):
        return np.arange(len(x))
    sample = spaced(x.shape[1], SAMPLE)
    x, y = unit_rows(x[:, sample]), unit_rows(np.atleast_2d(y)[:, sample])

    def correlations(candidates: np.ndarray) -> np.ndarray:
        among = x[candidates]
        return among @ among.T

    return select_forwards(x @ y.T, correlations, most, required)


def select_forwards(
    cross: np.ndarray, correlations: Callable[[np.ndarray], np.ndarray], most: int, required: int
) -> np.ndarray:
    """From each feature's correlations with the outputs, and those among a shortlist of them."""
    order = np.argsort(-np.vecdot(cross, cross)[required:], kind="stable") + required
    candidates = np.append(np.arange(required), np.sort(order[: most + SPARE_CANDIDATES]))
    cross, gram = cross[candidates].astype(float), correlations(candidates).astype(float)
    places = min(max(most, required), len(candidates))
    # The rows of a Cholesky factor, pivoted on the best feature.
    unexplained, factor = gram.diagonal().copy(), np.zeros((places, len(candidates)))
    chosen: list[int] = []
    bar = SMALLEST_GAIN * np.sqrt(cross.shape[1])
    for place in range(places):
        gain = np.where(unexplained > COLLINEAR, np.vecdot(cross, cross), -1)
        best = int(np.argmax(gain / np.maximum(unexplained, COLLINEAR)))
        if place < required:
            best = place
        elif gain[best] < (bar * unexplained[best] if place >= FEW_FEATURES else 0):
            break
        chosen.append(best)
        if unexplained[best] > COLLINEAR:
            length = np.sqrt(unexplained[best])
            factor[place] = (gram[best] - factor[:place, best] @ factor[:place]) / length
            cross -= np.outer(factor[place], cross[best] / length)
            unexplained -= factor[place] ** 2
    return np.sort(candidates[chosen])


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    centred = (matrix - matrix.mean(axis=1, keepdims=True)).astype(np.float32, copy=False)
    lengths = np.sqrt(np.vecdot(centred, centred))
    centred *= (1 / np.where(lengths > 1e-3, lengths, np.inf))[:, None]
    return centred
