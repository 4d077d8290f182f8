"""A tree with large leaves, to catch the curves and unequal spread that the linear part misses."""

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from ..selection import spaced

SAMPLE = 4_000
MOST_LEAVES = 32
MOST_FEATURES = 8


class Leaves:
    def __init__(
        self,
        x: np.ndarray,
        coefficients: np.ndarray,
        fitted: np.ndarray,
        residuals: np.ndarray,
        leaf_size: int,
    ) -> None:
        sample = spaced(len(fitted), SAMPLE)
        self._tree = None
        if not len(x) or len(fitted[sample]) < 2 * leaf_size:
            return
        x, fitted, residuals = x[:, sample], fitted[sample], residuals[sample]
        residuals = residuals / (residuals.std() or 1)
        spread = np.abs(residuals) - np.abs(residuals).mean()
        deviations = x.std(axis=1)
        on_mean = np.abs(coefficients[: len(x)]) * deviations
        on_spread = 2 * np.abs(x @ spread) / len(spread) / (deviations + 1e-6)
        self._features = np.argsort(-np.maximum(on_mean, on_spread), kind="stable")[:MOST_FEATURES]
        # Residuals alone offer no first split, being unrelated to every feature; the fit does.
        outputs = np.column_stack([residuals, 1.5 * spread, 0.3 * fitted / (fitted.std() or 1)])
        self._tree = DecisionTreeRegressor(
            max_leaf_nodes=MOST_LEAVES, min_samples_leaf=leaf_size, random_state=0
        )
        with config_context(assume_finite=True, skip_parameter_validation=True):
            self._tree.fit(np.array(self._inputs(x, fitted)).T, outputs)

    @property
    def count(self) -> int:
        return self._tree.tree_.node_count if self._tree else 1

    def of(self, x: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        if self._tree is None:
            return np.zeros(len(fitted), np.intp)
        # For so small a tree, a pass for each split is three times as fast as `apply`.
        tree, inputs = self._tree.tree_, self._inputs(x, fitted)
        node = np.zeros(len(fitted), np.uint8)
        for split in np.flatnonzero(tree.children_left > 0).tolist():
            left, right = tree.children_left[split], tree.children_right[split]
            here = node == split
            above = here & (inputs[tree.feature[split]] > np.float32(tree.threshold[split]))
            node += here.view(np.uint8) * np.uint8(left - split)
            node += above.view(np.uint8) * np.uint8(right - left)
        return node.astype(np.intp)

    def _inputs(self, x: np.ndarray, fitted: np.ndarray) -> list[np.ndarray]:
        return [*(x[feature] for feature in self._features), fitted.astype(np.float32)]


def leaf_offsets(leaf: np.ndarray, residuals: np.ndarray, count: int) -> np.ndarray:
    """Each leaf's mean residual, shrunk by as much as the means look like noise."""
    sizes = np.bincount(leaf, minlength=count)
    sums = np.bincount(leaf, residuals, count)
    noise = residuals.var()
    signal = ((sums**2 / np.maximum(sizes, 1)).sum() - noise * np.count_nonzero(sizes)) / len(leaf)
    return sums / (sizes + noise / signal) if signal > 0 and noise > 0 else np.zeros(count)
