"""Numbers and yes/no answers from donors, with school context.

Cells are wide, and treating everyone in one alike would weaken every slope. So a donor's value is
tilted by the slope on the index that is left within the cells: none, if they have caught it all.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit, logit

from ..adjusted import AdjustedNumber, Inputs
from ..calibration import AnswerCalibration
from ..contract import LevelModel, NumberModel, Options, Predictors
from ..levels import Levels
from ..regression import Binary, Regression
from .pools import Grow, Pools

# The kernel's width, as a share of the spread within the cell.
SMOOTHING = 0.25
NEARLY_CERTAIN = 1e-12
NEWTON_STEPS = 4
TILTS = (0, 1.25)


def donor_method(grow: Grow) -> tuple[Callable[..., NumberModel], Callable[..., LevelModel]]:
    """The contract's `fit_number` and `fit_levels`, for a way of growing cells."""
    fit_number = partial(AdjustedNumber, learn=partial(DonorNumbers, grow=grow))
    fit_answer = partial(DonorAnswers, grow=grow)
    return fit_number, partial(Levels, fit_answer=fit_answer, fit_number=fit_number)


class DonorNumbers:
    """A donor's value, smoothed in a way that keeps its cell's mean and variance."""

    def __init__(
        self,
        inputs: Inputs,
        y: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        previous: "DonorNumbers | None" = None,
        *,
        grow: Grow,
    ) -> None:
        pools = Pools(inputs, y, grow, options, rng, previous._pools if previous else None)
        self._pools: Pools = pools
        values, sizes = pools.values(y), pools.sums()
        index = pools.values(inputs.index)
        spread = pools.centred(index, np.ones(len(index)))
        self._tilt = float(np.clip(spread @ values / (spread @ spread + 1e-9), *TILTS))
        values = values - self._tilt * index
        self._means = pools.sums(values) / sizes
        self._deviations = (values - self._means[pools.cells]).astype(np.float32)
        self._spreads = np.sqrt(pools.sums(self._deviations**2) / sizes)
        self._lasts = np.cumsum(sizes) - 1

    def draw(self, inputs: Inputs, rng: np.random.Generator) -> np.ndarray:
        cells = self._pools.of(inputs, rng)
        running = np.cumsum(self._pools.bootstrap(rng))
        ends = running[self._lasts]
        chances = ends[cells] - rng.random(len(cells)) * np.diff(ends, prepend=0)[cells]
        donated = self._deviations[np.searchsorted(running, chances)]
        blur = self._spreads[cells] * rng.standard_normal(len(cells))
        expected = self._means[cells] + self._tilt * inputs.index
        return expected + np.sqrt(1 - SMOOTHING**2) * donated + SMOOTHING * blur


class DonorAnswers:
    """The share of yes among a cell's donors, moved on the logit scale by the row's school."""

    def __init__(
        self,
        predictors: Predictors,
        answers: np.ndarray,
        people: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        previous: "DonorAnswers | None" = None,
        *,
        grow: Grow,
    ) -> None:
        outcome, self._proper = Binary(answers), options.proper
        self._regression: Regression = Regression(
            predictors, outcome, people, options, rng, previous._regression if previous else None
        )
        real = self._regression.real_parts(predictors)
        inputs = Inputs(predictors.x, real.personal, predictors.required)
        pools = Pools(inputs, answers, grow, options, rng, previous._pools if previous else None)
        self._pools: Pools = pools
        self._answers = pools.values(answers)
        levels = pools.values(real.shared + real.effects)
        self._shifts, self._tilt = _shifts(pools, self._answers, levels, pools.values(inputs.index))
        if not options.proper:
            self._calibration = AnswerCalibration(
                outcome.y, real.fixed, outcome.weights, predictors.groups
            )

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        pools, parts = self._pools, self._regression.draw_parts(predictors, rng)
        weights = pools.bootstrap(rng)
        log_odds = _log_odds(pools.sums(weights * self._answers) / pools.sums(weights))
        cells = pools.of(Inputs(predictors.x, parts.personal), rng)
        own = (log_odds + self._shifts)[cells] + self._tilt * parts.personal
        own += rng.logistic(size=len(cells))
        if self._proper:
            return own + parts.shared + parts.effects > 0
        noise = own - parts.personal
        return self._calibration.answers(parts.fixed, parts.effects, noise, predictors.groups, rng)


def _shifts(
    pools: Pools, answers: np.ndarray, levels: np.ndarray, index: np.ndarray
) -> tuple[np.ndarray, float]:
    """What each cell's log odds need to give its share in its donors' own schools, and the tilt."""
    sizes, cases = pools.sums(), pools.sums(answers)
    log_odds, shifts, tilt = _log_odds(cases / sizes), -pools.sums(levels) / sizes, 0.0
    mixed = (cases > 0) & (cases < sizes)
    centres = pools.sums(index) / sizes
    index = index - centres[pools.cells]
    for step in range(NEWTON_STEPS):
        chances = expit((log_odds + shifts)[pools.cells] + levels + tilt * index)
        weights, surprises = chances * (1 - chances), answers - chances
        shifts += mixed * (pools.sums(surprises) / (pools.sums(weights) + 1e-9)).clip(-1, 1)
        # The last step leaves the tilt alone, so that the shifts suit it.
        if step < NEWTON_STEPS - 1:
            spread = pools.centred(index, weights)
            tilt = float(np.clip(tilt + spread @ surprises / (weights @ spread**2 + 1), *TILTS))
    return shifts - tilt * centres, tilt


def _log_odds(shares: np.ndarray) -> np.ndarray:
    return logit(shares.clip(NEARLY_CERTAIN, 1 - NEARLY_CERTAIN))
