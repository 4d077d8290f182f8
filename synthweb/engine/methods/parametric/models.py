"""Numbers and yes/no answers from their regressions. Each file draws its own coefficients."""

import numpy as np

from ...spec.columns import Family
from ..calibration import AnswerCalibration, NumberCalibration
from ..contract import NumberModel, NumberTarget, Options, Predictors
from ..regression import Binary, Regression
from .families import Linear, Ordinal, Poisson

FAMILIES: dict[Family | None, type[Linear | Ordinal | Poisson]] = {
    Family.LINEAR: Linear,
    Family.ORDINAL: Ordinal,
    Family.POISSON: Poisson,
}


class ParametricNumber:
    def __init__(
        self,
        predictors: Predictors,
        target: NumberTarget,
        options: Options,
        rng: np.random.Generator,
        previous: NumberModel | None = None,
        *,
        usual_family: Family = Family.LINEAR,
    ) -> None:
        earlier = previous._regression if isinstance(previous, ParametricNumber) else None
        self._proper = options.proper
        self._family = FAMILIES.get(options.family, FAMILIES[usual_family])(target)
        self._regression: Regression = Regression(
            predictors, self._family, target.people, options, rng, earlier
        )
        if not options.proper:
            fixed = self._regression.real_parts(predictors).fixed
            self._calibration = NumberCalibration(target, fixed, predictors.groups)

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        regression = self._regression
        parts = regression.draw_parts(predictors, rng)
        linear = parts.fixed + parts.effects
        if self._proper:
            noise = self._family.scatter(linear, regression.noise, rng)
            return self._family.values(linear + noise, rng)
        error = regression.draw_error(predictors, rng)
        noise = error + self._family.scatter(linear + error, regression.noise, rng)
        return self._calibration.latent(parts.fixed, parts.effects, noise, predictors.groups)


class ParametricAnswer:
    """A logit. A column of several categories is a sequence of these (nested dichotomies)."""

    def __init__(
        self,
        predictors: Predictors,
        answers: np.ndarray,
        people: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        previous: "ParametricAnswer | None" = None,
    ) -> None:
        outcome, self._proper = Binary(answers), options.proper
        self._regression: Regression = Regression(
            predictors, outcome, people, options, rng, previous._regression if previous else None
        )
        if not options.proper:
            fixed = self._regression.real_parts(predictors).fixed
            self._calibration = AnswerCalibration(
                outcome.y, fixed, outcome.weights, predictors.groups
            )

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        parts = self._regression.draw_parts(predictors, rng)
        noise = rng.logistic(size=predictors.rows)
        if self._proper:
            return parts.fixed + parts.effects + noise > 0
        noise += self._regression.draw_error(predictors, rng)
        return self._calibration.answers(parts.fixed, parts.effects, noise, predictors.groups, rng)
