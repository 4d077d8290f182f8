"""The linear mixed model with nested random intercepts, solved from sufficient statistics.

The rows are touched once, for a Gram matrix and the group sums. The group effects are then
eliminated level by level, and the variances follow the REML fixed point of Schall (1991).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri

from .groups import Groups

STARTING_VARIANCE = 0.1
SMALLEST_VARIANCE = 1e-6
LARGEST_VARIANCE = 25.0
VARIANCE_STEPS = 12
# Float32 rounding leaves collinear features with a Gram matrix that is not quite positive.
GRAM_JITTER = 2e-5


@dataclass(frozen=True)
class Solution:
    """`coefficients` are for the features, then the context, then the intercept.

    `variances` are those of the group effects, innermost first, and `freedom` the degrees of
    freedom behind each. `effects` are the groups' total effects, shrunk, using everyone's data.
    """

    coefficients: np.ndarray
    variances: np.ndarray
    noise: float
    freedom: np.ndarray
    effects: np.ndarray
    factor: np.ndarray

    def draw_coefficients(self, rng: np.random.Generator) -> np.ndarray:
        shocks = rng.standard_normal(len(self.coefficients))
        return self.coefficients + solve_triangular(self.factor, shocks, check_finite=False)

    def draw_variances(self, rng: np.random.Generator) -> np.ndarray:
        freedom = np.maximum(self.freedom, 4)
        return self.variances * freedom / rng.chisquare(freedom)


def predict(
    x: np.ndarray, context: np.ndarray, groups: Groups, coefficients: np.ndarray
) -> np.ndarray:
    """The fixed part of the model for each row."""
    by_group = coefficients[len(x) : -1] @ context + coefficients[-1]
    return coefficients[: len(x)].astype(np.float32) @ x + groups.spread(by_group)


class MixedSystem:
    """One design and set of weights, which can be solved for several responses.

    `prior_precision` is the ridge on every coefficient but the intercept.
    """

    def __init__(
        self,
        x: np.ndarray,
        context: np.ndarray,
        groups: Groups,
        prior_precision: float,
        weights: np.ndarray | None = None,
    ) -> None:
        self.x, self.groups, self.weights = x, groups, weights
        if weights is None:
            gram, sums, self.mass = x @ x.T, groups.sums(x), groups.sizes.astype(float)
        else:
            root = np.sqrt(weights).astype(np.float32)
            weighted = x * root
            gram = weighted @ weighted.T
            weighted *= root
            sums, self.mass = groups.sums(weighted), groups.sums(weights)
        self.means = sums / np.maximum(self.mass, 1e-12)
        self.within = gram - self.means @ sums.T + np.diag(GRAM_JITTER * gram.diagonal())
        self.between = np.vstack([self.means, context, np.ones(groups.count)])
        self._uppers = [Groups(parent, (np.arange(parent[-1] + 1),)) for parent in groups.parents]
        self.ridge = np.append(np.full(len(self.between) - 1, prior_precision), 1e-6)

    def solve(
        self,
        response: np.ndarray,
        variances: np.ndarray | None = None,
        noise: float = 1.0,
        *,
        rounds: int = 0,
        estimate_noise: bool = False,
    ) -> Solution:
        """Each of up to `rounds` rounds solves for the coefficients and then for the variances.
        With none, the variances stay as given."""
        weighted = response if self.weights is None else response * self.weights
        group_sums = self.groups.sums(weighted)
        group_means = group_sums / np.maximum(self.mass, 1e-12)
        cross = self.x @ weighted.astype(np.float32) - self.means @ group_sums
        scatter = float(weighted @ response - group_means @ group_sums)
        if variances is None:
            variances = np.full(len(self.groups.parents), STARTING_VARIANCE)
        for _ in range(max(rounds, 1)):
            before = variances, noise
            coefficients, factor, absorbed = self._fixed(group_means, cross, variances, noise)
            left, slopes = group_means - coefficients @ self.between, coefficients[: len(cross)]
            squares = scatter - 2 * slopes @ cross + slopes @ self.within @ slopes
            for step in range(VARIANCE_STEPS):
                effects, updated, freedom = self._random(
                    left, self.mass / noise, variances, absorbed
                )
                new_noise = noise
                if estimate_noise:
                    spare = max(len(response) - len(coefficients) - freedom.sum(), 1)
                    new_noise = (squares + self.mass @ (left - effects) ** 2) / spare
                    new_noise = max(new_noise, SMALLEST_VARIANCE)
                last = step == VARIANCE_STEPS - 1
                if not rounds or last or _close((variances, noise), (updated, new_noise), 0.005):
                    break
                variances, noise = updated, new_noise
            if _close(before, (variances, noise), 0.05):
                break
        return Solution(coefficients, variances, noise, freedom, effects, factor)

    def _fixed(
        self, group_means: np.ndarray, cross: np.ndarray, variances: np.ndarray, noise: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coefficients, the Cholesky factor of their precision, and the share of each level's
        degrees of freedom that they take."""
        features = len(cross)
        precision, means = self.mass / noise, np.vstack([self.between, group_means])
        normal = np.zeros((len(means), len(means)))
        levels = []
        for parent, upper, variance in zip(
            self.groups.parents, self._uppers, variances, strict=True
        ):
            passed = precision / (1 + variance * precision)
            precision = upper.sums(passed)
            upper_means = upper.sums(means * passed) / np.maximum(precision, 1e-12)
            deviations = (means - upper.spread(upper_means)) * np.sqrt(passed)
            normal += deviations @ deviations.T
            levels.append((parent, upper, variance, passed, means[:-1]))
            means = upper_means
        normal += means * precision @ means.T
        normal[:features, :features] += self.within / noise
        normal[:features, -1] += cross / noise
        factor = cholesky(normal[:-1, :-1] + np.diag(self.ridge), check_finite=False)
        root = dtrtri(factor)[0]

        # Back down the levels: `totals` holds the shrunken effect of each design column.
        totals, uncertainty = np.zeros((len(root), 1)), np.zeros(1)
        absorbed = np.empty_like(variances)
        for depth, (parent, upper, variance, passed, means) in reversed(list(enumerate(levels))):
            totals = upper.spread(totals)
            scores = (means - totals) * passed
            trace = (passed - passed**2 * uncertainty[parent]).sum()
            absorbed[depth] = np.vdot(scores @ scores.T @ root, root) / max(trace, 1e-9)
            if depth:
                kept = 1 - variance * passed
                totals += variance * scores
                uncertainty = variance * kept + kept**2 * uncertainty[parent]
        return root @ (normal[:-1, -1] @ root), factor, absorbed

    def _random(
        self, left: np.ndarray, precision: np.ndarray, variances: np.ndarray, absorbed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From the groups' mean residuals: their effects, the next variances, and their freedom."""
        levels = []
        for parent, variance in zip(self.groups.parents, variances, strict=True):
            passed = precision / (1 + variance * precision)
            levels.append((parent, variance, passed, left))
            precision = np.bincount(parent, passed)
            left = np.bincount(parent, passed * left) / np.maximum(precision, 1e-12)
        effects, uncertainty = np.zeros(1), np.zeros(1)
        updated, freedom = np.empty_like(variances), np.empty_like(variances)
        for depth, (parent, variance, passed, left) in reversed(list(enumerate(levels))):
            effects, uncertainty = effects[parent], uncertainty[parent]
            scores = (left - effects) * passed
            trace = max((passed.sum() - passed**2 @ uncertainty) * (1 - absorbed[depth]), 1e-9)
            updated[depth] = min(
                max(variance * (scores @ scores) / trace, SMALLEST_VARIANCE), LARGEST_VARIANCE
            )
            freedom[depth] = variance * trace
            kept = 1 - variance * passed
            effects = effects + variance * scores
            uncertainty = variance * kept + kept**2 * uncertainty
        return effects, updated, freedom


def _close(old: tuple[np.ndarray, float], new: tuple[np.ndarray, float], tolerance: float) -> bool:
    """Whether two sets of group variances and noise agree."""
    change = np.abs(new[0] - old[0]) / (old[0] + 0.01 * old[1])
    return bool(change.max(initial=0) < tolerance and abs(new[1] / old[1] - 1) < tolerance)
