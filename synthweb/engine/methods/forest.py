"""A random forest: each row takes a donor from a tree picked at random (Doove et al. 2014).

Groups are never predictors and trees are grown on samples, so memory does not grow with the file.
"""

import numpy as np

from .cart import grow_tree
from .donors import Partition, Sample, donor_method

TREES = 10
ROWS_TRIED = 0.5
FEATURES_TRIED = 0.5


def grow_forest(sample: Sample, rng: np.random.Generator) -> list[Partition]:
    # Without replacement, so that a leaf's size counts different people.
    size = max(1, round(ROWS_TRIED * len(sample.y)))
    samples = (rng.choice(len(sample.y), size, replace=False) for _ in range(TREES))
    return [
        grow_tree(sample._replace(x=sample.x[rows], y=sample.y[rows]), rng, FEATURES_TRIED)
        for rows in samples
    ]


fit_number, fit_levels = donor_method(grow_forest)
