"""Validation: Newton's method from the synthetic estimate, on noisy sums of the real rows.

The first rounds move every coefficient. The last step measures only the one that is wanted, so the
others' errors reach it only as the product of two noises. Every bound on what one person may add to
a sum is the most that a synthetic person could add, which is public.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, ndtri

from ..noise import Curator
from .answers import Validated
from .framing import Sample

APPROACH_SHARE, LAST_SHARE, SPREAD_SHARE = 0.45, 0.45, 0.1
# Noise that is this large a share of the information leaves no trustworthy interval.
MOST_RELATIVE_NOISE = 0.25
LONGEST_LOGIT_STEP = 3
Z = float(ndtri(0.975))


def validate(real: Sample, synthetic: Sample, curator: Curator, design_effect: float) -> Validated:
    """`design_effect` scales the sampling variance, for clusters that are larger than a person."""
    sums, rho = _Sums(real, synthetic, curator), curator.left
    coefficients, rounds = sums.synthetic.fit().coefficients, 2 if real.logistic else 1
    each = rho * APPROACH_SHARE / (2 * rounds)
    for _ in range(rounds):
        inverse, information_noise = sums.inverse_information(coefficients, each)
        score, score_noise = sums.score(coefficients, np.eye(len(inverse)), each)
        longest = LONGEST_LOGIT_STEP if real.logistic else np.inf
        coefficients = coefficients + np.clip(inverse @ score, -longest, longest)
    direction = (inverse @ sums.wanted)[:, None]
    (step,), step_noise = sums.score(coefficients, direction, rho * LAST_SHARE)
    variance = sums.spread(coefficients, direction, curator.left)
    blur = information_noise * np.linalg.norm(direction)
    if blur > MOST_RELATIVE_NOISE * np.linalg.norm(sums.wanted):
        return Validated()
    noise = np.hypot(step_noise, blur * score_noise * np.linalg.norm(inverse))
    return interval(sums.wanted @ coefficients + step, design_effect * variance, noise)


def interval(estimate: float, variance: float, noise: float) -> Validated:
    margin = Z * np.sqrt(max(variance, 0) + noise**2)
    return Validated(estimate=estimate, low=estimate - margin, high=estimate + margin, noise=noise)


class _Sums:
    """Predictors are centred and scaled to reach one. `wanted` undoes that for the estimate."""

    def __init__(self, real: Sample, synthetic: Sample, curator: Curator) -> None:
        self._curator = curator
        centre = np.append(0, synthetic.x[:, 1:].mean(axis=0))
        reach = np.abs(synthetic.x - centre).max(axis=0)
        reach[reach == 0] = 1
        self.wanted = np.eye(len(reach))[real.position] / reach
        if real.position == 0:
            self.wanted -= centre / reach
        low, high = (0, 1) if real.logistic else _likely_range(synthetic.y)
        self._ends, span = (low, high), high - low
        self.synthetic = replace(synthetic, x=(synthetic.x - centre) / reach)
        # These limits are far out. They only keep absurd values from overflowing.
        self._real = replace(
            real,
            x=(np.clip(real.x, centre - 10 * reach, centre + 10 * reach) - centre) / reach,
            y=np.clip(real.y, low - span, high + span),
            weights=np.minimum(real.weights, 10 * synthetic.weights.max()),
        )

    def inverse_information(self, coefficients: np.ndarray, rho: float) -> tuple[np.ndarray, float]:
        """Directions that the noise drowns are held back, so that no step runs far along them."""

        def curvature(sample: Sample) -> np.ndarray:
            fitted = _fitted(sample, coefficients)
            return sample.weights * (fitted * (1 - fitted) if sample.logistic else 1)

        def sizes(sample: Sample) -> np.ndarray:
            return curvature(sample) * (sample.x**2).sum(axis=1)

        real, bound = self._real, self._largest(sizes(self.synthetic))
        total = (real.x.T * (curvature(real) * self._shrinkage(sizes(real), bound))) @ real.x
        lower = np.tril_indices(len(total))
        total[lower], noise = self._curator.measure_sums(total[lower], bound, rho)
        values, vectors = np.linalg.eigh(total, UPLO="L")
        return vectors / np.maximum(values, 2 * noise) @ vectors.T, noise

    def score(
        self, coefficients: np.ndarray, directions: np.ndarray, rho: float
    ) -> tuple[np.ndarray, float]:
        terms, bound = self._bounded_scores(coefficients, directions)
        return self._curator.measure_sums(terms.sum(axis=0), bound, rho)

    def spread(self, coefficients: np.ndarray, direction: np.ndarray, rho: float) -> float:
        """The sandwich variance, with each person a cluster."""
        terms, bound = self._bounded_scores(coefficients, direction)
        squares = np.bincount(self._real.people, terms[:, 0]) ** 2
        return float(self._curator.measure_sums(np.array([squares.sum()]), bound**2, rho)[0][0])

    def _bounded_scores(
        self, coefficients: np.ndarray, directions: np.ndarray
    ) -> tuple[np.ndarray, float]:
        real, synthetic = self._real, self.synthetic
        worst = np.abs(np.subtract.outer(self._ends, _fitted(synthetic, coefficients))).max(axis=0)
        lengths = np.linalg.norm(synthetic.x @ directions, axis=1)
        bound = self._largest(synthetic.weights * worst * lengths)
        residuals = real.weights * (real.y - _fitted(real, coefficients))
        terms = real.x @ directions * residuals[:, None]
        return terms * self._shrinkage(np.linalg.norm(terms, axis=1), bound)[:, None], bound

    def _largest(self, sizes: np.ndarray) -> float:
        return max(float(np.bincount(self.synthetic.people, sizes).max()), 1e-100)

    def _shrinkage(self, sizes: np.ndarray, bound: float) -> np.ndarray:
        """What to multiply each real row by, so that no person's sizes add up to over `bound`."""
        people = self._real.people
        return (bound / np.maximum(np.bincount(people, sizes), bound))[people]


def _likely_range(values: np.ndarray) -> tuple[float, float]:
    """A release's tails are pulled in, so each is extended by the length of its last 1%."""
    lowest, low, high, highest = np.quantile(values, [0, 0.01, 0.99, 1])
    if len(np.unique(values)) <= 2:
        return lowest, highest
    return 2 * lowest - low, 2 * highest - high


def _fitted(sample: Sample, coefficients: np.ndarray) -> np.ndarray:
    return expit(sample.x @ coefficients) if sample.logistic else sample.x @ coefficients
