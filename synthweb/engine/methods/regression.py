"""A mixed regression of any family, in the parts that other methods build on."""

from typing import NamedTuple, Protocol

import numpy as np

from .contract import Options, Predictors
from .effects import GroupEffects
from .groups import Groups
from .logit import CASES_PER_TERM, fit_logit, linear_predictor, linearise_logit
from .mixed import MixedSystem, Solution, predict
from .multilevel.numbers import MOST_ROUNDS, PRIOR_PRECISION
from .steering import Evidence, SteeredEffects
from .terms import Terms


class Fitted(NamedTuple):
    """The weighted linear model that a family ends with. `weights` are multiples of 1 / noise."""

    solution: Solution
    weights: np.ndarray
    working: np.ndarray


class Outcome(Protocol):
    """`y` guides the choice of at most `most_terms` features."""

    y: np.ndarray
    most_terms: int

    def fit(
        self, x: np.ndarray, context: np.ndarray, groups: Groups, start: Solution | None
    ) -> Fitted: ...


class Normal:
    def __init__(self, y: np.ndarray) -> None:
        self.y, self.most_terms = y, len(y)

    def fit(
        self, x: np.ndarray, context: np.ndarray, groups: Groups, start: Solution | None
    ) -> Fitted:
        variances, noise = (start.variances, start.noise) if start else (None, 0.5)
        system = MixedSystem(x, context, groups, PRIOR_PRECISION)
        solution = system.solve(self.y, variances, noise, rounds=MOST_ROUNDS, estimate_noise=True)
        return Fitted(solution, np.ones(len(self.y)), self.y)


class Binary:
    """`weights` are those of the last step of the fit."""

    def __init__(self, answers: np.ndarray) -> None:
        self.y = answers.astype(float)
        self.most_terms = max(2, int(min(answers.sum(), (~answers).sum())) // CASES_PER_TERM)

    def fit(
        self, x: np.ndarray, context: np.ndarray, groups: Groups, start: Solution | None
    ) -> Fitted:
        guess = (linear_predictor(x, context, groups, start), start.variances) if start else None
        solution, log_odds = fit_logit(x, context, groups, self.y, guess)
        self.weights, working = linearise_logit(self.y, log_odds)
        return Fitted(solution, self.weights, working)


class Parts(NamedTuple):
    """A value for each row. `personal` follows from the row's own features, `shared` from its
    group's size and means, and `effects` are what is left to the group itself."""

    personal: np.ndarray
    shared: np.ndarray
    effects: np.ndarray

    @property
    def fixed(self) -> np.ndarray:
        return self.personal + self.shared


class Regression:
    """Holds nothing by row. For imputation its parameters are one draw from their posterior."""

    def __init__(
        self,
        predictors: Predictors,
        outcome: Outcome,
        people: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        previous: "Regression | None" = None,
    ) -> None:
        groups = predictors.groups
        self.terms: Terms = (
            previous.terms
            if previous
            else Terms.choose(predictors, outcome.y, outcome.most_terms, options.minimum)
        )
        x, context = self.terms.design(predictors)
        solution, weights, working = outcome.fit(
            x, context, groups, previous.solution if previous else None
        )
        self.solution: Solution = solution
        self._coefficients, variances = solution.coefficients, solution.variances
        self.noise = solution.noise
        if options.proper:
            self._coefficients = solution.draw_coefficients(rng)
            variances = solution.draw_variances(rng)
        if options.proper and isinstance(outcome, Normal):
            freedom = max(len(working) - len(self._coefficients), 4)
            self.noise *= freedom / rng.chisquare(freedom)

        fixed, mass = predict(x, context, groups, self._coefficients), groups.sums(weights)
        residuals = groups.sums(weights * (working - fixed)) / np.maximum(mass, 1e-12)
        evidence = Evidence(residuals, mass / self.noise, variances, people)
        self._effects = SteeredEffects(
            predictors, context, self._coefficients, fixed, evidence, options
        )
        self._proper, self._seed = options.proper, int(rng.integers(2**63))
        self._real_effects = GroupEffects(groups, *evidence, minimum=0).draw(
            groups, np.random.default_rng(self._seed), proper=True
        )

    def real_parts(self, predictors: Predictors) -> Parts:
        """For the rows that it was fitted on. These effects use small groups' own data, so they
        may be taken out of real values but never put into synthetic ones."""
        x, context = self.terms.design(predictors)
        return self._parts(x, context, predictors.groups, self._real_effects)

    def draw_parts(self, predictors: Predictors, rng: np.random.Generator) -> Parts:
        groups = predictors.groups
        x, context = self.terms.design(predictors)
        context = self._effects.anchored(groups, context)
        if self._proper:
            # The same draw as was taken out, or a group's uncertainty would be counted twice.
            rng = np.random.default_rng(self._seed)
        fixed = predict(x, context, groups, self._coefficients)
        return self._parts(x, context, groups, self._effects.draw(groups, context, fixed, rng))

    def draw_error(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        """How a fresh draw of the coefficients from their posterior moves each row within its
        group. The groups' own uncertainty is in their effects."""
        x, groups = self.terms.design(predictors)[0], predictors.groups
        shocks = self.solution.draw_coefficients(rng) - self.solution.coefficients
        moved = shocks[: len(x)].astype(np.float32) @ x
        return moved - groups.spread(groups.means(moved)) if groups.parents else moved

    def _parts(
        self, x: np.ndarray, context: np.ndarray, groups: Groups, effects: np.ndarray
    ) -> Parts:
        personal = self._coefficients[: len(x)].astype(np.float32) @ x
        shared = self._coefficients[len(x) : -1] @ context + self._coefficients[-1]
        return Parts(personal, groups.spread(shared), groups.spread(effects))
