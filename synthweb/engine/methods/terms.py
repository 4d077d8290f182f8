"""The fixed terms of a regression: chosen features, group context and products of features."""

from dataclasses import dataclass, replace

import numpy as np

from .contract import Predictors
from .selection import choose_features, spaced

GROUPS_PER_CONTEXT_TERM = 5
MOST_PRODUCTS = 8
PRODUCT_SAMPLE = 30_000
# Hundreds of products are screened, so the bar is high. It also takes 16 people to reach it.
PRODUCT_Z = 4.0
# Products of unbounded features would extrapolate wildly.
PRODUCT_RANGE = 2.5


@dataclass(frozen=True)
class Terms:
    features: np.ndarray
    context: np.ndarray
    products: tuple[tuple[int, int], ...] = ()

    @classmethod
    def choose(cls, predictors: Predictors, y: np.ndarray, most: int) -> "Terms":
        groups = predictors.groups
        filled = groups.sizes > 0
        room = int(filled.sum() - 2) // GROUPS_PER_CONTEXT_TERM
        context = np.arange(0)
        if room > 0:
            context = choose_features(predictors.context[:, filled], groups.means(y)[filled], room)
        return cls(choose_features(predictors.x, y, most, predictors.required), context)

    def design(self, predictors: Predictors) -> tuple[np.ndarray, np.ndarray]:
        x = predictors.x if len(self.features) == len(predictors.x) else predictors.x[self.features]
        if self.products:
            left, right = np.array(self.products).T
            x = np.concatenate([x, _bounded(x[left]) * _bounded(x[right])])
        return x, predictors.context[self.context]

    def with_products(self, x: np.ndarray, residuals: np.ndarray) -> "Terms":
        """Add the squares and interactions that the residuals clearly call for."""
        sample = spaced(len(residuals), PRODUCT_SAMPLE)
        centred = _bounded(x[:, sample])
        centred -= centred.mean(axis=1, keepdims=True)
        weighted = centred * residuals[sample].astype(np.float32)
        score = weighted @ centred.T
        variance = np.square(weighted) @ np.square(centred).T
        strength = np.triu(score**2 / (variance + 1e-3))
        best = np.argsort(-strength, axis=None, kind="stable")[:MOST_PRODUCTS]
        best = best[strength.flat[best] > PRODUCT_Z**2]
        return replace(self, products=tuple(divmod(int(flat), len(x)) for flat in best))


def _bounded(x: np.ndarray) -> np.ndarray:
    return np.clip(x, -PRODUCT_RANGE, PRODUCT_RANGE)
