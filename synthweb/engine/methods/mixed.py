"""The linear mixed model with nested random intercepts, solved from sufficient statistics.

The rows are touched once, for a Gram matrix and the group sums. The group effects are then
eliminated level by level, and the variances follow the REML fixed point of Schall (1991).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from .groups import Groups

STARTING_VARIANCE = 0.1
SMALLEST_VARIANCE = 1e-6
LARGEST_VARIANCE = 25.0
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
        self.between = np.vstack([self.means, context, np.ones(groups.count)]).T
        self.ridge = np.append(np.full(self.between.shape[1] - 1, prior_precision), 1e-6)

    def solve(
        self,
        response: np.ndarray,
        variances: np.ndarray | None = None,
        noise: float = 1.0,
        *,
        rounds: int = 0,
        estimate_noise: bool = False,
    ) -> Solution:
        """Solve at the given variances, after up to `rounds` updates of them."""
        weighted = response if self.weights is None else response * self.weights
        group_sums = self.groups.sums(weighted)
        group_means = group_sums / np.maximum(self.mass, 1e-12)
        cross = self.x @ weighted.astype(np.float32) - self.means @ group_sums
        scatter = float(weighted @ response - group_means @ group_sums)
        if variances is None:
            variances = np.full(len(self.groups.parents), STARTING_VARIANCE)
        for _ in range(rounds):
            solution, updated, parameters = self._step(group_means, cross, variances, noise)
            new_noise = noise
            if estimate_noise:
                slopes = solution.coefficients[: len(cross)]
                left = group_means - self.between @ solution.coefficients - solution.effects
                squares = scatter - 2 * slopes @ cross + slopes @ self.within @ slopes
                freedom = max(len(response) - parameters, 1)
                new_noise = max((squares + self.mass @ left**2) / freedom, SMALLEST_VARIANCE)
            change = np.abs(updated - variances) / (variances + 0.003 * noise)
            settled = change.max(initial=0) < 0.01 and abs(new_noise / noise - 1) < 0.002
            variances, noise = updated, new_noise
            if settled:
                break
        return self._step(group_means, cross, variances, noise)[0]

    def _step(
        self, group_means: np.ndarray, cross: np.ndarray, variances: np.ndarray, noise: float
    ) -> tuple[Solution, np.ndarray, float]:
        """The solution, the next variances, and the effective number of parameters."""
        features = len(cross)
        precision, means = self.mass / noise, np.column_stack([self.between, group_means])
        normal = np.zeros((means.shape[1], means.shape[1]))
        levels = []
        for parent, variance in zip(self.groups.parents, variances, strict=True):
            passed = precision / (1 + variance * precision)
            levels.append((parent, variance, passed, means))
            upper = Groups(parent, (np.arange(parent[-1] + 1),))
            precision = upper.sums(passed)
            upper_means = upper.sums(means.T * passed).T / np.maximum(precision, 1e-12)[:, None]
            deviations = (means - upper_means[parent]) * np.sqrt(passed)[:, None]
            normal += deviations.T @ deviations
            means = upper_means
        normal += means.T * precision @ means
        normal[:features, :features] += self.within / noise
        normal[:features, -1] += cross / noise
        factor = cho_factor(normal[:-1, :-1] + np.diag(self.ridge), check_finite=False)
        inverse = cho_solve(factor, np.eye(len(self.ridge)), check_finite=False)
        coefficients = inverse @ normal[:-1, -1]

        # Back down the levels: `totals` holds the shrunken effect of each design column and of y.
        totals, uncertainty = np.zeros((1, len(normal))), np.zeros(1)
        to_residual = np.append(-coefficients, 1)
        updated, freedom = np.empty_like(variances), np.empty_like(variances)
        for depth, (parent, variance, passed, means) in reversed(list(enumerate(levels))):
            scores = (means - totals[parent]) * passed[:, None]
            absorbed = (scores[:, :-1].T @ scores[:, :-1] * inverse).sum()
            trace = max((passed - passed**2 * uncertainty[parent]).sum() - absorbed, 1e-9)
            updated[depth] = variance * ((scores @ to_residual) ** 2).sum() / trace
            freedom[depth] = variance * trace
            kept = 1 - variance * passed
            totals = totals[parent] + variance * scores
            uncertainty = variance * kept + kept**2 * uncertainty[parent]
        solution = Solution(
            coefficients, variances, noise, freedom, totals @ to_residual, np.triu(factor[0])
        )
        parameters = len(self.ridge) - self.ridge @ inverse.diagonal() + freedom.sum()
        return solution, updated.clip(SMALLEST_VARIANCE, LARGEST_VARIANCE), parameters
