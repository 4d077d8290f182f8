"""School context for methods that know nothing of groups, such as a tree.

A mixed regression measures each group's level. That level is taken out of the real values, the
method learns what is left, and a level drawn under the minimum size is put back. So the method
keeps the ICC, yet never sees which group a row is in.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .calibration import NumberCalibration
from .contract import NumberModel, NumberTarget, Options, Predictors
from .regression import Normal, Regression


@dataclass(frozen=True)
class Inputs:
    """`index` sums up the features `x` linearly, which saves a tree many weak splits."""

    x: np.ndarray
    index: np.ndarray
    required: int = 0


class Learner(Protocol):
    def draw(self, inputs: Inputs, rng: np.random.Generator) -> np.ndarray: ...


class AdjustedNumber:
    """`learn` takes the inputs, the values, the options, the generator and the last learner."""

    def __init__(
        self,
        predictors: Predictors,
        target: NumberTarget,
        options: Options,
        rng: np.random.Generator,
        previous: NumberModel | None = None,
        *,
        learn: Callable[..., Learner],
    ) -> None:
        earlier = previous if isinstance(previous, AdjustedNumber) else None
        self._margin, self._proper = target.margin, options.proper
        y = target.margin.scores(target.values)
        self._regression: Regression = Regression(
            predictors,
            Normal(y),
            target.people,
            options,
            rng,
            earlier._regression if earlier else None,
        )
        real = self._regression.real_parts(predictors)
        inputs = Inputs(predictors.x, real.personal, predictors.required)
        self._learner: Learner = learn(
            inputs,
            y - real.shared - real.effects,
            options,
            rng,
            earlier._learner if earlier else None,
        )
        if not options.proper:
            self._calibration = NumberCalibration(target, real.fixed, predictors.groups)

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        parts = self._regression.draw_parts(predictors, rng)
        own = self._learner.draw(Inputs(predictors.x, parts.personal), rng)
        if self._proper:
            return self._margin.unscore(own + parts.shared + parts.effects)
        noise = own - parts.personal
        return self._calibration.latent(parts.fixed, parts.effects, noise, predictors.groups)
