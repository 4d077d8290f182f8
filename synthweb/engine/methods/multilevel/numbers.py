"""Numbers, from a linear mixed model with a tree on its residuals."""

import numpy as np

from ..calibration import NumberCalibration
from ..contract import NumberModel, NumberTarget, Options, Predictors
from ..mixed import MixedSystem, Solution, predict
from ..steering import Evidence, SteeredEffects
from ..terms import Terms
from .leaves import Leaves, leaf_offsets
from .residuals import Residuals, shaped_groups
from .slopes import Slope, varying_features

PRIOR_PRECISION = 1 / 3**2
LEAF_SIZE = 50
ROWS_FOR_PRODUCTS = 200
MOST_ROUNDS = 8


class MultilevelNumber:
    def __init__(
        self,
        predictors: Predictors,
        target: NumberTarget,
        options: Options,
        rng: np.random.Generator,
        previous: NumberModel | None = None,
    ) -> None:
        earlier = previous if isinstance(previous, MultilevelNumber) else None
        groups, y = predictors.groups, target.margin.scores(target.values)
        self._margin, self._proper = target.margin, options.proper

        self._terms: Terms = (
            earlier._terms
            if earlier
            else Terms.choose(predictors, y, len(predictors.x), options.minimum)
        )
        linear = _Linear(self._terms, predictors, y, earlier._solution if earlier else None)
        if not (earlier or options.rough) and len(y) >= ROWS_FOR_PRODUCTS:
            self._terms = self._terms.with_curves(linear.x, linear.residuals)
            if self._terms.curved:
                linear = _Linear(self._terms, predictors, y, linear.solution)

        x = linear.x
        self._guide = linear.solution.coefficients
        leaf_size = max(options.leaf_size or LEAF_SIZE, options.minimum)
        if options.rough:
            leaf_size = len(y)
        self._leaves: Leaves = (
            earlier._leaves
            if earlier
            else Leaves(x, self._guide, linear.fixed, linear.residuals, leaf_size)
        )
        leaf = self._leaves.of(x, linear.fixed)
        self._offsets = leaf_offsets(leaf, linear.residuals, self._leaves.count)
        if self._offsets.any():
            # Solving again keeps every linear relationship where the real data has it.
            y = y - self._offsets[leaf]
            linear.solve(y, linear.solution)
        self._solution: Solution = linear.solution

        residuals = linear.residuals
        self._varying: np.ndarray = earlier._varying if earlier else np.arange(0)
        if not (earlier or options.rough):
            self._varying = varying_features(x[: len(self._terms.features)], residuals, groups)
        self._slopes = []
        for feature in self._varying:
            self._slopes.append(
                Slope(x[feature], residuals, groups, target.observed, options.minimum)
            )
            residuals = residuals - self._slopes[-1].fitted

        self._coefficients, variances = self._solution.coefficients, self._solution.variances
        noise, fixed = self._solution.noise, linear.fixed
        if options.proper:
            self._coefficients = self._solution.draw_coefficients(rng)
            variances = self._solution.draw_variances(rng)
            freedom = max(len(y) - len(self._coefficients), 4)
            noise *= freedom / rng.chisquare(freedom)
            fixed = predict(x, linear.context, groups, self._coefficients)
        evidence = Evidence(groups.means(y - fixed), groups.sizes / noise, variances, target.people)
        self._effects = SteeredEffects(
            predictors,
            linear.context,
            self._coefficients,
            fixed,
            evidence,
            options,
        )
        explained = min(sum(slope.explained for slope in self._slopes), 0.9 * noise)
        people = np.minimum(target.people, groups.sums(target.observed))
        shaped = shaped_groups(people, options.minimum) & (not options.proper)
        self._residuals = Residuals(
            leaf, residuals, self._leaves.count, noise - explained, groups, shaped
        )
        if not options.proper:
            self._calibration = NumberCalibration(target, fixed, groups)

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        groups = predictors.groups
        x, context = self._terms.design(predictors)
        context = self._effects.anchored(groups, context)
        leaf = self._leaves.of(x, predict(x, context, groups, self._guide))
        fixed = predict(x, context, groups, self._coefficients)
        effects = groups.spread(self._effects.draw(groups, context, fixed, rng))
        # The leaves flatter their own rows, so calibrating on them would steepen every slope.
        noise = self._offsets[leaf] + self._residuals.draw(leaf, groups, rng)
        for feature, slope in zip(self._varying, self._slopes, strict=True):
            noise += slope.draw(x[feature], groups, rng, proper=self._proper)
        if self._proper:
            return self._margin.unscore(fixed + effects + noise)
        return self._calibration.latent(fixed, effects, noise, groups)


class _Linear:
    def __init__(
        self, terms: Terms, predictors: Predictors, y: np.ndarray, start: Solution | None
    ) -> None:
        self.x, self.context = terms.design(predictors)
        self._groups = predictors.groups
        self._system = MixedSystem(self.x, self.context, self._groups, PRIOR_PRECISION)
        self.solve(y, start)

    def solve(self, y: np.ndarray, start: Solution | None) -> None:
        variances, noise = (start.variances, start.noise) if start else (None, 0.5)
        self.solution = self._system.solve(
            y, variances, noise, rounds=MOST_ROUNDS, estimate_noise=True
        )
        self.fixed = predict(self.x, self.context, self._groups, self.solution.coefficients)
        self.residuals = y - self.fixed - self._groups.spread(self.solution.effects)
