"""A classification or regression tree, with donors from its leaves (Reiter 2005)."""

from functools import partial

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from .donors import Partition, Sample, donor_method


def grow_tree(sample: Sample, rng: np.random.Generator, features_tried: float = 1) -> Partition:
    """For a yes/no answer, least squares chooses the same splits as the Gini index."""
    tree = DecisionTreeRegressor(
        min_samples_leaf=sample.cell_size,
        max_features=float(features_tried),
        random_state=int(rng.integers(2**31)),
    )
    with config_context(skip_parameter_validation=True):
        tree.fit(sample.x, sample.y, check_input=False)
    return partial(tree.apply, check_input=False)


def grow_cart(sample: Sample, rng: np.random.Generator) -> list[Partition]:
    return [grow_tree(sample, rng)]


fit_number, fit_levels = donor_method(grow_cart)
