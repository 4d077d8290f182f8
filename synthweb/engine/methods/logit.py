"""A yes/no answer from a mixed logit, fitted by penalised quasi-likelihood (Breslow and Clayton 1993)."""

import numpy as np
from scipy.special import expit, logit

from .calibration import FEWEST_GROUPS, highest, rounded_count, tune
from .contract import Options, Predictors
from .groups import Groups
from .mixed import MixedSystem, Solution, predict
from .steering import Evidence, SteeredEffects
from .terms import Terms

# A normal prior with this precision keeps coefficients finite under separation.
PRIOR_PRECISION = 1 / 4**2
CASES_PER_TERM = 3
CASES_FOR_PRODUCTS = 100
# With fewer cases the real ICC is mostly noise.
CASES_FOR_ICC = 100
MOST_STEPS = 12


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
        self._share = float(y.mean())
        cases = int(min(y.sum(), len(y) - y.sum()))
        start = None
        self.terms: Terms
        if previous:
            self.terms = previous.terms
            x, context = self.terms.design(predictors)
            start = _log_odds(x, context, groups, previous.solution), previous.solution.variances
        else:
            self.terms = Terms.choose(predictors, y, max(2, cases // CASES_PER_TERM))
            x, context = self.terms.design(predictors)
        self.solution: Solution
        self.solution, log_odds = _fit(x, context, groups, y, start)
        if find_products and not previous and cases >= CASES_FOR_PRODUCTS:
            self.terms = self.terms.with_products(x, y - expit(log_odds))
            if self.terms.products:
                x, context = self.terms.design(predictors)
                start = log_odds, self.solution.variances
                self.solution, log_odds = _fit(x, context, groups, y, start)

        self._coefficients, variances = self.solution.coefficients, self.solution.variances
        if options.proper:
            self._coefficients = self.solution.draw_coefficients(rng)
            variances = self.solution.draw_variances(rng)
        weights, working = _linearise(y, log_odds)
        fixed = predict(x, context, groups, self._coefficients)
        mass = groups.sums(weights)
        residuals = groups.sums(weights * (working - fixed)) / np.maximum(mass, 1e-12)
        evidence = Evidence(residuals, mass, variances, people)
        self._effects = SteeredEffects(
            predictors, context, self._coefficients, fixed, evidence, options
        )
        self._sensitivity = weights.mean() ** 2 / y.var()
        measurable = cases >= CASES_FOR_ICC and np.count_nonzero(groups.sizes) >= FEWEST_GROUPS
        self._icc = groups.icc(y) if measurable and not options.proper else np.nan

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        groups = predictors.groups
        x, context = self.terms.design(predictors)
        latent = predict(x, context, groups, self._coefficients)
        effects = groups.spread(self._effects.draw(groups, context, latent, rng))
        chance = rng.random(predictors.rows)
        latent += np.log((chance + 1e-300) / (1 - chance))
        if self._proper:
            return latent + effects > 0
        count = rounded_count(self._share, predictors.rows, rng)
        scale = 1.0
        if not np.isnan(self._icc):
            scale = tune(
                lambda trial: groups.icc(highest(latent + trial * effects, count)) - self._icc,
                gradient=2 * self._sensitivity * effects.var(),
                tolerance=0.002 + 0.01 * abs(self._icc),
                most=2,
            )
        return highest(latent + scale * effects, count)


def _fit(
    x: np.ndarray,
    context: np.ndarray,
    groups: Groups,
    y: np.ndarray,
    start: tuple[np.ndarray, np.ndarray] | None,
) -> tuple[Solution, np.ndarray]:
    # Starting between each answer and the overall share keeps Newton's method from overshooting.
    log_odds, variances = start or (logit((y + y.mean()) / 2), None)
    for step in range(MOST_STEPS):
        weights, working = _linearise(y, log_odds)
        system = MixedSystem(x, context, groups, PRIOR_PRECISION, weights)
        solution = system.solve(working, variances, rounds=1 if step or start else 0)
        move = _log_odds(x, context, groups, solution) - log_odds
        distance = weights @ move**2 / weights.sum()
        log_odds, variances = log_odds + move / max(1, np.sqrt(distance) / 3), solution.variances
        if distance < 0.01:
            break
    return solution, log_odds


def _log_odds(x: np.ndarray, context: np.ndarray, groups: Groups, solution: Solution) -> np.ndarray:
    return predict(x, context, groups, solution.coefficients) + groups.spread(solution.effects)


def _linearise(y: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chance = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    surprise = y - chance
    # The floor bounds the pull of an answer that the model thought all but impossible.
    weights = np.maximum(chance * (1 - chance), np.abs(surprise) / 2_000)
    return weights, log_odds + surprise / weights
