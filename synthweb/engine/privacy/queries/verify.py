"""Verification: how many random parts of the people agree (Barrientos and others 2018).

Each person is given a part without regard to anyone else, so they change one part's vote.
"""

from contextlib import suppress

import numpy as np
from scipy.special import betaincc, softmax

from ...inference.regression import Solution
from ..noise import Curator
from .answers import CONVINCING, Verified
from .framing import Sample

MOST_PARTS = 100
FEWEST_PEOPLE = 20
PEOPLE_PER_COEFFICIENT = 5
# With this many people for each unit of squared skewness, a part's median is close to its mean.
PEOPLE_PER_SKEW = 10


def parts_for(synthetic: Sample, fit: Solution, size_ratio: float) -> int:
    """As many as leave a part's estimate about as likely to be too high as too low."""
    influence = synthetic.influence(fit)
    variance = np.mean(influence**2)
    if not variance > 0:
        return 0
    rarer = min(synthetic.y.mean(), 1 - synthetic.y.mean()) if synthetic.logistic else 1
    needed = max(
        FEWEST_PEOPLE,
        PEOPLE_PER_COEFFICIENT * synthetic.x.shape[1] / max(rarer, 1e-9),
        PEOPLE_PER_SKEW * np.mean((influence / np.sqrt(variance)) ** 3) ** 2,
    )
    return int(min(MOST_PARTS, len(influence) / size_ratio // needed))


def verify(
    real: Sample, low: float, high: float, claim: str, parts: int, curator: Curator
) -> Verified:
    """Whether the estimate lies between `low` and `high`, of which one may be infinite."""
    sides = np.isfinite([low, high])
    # With two limits, a part that crosses from below one to above the other moves both counts.
    rho, sensitivity = curator.left, float(np.sqrt(sides.sum()))
    noisy = curator.measure(dissent(real, low, high, parts)[sides], rho, sensitivity)
    noise = curator.scale(rho, sensitivity)
    # Most parts cannot be both too low and too high.
    probability = max(0.0, 1 - sum(chance_of_most(count, parts, noise) for count in noisy))
    verdict = "supported" if probability >= CONVINCING else "inconclusive"
    return Verified(
        verdict="contradicted" if probability <= 1 - CONVINCING else verdict,
        probability=probability,
        claim=claim,
        parts=parts,
        agreeing=int(np.clip(parts - noisy.max(), 0, parts)),
        noise=noise,
    )


def dissent(real: Sample, low: float, high: float, parts: int) -> np.ndarray:
    """How many parts are not above `low`, and how many not below `high`. Confidential.

    A part that cannot be fitted tosses a coin for its side, which favours no verdict.
    """
    rng = np.random.default_rng()
    part_of_row = rng.integers(parts, size=real.people.max(initial=0) + 1)[real.people]
    members = np.split(
        np.argsort(part_of_row, kind="stable"),
        np.cumsum(np.bincount(part_of_row, minlength=parts))[:-1],
    )
    estimates = np.array([_estimate(real.take(rows)) for rows in members])
    estimates = np.where(np.isnan(estimates), rng.choice([-np.inf, np.inf], parts), estimates)
    return np.array([(estimates <= low).sum(), (estimates >= high).sum()])


def chance_of_most(noisy: float, parts: int, noise: float) -> float:
    """The posterior chance that a part dissents more often than not, under a uniform prior."""
    counts = np.arange(parts + 1)
    likelihood = softmax(-0.5 * ((noisy - counts) / noise) ** 2)
    return float(likelihood @ betaincc(counts + 1, parts - counts + 1, 0.5))


def _estimate(part: Sample) -> float:
    # An error would tell the researcher something about the rows that caused it.
    with np.errstate(all="ignore"), suppress(ValueError, ArithmeticError):
        fit = part.fit()
        if len(part.y) and fit.estimable[part.position]:
            return float(fit.coefficients[part.position])
    return np.nan
