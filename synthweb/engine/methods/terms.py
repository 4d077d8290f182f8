"""The fixed terms of a regression: chosen features, group context, bends and products."""

from dataclasses import dataclass, replace

import numpy as np

from .bends import find_bends, ramps
from .contract import Predictors
from .selection import choose_features, spaced

# Each context term also fits chance, which synthesis then turns into noise in the groups' means.
# So beyond the strongest few, a term needs many more groups.
FIRST_CONTEXT_TERMS, GROUPS_PER_FIRST_TERM, GROUPS_PER_CONTEXT_TERM = 5, 5, 25
# An amount with less spread than this among a model's rows, as age has among infants, is
# standardised again. Otherwise the prior on its coefficient would flatten it.
NARROW, WIDEST_ZOOMED = 0.2, 4
MOST_PRODUCTS = 8
PRODUCT_SAMPLE = 25_000
# Hundreds of products are screened, so the bar is high. It also takes 16 people to reach it.
PRODUCT_Z = 4.0
# Products of unbounded features would extrapolate wildly.
PRODUCT_RANGE = 2.5


@dataclass(frozen=True)
class Terms:
    features: np.ndarray
    context: np.ndarray
    # Each narrow feature's position, centre and spread.
    zooms: tuple[tuple[int, float, float], ...] = ()
    products: tuple[tuple[int, int], ...] = ()
    bends: tuple[tuple[int, np.ndarray], ...] = ()

    @property
    def curved(self) -> bool:
        return bool(self.products or self.bends)

    @classmethod
    def choose(cls, predictors: Predictors, y: np.ndarray, most: int, minimum: int) -> "Terms":
        """An indicator that sets apart fewer than `minimum` of these rows is left out, as its
        coefficient would hand their values back."""
        groups = predictors.groups
        filled = groups.sizes > 0
        count = int(filled.sum())
        room = min((count - 2) // GROUPS_PER_FIRST_TERM, FIRST_CONTEXT_TERMS)
        room = max(room, count // GROUPS_PER_CONTEXT_TERM)
        context = np.arange(0)
        if room > 0:
            context = choose_features(predictors.context[:, filled], groups.means(y)[filled], room)
        x, rows = predictors.x, predictors.rows
        sums, squares = x @ np.ones(rows, np.float32), np.vecdot(x, x)
        indicator = (sums == squares) & (sums == np.round(sums))
        usable = np.flatnonzero(~indicator | (np.minimum(sums, rows - sums) >= minimum))
        required = int((usable < predictors.required).sum())
        features = (
            usable[choose_features(x[usable], y, most, required)] if len(usable) > most else usable
        )
        narrow = ~indicator & (squares / rows - (sums / rows) ** 2 < NARROW**2)
        zooms = (
            (int(position), *_centre_and_spread(x[features[position]], minimum))
            for position in np.flatnonzero(narrow[features])
        )
        return cls(features, context, tuple(zoom for zoom in zooms if zoom[2] > 0))

    def design(self, predictors: Predictors) -> tuple[np.ndarray, np.ndarray]:
        x = predictors.x if len(self.features) == len(predictors.x) else predictors.x[self.features]
        if self.zooms:
            x = x.copy()
            for position, centre, spread in self.zooms:
                x[position] = ((x[position] - centre) / spread).clip(-WIDEST_ZOOMED, WIDEST_ZOOMED)
        more = [ramps(x[feature], knots) for feature, knots in self.bends]
        if self.products:
            left, right = np.array(self.products).T
            more.append(_bounded(x[left]) * _bounded(x[right]))
        return np.concatenate([x, *more]) if more else x, predictors.context[self.context]

    def with_curves(self, x: np.ndarray, residuals: np.ndarray) -> "Terms":
        """Add the bends, squares and interactions that the residuals clearly call for."""
        sample = spaced(len(residuals), PRODUCT_SAMPLE)
        centred = _bounded(x[:, sample])
        centred -= centred.mean(axis=1, keepdims=True)
        weighted = centred * residuals[sample].astype(np.float32)
        score = weighted @ centred.T
        weighted *= centred
        strength = np.triu(score**2 / (weighted @ weighted.T + 1e-3))
        best = np.argsort(-strength, axis=None, kind="stable")[:MOST_PRODUCTS]
        best = best[strength.flat[best] > PRODUCT_Z**2]
        products = tuple(divmod(int(flat), len(x)) for flat in best)
        return replace(self, products=products, bends=find_bends(x, residuals))


def _centre_and_spread(values: np.ndarray, minimum: int) -> tuple[float, float]:
    """The spread is 0 unless enough rows differ from the usual value."""
    centre = float(np.median(values))
    varied = np.count_nonzero(values != centre) >= minimum
    return centre, float(values.std(dtype=float)) if varied else 0.0


def _bounded(x: np.ndarray) -> np.ndarray:
    return np.clip(x, -PRODUCT_RANGE, PRODUCT_RANGE)
