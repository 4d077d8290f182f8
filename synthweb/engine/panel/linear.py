"""The linear models of Rashid, Drechsler and Mitra (2021), for one series of one column.

`x` is rows by features, and `person` gives each row's real person, or whoever stands in their
place. Parameters are plugged in, except those of RE and HYB, which are drawn from the posterior.
"""

from typing import Protocol

import numpy as np

from ..inference.regression import invert
from ..inference.survey import sum_by
from ..methods.groups import renumber

# The posterior of tau / sigma is found on a coarse grid, and then on a fine one around its mode.
RATIOS = np.append(0, np.geomspace(1e-3, 1e3, 60))
FINE_POINTS, NEGLIGIBLE = 100, 15


class LinearModel(Protocol):
    def draw(self, x: np.ndarray, person: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...


class _People:
    def __init__(self, person: np.ndarray) -> None:
        self.ids, self.index = renumber(person)
        self.sizes = np.bincount(self.index)

    def means(self, values: np.ndarray) -> np.ndarray:
        if values.ndim == 1:
            return np.bincount(self.index, values) / self.sizes
        return sum_by(self.index, values) / self.sizes[:, None]

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.means(values)[self.index]

    def look_up(self, fitted: "_People", values: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Each person's entry among the `fitted` people's `values`, or theirs in `others`."""
        at = np.searchsorted(fitted.ids, self.ids).clip(max=len(fitted.ids) - 1)
        return np.where(fitted.ids[at] == self.ids, values[at], others)


class Regression:
    """IGN: least squares on the rows as if unrelated. `absorbed` effects use up freedom."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, absorbed: int = 0, weights: np.ndarray | None = None
    ) -> None:
        self._centre, self._level = np.average(x, 0, weights), np.average(y, 0, weights)
        x = x - self._centre
        # What is constant leaves only rounding error, which must not be fitted.
        x[:, np.abs(x).max(axis=0) < 1e-6] = 0
        weighted = x.T if weights is None else x.T * weights
        inverse, _, rank = invert(weighted @ x)
        self.slopes = inverse @ (weighted @ y)
        residuals = y - self._level - x @ self.slopes
        self.variance = float(residuals @ residuals) / max(len(y) - rank - max(absorbed, 1), 1)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self._level + (x - self._centre) @ self.slopes

    def draw(self, x: np.ndarray, person: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(self.predict(x), np.sqrt(self.variance))


class DrawnMeans:
    """FE1: the within regression, around person means drawn from a regression of their own."""

    def __init__(self, x: np.ndarray, y: np.ndarray, person: np.ndarray) -> None:
        self._people = people = _People(person)
        self._x_means, self._y_means = people.means(x), people.means(y)
        self._within = Regression(people.centred(x), people.centred(y), len(people.ids))
        noise = self._within.variance / people.sizes
        self._spread = max(Regression(self._x_means, self._y_means).variance - noise.mean(), 0)
        weights = 1 / (self._spread + noise + 1e-12)
        self._between = Regression(self._x_means, self._y_means, weights=weights)

    def draw(self, x: np.ndarray, person: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        people = _People(person)
        around = people.centred(self._within.draw(x, person, rng))
        return self._means(people, people.means(x), rng)[people.index] + around

    def _means(self, people: _People, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        variances = self._spread + self._within.variance / people.sizes
        return rng.normal(self._between.predict(x), np.sqrt(variances))


class RealMeans(DrawnMeans):
    """FE2: FE1 around each person's real mean, which it therefore publishes."""

    def _means(self, people: _People, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return people.look_up(self._people, self._y_means, super()._means(people, x, rng))


class Dummies(DrawnMeans):
    """LSDV: an intercept for each person, with uncentred noise."""

    def _means(self, people: _People, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        slopes = self._within.slopes
        unseen = super()._means(people, x, rng) - x @ slopes
        intercepts = people.look_up(self._people, self._y_means - self._x_means @ slopes, unseen)
        return rng.normal(intercepts + x @ slopes, np.sqrt(self._within.variance / people.sizes))


class RandomEffects:
    """RE, under priors flat in the coefficients, log sigma and tau.

    The coefficients and effects are integrated out, which leaves one dimension to sample. So each
    file gets an independent draw from the posterior that a Gibbs sampler would converge to.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, person: np.ndarray) -> None:
        self._people = people = _People(person)
        self._level, x = y.mean(), self._design(x, people)
        values, vectors = np.linalg.eigh(x.T @ x)
        self._basis = (vectors / np.sqrt(values.clip(1e-300)))[:, values > 1e-9 * values.max()]
        both = np.column_stack([x @ self._basis, y - self._level])
        self._means, centred = people.means(both), people.centred(both)
        self._within, self._freedom = centred.T @ centred, max(len(y) - both.shape[1], 1)
        self._sizes, self._counts = np.unique(people.sizes, return_counts=True)
        blocks = [self._means[people.sizes == size] for size in self._sizes]
        self._between = np.array([block.T @ block for block in blocks])
        density = self._log_density(RATIOS)
        likely = np.flatnonzero(density > density.max() - NEGLIGIBLE)
        ends = RATIOS[np.clip([likely[0] - 1, likely[-1] + 1], 0, len(RATIOS) - 1)]
        self._ratios = np.linspace(ends[0], ends[1], FINE_POINTS)
        density = self._log_density(self._ratios)
        self._chances = np.exp(density - np.logaddexp.reduce(density))

    def _design(self, x: np.ndarray, people: _People) -> np.ndarray:
        return np.column_stack([np.ones(len(x)), x])

    def _roots(self, ratios: np.ndarray) -> np.ndarray:
        """Cholesky factors of the weighted Gram matrix of the design and the outcome."""
        weights = self._sizes / (1 + np.outer(ratios**2, self._sizes))
        gram = self._within + np.tensordot(weights, self._between, 1)
        return np.linalg.cholesky(gram + 1e-10 * np.diag(self._within.diagonal() + 1e-3))

    def _log_density(self, ratios: np.ndarray) -> np.ndarray:
        logs = np.log(np.diagonal(self._roots(ratios), axis1=1, axis2=2))
        inflation = np.log1p(np.outer(ratios**2, self._sizes)) @ self._counts
        return -inflation / 2 - logs[:, :-1].sum(axis=1) - self._freedom * logs[:, -1]

    def draw(self, x: np.ndarray, person: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        ratio = rng.choice(self._ratios, p=self._chances / self._chances.sum())
        root = self._roots(np.array([ratio]))[0]
        sigma = root[-1, -1] / np.sqrt(rng.chisquare(self._freedom))
        coefficients = np.linalg.solve(root[:-1, :-1].T, rng.normal(root[-1, :-1], sigma))
        reliability = 1 - 1 / (1 + self._people.sizes * ratio**2)
        residuals = self._means @ np.append(-coefficients, 1)
        effects = rng.normal(reliability * residuals, ratio * sigma * np.sqrt(1 - reliability))
        people = _People(person)
        effects = people.look_up(
            self._people, effects, rng.normal(0, ratio * sigma, len(people.ids))
        )
        fixed = self._level + self._design(x, people) @ (self._basis @ coefficients)
        return rng.normal(fixed + effects[people.index], sigma)


class Hybrid(RandomEffects):
    """HYB: RE with each person's means of the predictors as further ones."""

    def _design(self, x: np.ndarray, people: _People) -> np.ndarray:
        return np.column_stack([np.ones(len(x)), x, people.means(x)[people.index]])
