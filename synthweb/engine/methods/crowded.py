"""Predictors with too many levels for an indicator each, such as occupations.

Such a column enters a model as each level's mean of the outcome. A level counts only if the
minimum number of its people have an observed outcome.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

MOST_MEANS = 6
# The levels must explain this share of the variance, by this many standard errors.
SMALLEST_SHARE, EVIDENCE_Z = 0.02, 5


class Outcome(NamedTuple):
    rows: np.ndarray
    values: np.ndarray


class LevelMeans:
    """`states` holds each crowded column's levels, and `outcomes` have observed rows only."""

    def __init__(
        self, states: Mapping[str, np.ndarray], outcomes: list[Outcome], minimum: int
    ) -> None:
        found = [
            (*_shrunken_means(states[name][rows] + 1, values, minimum), name)
            for name in states
            for rows, values in outcomes
        ]
        found.sort(key=lambda each: -each[0])
        self._lookups = [(name, means) for share, means, name in found[:MOST_MEANS] if share]

    def features(self, states: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return [means.take(states[name] + 1, mode="clip")[None] for name, means in self._lookups]


def _shrunken_means(
    codes: np.ndarray, values: np.ndarray, minimum: int
) -> tuple[float, np.ndarray]:
    """The share of variance that the levels explain, 0 unless it is clear, and their means. The
    last mean is for levels beyond those seen."""
    sizes = np.bincount(codes, minlength=codes.max(initial=0) + 2)
    counted = sizes >= max(minimum, 2)
    counted[0] = False
    levels = int(counted.sum())
    if levels < 2 or not values.std() > 0:
        return 0, np.zeros(1, np.float32)
    scores = (values - values.mean()) / values.std()
    means = np.bincount(codes, scores, len(sizes)) / np.maximum(sizes, 1) * counted
    between = float(sizes @ means**2)
    noise = max(1 - between / len(values), 1e-6)
    share = (between - levels * noise) / sizes[counted].sum()
    if share < SMALLEST_SHARE or between / noise - levels < EVIDENCE_Z * np.sqrt(2 * levels):
        return 0, np.zeros(1, np.float32)
    return share, (means * sizes * share / (sizes * share + noise)).astype(np.float32)
