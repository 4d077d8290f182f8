"""Group effects for synthesis that keep a large group's means near its real ones, in all columns.

Drawn one column at a time, effects drift: a school's ages say little about it, so they are shrunk
to the state's, and its scores, which are predicted from its mean age, follow them there. Two
corrections prevent that, for groups at or above the minimum size only. The real means of later
columns count as further evidence of an effect. And an effect makes up for the difference between
the group's synthetic and real composition, without changing any between-group slope.

Too few groups show no slope worth keeping, and their context terms may be steep by chance. There a
large group is given its real context, and makes up for the drift of its people.
"""

from typing import NamedTuple

import numpy as np

from .contract import Options, Predictors
from .effects import GroupEffects
from .groups import Groups
from .selection import choose_features

FEWEST_GROUPS = 15
GROUPS_PER_HINT = 15
MOST_HINTS = 4
MOST_RELIABILITY = 0.9
# Above this, a group's own data says more than a hint could.
RELIABLE = 0.6
# Most of the drift in the people's own predictors is noise that averages out over the files, and
# making up for it would use variance that the real effect needs.
PERSONAL_DRIFT = 1 / 3
# Among few groups, one of this size makes up for half of that drift, and a larger one for more.
SIZE_FOR_HALF_THE_DRIFT = 30
NOISE_FACTORS = (0.1, 25)


class Evidence(NamedTuple):
    """What `GroupEffects` is made from."""

    residuals: np.ndarray
    precisions: np.ndarray
    variances: np.ndarray
    people: np.ndarray


class SteeredEffects:
    """`context` are the model's group-level terms and `fixed` its fixed part for each row;
    `coefficients` are laid out as in `Solution`. Imputation gets plain draws from the posterior."""

    def __init__(
        self,
        predictors: Predictors,
        context: np.ndarray,
        coefficients: np.ndarray,
        fixed: np.ndarray,
        evidence: Evidence,
        options: Options,
    ) -> None:
        groups, minimum = predictors.groups, options.minimum
        residuals, precisions, variances, people = self._evidence = evidence
        self._options = options
        self._plain = GroupEffects(groups, *evidence, minimum)
        large = np.flatnonzero((people >= minimum) & (groups.sizes >= minimum) & (precisions > 0))
        few = len(large) < FEWEST_GROUPS + 2 * len(context)
        self._large = large[:0]
        self._anchored = large if few and not options.proper else large[:0]
        self._anchors = context[:, self._anchored]
        self._anchored_means = groups.means(fixed)[self._anchored]
        if options.proper or few:
            return
        self._large, self._contextual = large, coefficients[-1 - len(context) : -1]
        self._real = self._composition(groups, context, fixed)
        own, precision, total = residuals[large], precisions[large], float(variances.sum())
        self._weights = 1 / (total + 1 / precision)
        terms = _with_intercept(context[:, large])
        self._slopes = self._regress(terms, own)
        self._signal = self._weights**2 @ (own**2 - 1 / precision)
        hint, reliability = np.zeros(len(large)), 0.0
        if len(predictors.later) and total * np.median(self._weights) < RELIABLE:
            hint, reliability = self._hint(predictors.later[:, large], terms, own, total)
        self._combined = precision + reliability / (total * (1 - reliability))
        self._own_share = precision / self._combined
        self._estimates = self._own_share * own + hint / (
            total * (1 - reliability) * self._combined
        )

    def anchored(self, groups: Groups, context: np.ndarray) -> np.ndarray:
        """The context to draw from, given that of the synthetic rows."""
        if groups.templates is None:
            context = context.copy()
            context[:, self._anchored] = self._anchors
        return context

    def draw(
        self, groups: Groups, context: np.ndarray, fixed: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        large = self._large
        if not len(large) or groups.templates is not None:
            effects = self._plain.draw(groups, rng, proper=self._options.proper)
            if len(self._anchored) > 1 and groups.templates is None:
                sizes = groups.sizes[self._anchored]
                drift = self._anchored_means - groups.means(fixed)[self._anchored]
                effects[self._anchored] += drift * sizes / (sizes + SIZE_FOR_HALF_THE_DRIFT)
            return effects
        drift = self._real - self._composition(groups, context, fixed)
        drift = np.where(groups.sizes[large] > 0, drift, 0)
        estimates = self._estimates + self._own_share * drift
        terms = _with_intercept(context[:, large])
        estimates -= (self._regress(terms, estimates) - self._slopes) @ terms
        # Whatever has changed the estimates' spread is noise, so the effects keep their variance.
        squared = self._weights**2
        noise = (squared @ estimates**2 - self._signal) / (squared @ (1 / self._combined))
        residuals, precisions = self._evidence.residuals.copy(), self._evidence.precisions.copy()
        residuals[large] = estimates
        precisions[large] = self._combined / np.clip(noise, *NOISE_FACTORS)
        steered = self._evidence._replace(residuals=residuals, precisions=precisions)
        return GroupEffects(groups, *steered, self._options.minimum).draw(groups, rng, proper=False)

    def _composition(self, groups: Groups, context: np.ndarray, fixed: np.ndarray) -> np.ndarray:
        contextual = self._contextual @ context
        return (contextual + PERSONAL_DRIFT * (groups.means(fixed) - contextual))[self._large]

    def _hint(
        self, later: np.ndarray, terms: np.ndarray, own: np.ndarray, total: float
    ) -> tuple[np.ndarray, float]:
        """What later columns predict of the effects, and its share of their variance."""
        later = later - self._regress(terms, later.T).T @ terms
        root = np.sqrt(self._weights / self._weights.mean())
        most = min(MOST_HINTS, len(own) // GROUPS_PER_HINT)
        later = later[choose_features(later * root, own * root, most)]
        hint = self._regress(later, own) @ later
        variance = float(np.average(hint**2, weights=self._weights))
        by_chance = 2 * len(later) / self._weights.sum()
        if variance <= by_chance:
            return np.zeros(len(own)), 0.0
        reliability = min((variance - by_chance) / total, MOST_RELIABILITY)
        return hint * np.sqrt(reliability * total / variance), reliability

    def _regress(self, terms: np.ndarray, values: np.ndarray) -> np.ndarray:
        weighted = terms * self._weights
        gram = weighted @ terms.T
        ridge = np.diag(1e-3 * gram.diagonal() + 1e-12)
        return np.linalg.solve(gram + ridge, weighted @ values)


def _with_intercept(context: np.ndarray) -> np.ndarray:
    return np.vstack([context, np.ones(context.shape[1])])
