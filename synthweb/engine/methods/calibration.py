"""Matching a few statewide statistics of a synthetic column to the real ones."""

from collections.abc import Callable

import numpy as np

FEWEST_GROUPS = 5


def tune(miss: Callable[[float], float], gradient: float, tolerance: float, most: float) -> float:
    """The factor, between 1/`most` and `most`, at which a rising function crosses zero.

    `gradient` is a guess at its slope near 1. Each call is a pass over the rows, so a secant
    search of a few steps keeps the best factor that it saw.
    """
    factor, error = 1.0, miss(1.0)
    best = (abs(error), factor)
    for _ in range(4):
        if not abs(error) > tolerance or not gradient > 0:
            break
        proposal = float(np.clip(factor - error / gradient, 1 / most, most))
        if proposal == factor:
            break
        new_error = miss(proposal)
        measured = (new_error - error) / (proposal - factor)
        gradient = float(np.clip(measured, gradient / 3, gradient * 3))
        factor, error = proposal, new_error
        best = min(best, (abs(error), factor))
    return best[1]


def highest(latent: np.ndarray, count: int) -> np.ndarray:
    """Marks the `count` largest values."""
    if count <= 0:
        return np.zeros(len(latent), bool)
    return latent >= np.partition(latent, len(latent) - count)[len(latent) - count]


def rounded_count(share: float, rows: int, rng: np.random.Generator) -> int:
    """Rounded at random, so that the share is right on average however few the rows."""
    return min(rows, int(share * rows + rng.uniform(1e-6, 1 - 1e-6)))
