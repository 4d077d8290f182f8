"""Matching a few statewide statistics of a synthetic column to the real ones."""

from collections.abc import Callable

import numpy as np

from .contract import NumberTarget
from .groups import Groups
from .margin import in_order_of

FEWEST_GROUPS = 5
# With fewer cases the real ICC is mostly noise.
CASES_FOR_ICC = 100
MOST_SCALING = 2
STRONG_EFFECTS = 1.0


class NumberCalibration:
    """Mapping back to a coarse or skewed scale weakens relationships. This scales the fixed part
    and the group effects until, on that scale, they are as strong as in the real data."""

    def __init__(self, target: NumberTarget, fixed: np.ndarray, groups: Groups) -> None:
        self._margin = target.margin
        self._steepness = _slope(target.values, fixed - fixed.mean())
        enough = np.count_nonzero(groups.sizes) >= FEWEST_GROUPS
        self._icc = groups.icc(target.values) if enough else np.nan
        # Each file starts from the last one's factors, which saves passes.
        self._scale = self._gain = 1.0

    def latent(
        self, fixed: np.ndarray, effects: np.ndarray, noise: np.ndarray, groups: Groups
    ) -> np.ndarray:
        quantiles = self._margin.quantiles(len(fixed))
        total = (fixed + effects + noise).var()
        if not total > 0:
            return noise

        def released(latent: np.ndarray) -> np.ndarray:
            return in_order_of(latent, quantiles)

        def scale_of(part: np.ndarray, others: np.ndarray, start: float = 1) -> float:
            if np.isnan(self._icc):
                return 1
            return tune(
                lambda scale: groups.icc(released(others + scale * part)) - self._icc,
                gradient=2 * (1 - self._icc) * part.var() / total,
                tolerance=0.0001 + 0.002 * abs(self._icc),
                most=MOST_SCALING,
                start=start,
            )

        scale = scale_of(effects, self._gain * fixed + noise, self._scale)
        if self._steepness > 0 and fixed.var() > 1e-4 * total:
            rest, centred = scale * effects + noise, fixed - fixed.mean()
            gain = tune(
                lambda gain: _slope(released(gain * fixed + rest), centred) / self._steepness - 1,
                gradient=rest.var() / total,
                tolerance=0.004,
                most=1.5,
                start=self._gain,
            )
            if gain != self._gain:
                self._gain = gain
                scale = scale_of(effects, gain * fixed + noise, scale)
        self._scale = scale
        latent = self._gain * fixed + scale * effects + noise
        if 1 / MOST_SCALING < scale < MOST_SCALING or not self._margin.skewed:
            return latent
        # In a long tail, groups differ by more than their small effects can be stretched to give.
        between = groups.spread(groups.means(latent - noise))
        return latent + (scale_of(between, latent - between) - 1) * between


class AnswerCalibration:
    """The real share of yes, its ICC, and how steeply it follows the fixed part within groups.
    `weights` are those of the logit's last step."""

    def __init__(
        self, y: np.ndarray, fixed: np.ndarray, weights: np.ndarray, groups: Groups
    ) -> None:
        self._share = float(y.mean())
        self._sensitivity = weights.mean() ** 2 / y.var()
        cases = min(y.sum(), len(y) - y.sum())
        measurable = cases >= CASES_FOR_ICC and np.count_nonzero(groups.sizes) >= FEWEST_GROUPS
        self._icc = groups.icc(y) if measurable else np.nan
        self._steepness = _slope(y, _within(fixed, groups))

    def answers(
        self,
        fixed: np.ndarray,
        effects: np.ndarray,
        noise: np.ndarray,
        groups: Groups,
        rng: np.random.Generator,
    ) -> np.ndarray:
        count = rounded_count(self._share, len(fixed), rng)
        if np.isnan(self._icc):
            return highest(fixed + effects + noise, count)

        def scaled(part: np.ndarray, rest: np.ndarray) -> np.ndarray:
            return part * tune(
                lambda scale: groups.icc(highest(rest + scale * part, count)) - self._icc,
                gradient=2 * self._sensitivity * part.var(),
                tolerance=0.002 + 0.01 * abs(self._icc),
                most=MOST_SCALING,
            )

        effects = scaled(effects, fixed + noise)
        # The fit understates strong group effects, and scaling them up weakens everything else.
        if self._steepness > 0 and effects.var() > STRONG_EFFECTS:
            rest, personal = effects + noise, _within(fixed, groups)
            fixed = fixed * tune(
                lambda gain: (
                    _slope(highest(gain * fixed + rest, count), personal) / self._steepness - 1
                ),
                gradient=rest.var() / (rest.var() + fixed.var()),
                tolerance=0.03,
                most=1.5,
            )
            effects = scaled(effects, fixed + noise)
        return highest(fixed + effects + noise, count)


def tune(
    miss: Callable[[float], float], gradient: float, tolerance: float, most: float, start: float = 1
) -> float:
    """The factor, between 1/`most` and `most`, at which a rising function crosses zero.

    `gradient` is a guess at its slope near 1. Each call is a pass over the rows, so a secant
    search of a few steps keeps the best factor that it saw.
    """
    factor, error = start, miss(start)
    best = (abs(error), factor)
    for _ in range(4):
        if not abs(error) > tolerance or not gradient > 0:
            break
        proposal = float(np.clip(factor - error / gradient, 1 / most, most))
        if proposal == factor:
            break
        new_error = miss(proposal)
        measured = (new_error - error) / (proposal - factor)
        gradient = float(np.clip(measured, gradient / 3, gradient * 3))
        factor, error = proposal, new_error
        best = min(best, (abs(error), factor))
    return best[1]


def highest(latent: np.ndarray, count: int) -> np.ndarray:
    """Marks the `count` largest values."""
    if count <= 0:
        return np.zeros(len(latent), bool)
    return latent >= np.partition(latent, len(latent) - count)[len(latent) - count]


def rounded_count(share: float, rows: int, rng: np.random.Generator) -> int:
    """Rounded at random, so that the share is right on average however few the rows."""
    return min(rows, int(share * rows + rng.uniform(1e-6, 1 - 1e-6)))


def _within(values: np.ndarray, groups: Groups) -> np.ndarray:
    return values - groups.spread(groups.means(values))


def _slope(values: np.ndarray, centred: np.ndarray) -> float:
    return float(values @ centred / max(centred @ centred, 1e-12))
