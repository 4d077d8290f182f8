"""Yes or no from a mixed logit, by penalised quasi-likelihood (Breslow and Clayton 1993)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import logit

from .calibration import AnswerCalibration
from .contract import Options, Predictors
from .groups import Groups
from .mixed import MixedSystem, Solution, predict
from .steering import Evidence, SteeredEffects
from .terms import Terms

# A normal prior with this precision keeps coefficients finite under separation.
PRIOR_PRECISION = 1 / 4**2
CASES_PER_TERM = 3
CASES_FOR_PRODUCTS = 100
MOST_STEPS = 25
SETTLED = 0.01
SHARES_OF_A_STEP = 3.0 ** -np.arange(8)
MOST_OVERSHOOT = 1.6
# From the linear predictor, each row's weight and working response.
Linearise = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class MixedLogit:
    """`find_products` adds the interactions that the data call for to the given features."""

    def __init__(
        self,
        predictors: Predictors,
        answers: np.ndarray,
        people: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        previous: "MixedLogit | None" = None,
        *,
        find_products: bool = True,
    ) -> None:
        groups, y = predictors.groups, answers.astype(float)
        self._proper = options.proper
        cases = int(min(y.sum(), len(y) - y.sum()))
        start = None
        self.terms: Terms
        if previous:
            self.terms = previous.terms
            x, context = self.terms.design(predictors)
            start = (
                linear_predictor(x, context, groups, previous.solution),
                previous.solution.variances,
            )
        else:
            most = max(2, cases // CASES_PER_TERM)
            self.terms = Terms.choose(predictors, y, most, options.minimum)
            x, context = self.terms.design(predictors)
        self.solution: Solution
        self.solution, log_odds = fit_logit(x, context, groups, y, start)
        if find_products and not (previous or options.rough) and cases >= CASES_FOR_PRODUCTS:
            self.terms = self.terms.with_curves(x, y - _chance(log_odds))
            if self.terms.curved:
                x, context = self.terms.design(predictors)
                start = log_odds, self.solution.variances
                self.solution, log_odds = fit_logit(x, context, groups, y, start)

        self._coefficients, variances = self.solution.coefficients, self.solution.variances
        if options.proper:
            self._coefficients = self.solution.draw_coefficients(rng)
            variances = self.solution.draw_variances(rng)
        weights, working = linearise_logit(y, log_odds)
        fixed = predict(x, context, groups, self._coefficients)
        mass = groups.sums(weights)
        residuals = groups.sums(weights * (working - fixed)) / np.maximum(mass, 1e-12)
        evidence = Evidence(residuals, mass, variances, people)
        self._effects = SteeredEffects(
            predictors, context, self._coefficients, fixed, evidence, options
        )
        if not options.proper:
            self._calibration = AnswerCalibration(y, fixed, weights, groups)

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        groups = predictors.groups
        x, context = self.terms.design(predictors)
        context = self._effects.anchored(groups, context)
        fixed = predict(x, context, groups, self._coefficients)
        effects = groups.spread(self._effects.draw(groups, context, fixed, rng))
        chance = rng.random(predictors.rows)
        noise = np.log((chance + 1e-300) / (1 - chance))
        if self._proper:
            return fixed + effects + noise > 0
        return self._calibration.answers(fixed, effects, noise, groups, rng)


def fit_logit(
    x: np.ndarray,
    context: np.ndarray,
    groups: Groups,
    y: np.ndarray,
    start: tuple[np.ndarray, np.ndarray | None] | None,
) -> tuple[Solution, np.ndarray]:
    # Starting between each answer and the overall share keeps Newton's method from overshooting.
    no, yes = logit((np.arange(2) + y.mean()) / 2)
    start = start or (no + (yes - no) * y, None)
    return fit_reweighted(x, context, groups, partial(linearise_logit, y), *start)


def fit_reweighted(
    x: np.ndarray,
    context: np.ndarray,
    groups: Groups,
    linearise: Linearise,
    log_odds: np.ndarray,
    variances: np.ndarray | None,
) -> tuple[Solution, np.ndarray]:
    """Any generalised linear mixed model, from a first guess at its linear predictor."""
    weights, working = linearise(log_odds)
    sound = None
    for step in range(MOST_STEPS):
        system = MixedSystem(x, context, groups, PRIOR_PRECISION, weights)
        solution = system.solve(
            working, variances, rounds=1 if step or variances is not None else 0
        )
        move = linear_predictor(x, context, groups, solution) - log_odds
        curvature, slope = weights @ move**2, weights * (working - log_odds) @ move
        settled = curvature < SETTLED * weights.sum()
        # Where a few rows are nearly separated, a whole step of Newton's overshoots without end.
        for share in SHARES_OF_A_STEP:
            moved = log_odds + share * move
            weights, working = linearise(moved)
            if slope - weights * (working - moved) @ move <= MOST_OVERSHOOT * curvature + 1:
                break
        log_odds = moved
        if share == 1:
            sound, variances = (solution, log_odds), solution.variances
            if settled:
                break
    return sound or (solution, log_odds)


def linear_predictor(
    x: np.ndarray, context: np.ndarray, groups: Groups, solution: Solution
) -> np.ndarray:
    return predict(x, context, groups, solution.coefficients) + groups.spread(solution.effects)


def linearise_logit(y: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chance = _chance(log_odds)
    surprise = y - chance
    # The floor bounds the pull of an answer that the model thought all but impossible.
    weights = np.maximum(chance * (1 - chance), np.abs(surprise) / 2_000)
    return weights, log_odds + surprise / weights


def _chance(log_odds: np.ndarray) -> np.ndarray:
    """Several times as fast as `expit`."""
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
