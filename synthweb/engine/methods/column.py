"""One column's model, for imputation and synthesis alike: first its level, then its number.

This is where the rules and the safety defaults are applied, whatever the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..plan.constraints import Limits, allowed_levels, number_limits
from ..plan.plan import Plan
from ..plan.variables import MISSING, Frame, Variable
from ..spec import MethodName, Spec
from .allowed import FREE
from .contract import LevelModel, LevelTarget, NumberModel, NumberTarget, Options, Predictors
from .crowded import LevelMeans, Outcome
from .features import Features
from .margin import Margin
from .registry import METHODS
from .selection import FEW_FEATURES, choose_features
from .subgroups import SubgroupMeans
from .units import units_of
from .usual import Usual, UsualOrOther

MOST_FEATURES = 60
MOST_LEVELS_TO_CHOOSE_BY = 8
REDRAWS = 6


@dataclass(frozen=True)
class Training:
    """Real rows to learn from. `frame` may be completed; `observed` never is.

    `weights` turn each group's rows here into its people in the whole kernel. They are 1 but for
    the control, which keeps the release's list of small groups.
    """

    spec: Spec
    plan: Plan
    frame: Frame
    observed: Frame
    features: Features
    weights: np.ndarray
    proper: bool
    rough: bool = False


class ColumnModel:
    """Fitted on `rows` (a mask), from the columns in `predictors`."""

    def __init__(
        self,
        training: Training,
        variable: Variable,
        predictors: Sequence[str],
        rows: np.ndarray,
        rng: np.random.Generator,
        previous: "ColumnModel | None" = None,
    ) -> None:
        spec, frame = training.spec, training.frame
        self.variable, self._names, self._proper = variable, predictors, training.proper
        self._constraints, self._settings = training.plan.constraints, spec.column(variable.name)
        self._levels: LevelModel | None = None
        self._number: NumberModel | None = None
        self._usual: Usual | None = None
        self._subgroups: SubgroupMeans | None = None
        self._level_means: LevelMeans | None = None
        asked = self._settings.predictors
        self._asked = dict.fromkeys(name for name in predictors if asked is None or name in asked)
        self.features, self._required = np.arange(0), 0

        units = units_of(frame.groups, variable.depth)
        earlier = frame.only(training.plan.before(variable))
        allowed = units.allowed(allowed_levels(self._constraints, earlier, variable))
        states, rows = units.pick(frame.states[variable.name]), units.pick(rows)
        numbers = units.pick(frame.number(variable.name))
        self._counts = np.bincount(states[states != MISSING], minlength=len(variable.levels))
        level_rows = np.flatnonzero(rows & (allowed.forced() == FREE) & allowed.permits(states))
        number_rows = np.flatnonzero(rows & (states == variable.open))
        minimum = spec.minimum_size
        if variable.depth is not None:
            minimum = min(minimum, max(2, len(number_rows) // 10))
        if variable.open >= 0:
            source = (
                numbers[number_rows] if len(number_rows) >= minimum else numbers[~np.isnan(numbers)]
            )
            self._margin = Margin(
                source if len(source) else np.zeros(1), minimum, variable.decimals, variable.is_date
            )
        if limits := variable.open >= 0 and number_limits(self._constraints, earlier, variable):
            number_rows = number_rows[np.less(*units.limits(limits))[number_rows]]
        needs_number = len(number_rows) >= max(minimum, 3) and self._margin.low < self._margin.high
        if not len(level_rows) and not needs_number:
            return

        observed = units.pick(training.observed.states[variable.name]) != MISSING
        if previous and len(previous.features):
            self.features, self._required = previous.features, previous._required
            self._level_means = previous._level_means
        else:
            previous = None
            modelled = level_rows if len(level_rows) > len(number_rows) else number_rows
            self._choose(training, modelled, states, numbers)
            seen = (each[observed[each]] for each in (level_rows, number_rows))
            self._level_means = self._fit_level_means(training, states, numbers, *seen)

        def design(rows: np.ndarray) -> Predictors:
            predictors = self._predictors(training.features, rows)
            if training.proper or variable.depth is not None:
                return predictors
            return replace(predictors, later=training.features.means_after(variable.name))

        name = self._settings.method or spec.method
        if training.proper:
            name = self._settings.imputation_method or spec.imputation_method or name
        method = METHODS[name]
        family = self._settings.family if name is MethodName.PARAMETRIC else None
        options = Options(
            training.proper, spec.minimum_size, spec.leaf_size, family, training.rough
        )

        if len(level_rows):
            taken = design(level_rows)
            target = LevelTarget(
                values=states[level_rows],
                observed=observed[level_rows],
                people=self._people(training, taken, observed[level_rows]),
                numbers=np.full(len(variable.levels), np.nan)
                if variable.is_code
                else variable.numbers,
                allowed=allowed.take(level_rows),
            )
            if variable.depth is None:
                sources = [each for each in training.plan.variables if each.name in self._asked]
                self._usual = Usual.find(variable, sources, frame, level_rows, spec.minimum_size)
            if self._usual:
                usual = self._usual.levels(frame, level_rows)
                fit = partial(method.fit_levels, options=options, rng=rng)
                self._two_steps = UsualOrOther(usual, taken, target, fit)
            else:
                self._levels = method.fit_levels(
                    taken, target, options, rng, previous._levels if previous else None
                )
        if needs_number:
            taken = design(number_rows)
            number = NumberTarget(
                values=self._margin.protect(numbers[number_rows]),
                observed=observed[number_rows],
                people=self._people(training, taken, observed[number_rows]),
                margin=self._margin,
            )
            self._number = method.fit_number(
                taken, number, options, rng, previous._number if previous else None
            )
            if not training.proper and variable.depth is None:
                used = training.features.owners(self.features)
                kinds = [each for each in training.plan.variables if each.name in used]
                self._subgroups = SubgroupMeans(kinds, frame, number_rows, number, minimum)

    def draw(
        self, known: Frame, features: Features, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Fill these rows (a mask) of the column in `known`, keeping every rule."""
        variable = self.variable
        units = units_of(known.groups, variable.depth)
        wanted = units.pick(rows)
        design = partial(self._predictors, features)
        allowed = units.allowed(allowed_levels(self._constraints, known, variable))
        states = allowed.forced().astype(np.int32)
        free = np.flatnonzero(wanted & (states == FREE))
        if len(free) and self._levels:
            states[free] = self._levels.draw(design(free), allowed.take(free), rng)
        elif len(free) and self._usual:
            usual = self._usual.levels(known, free)
            states[free] = self._two_steps.draw(usual, design(free), allowed.take(free), rng)
        if len(free := free[states[free] == FREE]):
            states[free] = allowed.take(free).draw(self._counts + 1e-6, rng)

        numbers = variable.numbers[states]
        if len(open_rows := np.flatnonzero(wanted & (states == variable.open))):
            limits = number_limits(self._constraints, known, variable)
            if limits:
                low, high = limits = units.limits(limits)
                numbers[open_rows] = low[open_rows]
                if self._proper and not variable.sources:
                    # Solving a formula backwards from a mistyped result gives nonsense.
                    numbers[open_rows] = np.clip(low[open_rows], *self._margin.real_range)
                open_rows = open_rows[low[open_rows] < high[open_rows]]
                limits = low[open_rows], high[open_rows]
            if len(open_rows):
                numbers[open_rows] = self._draw_numbers(known, features, open_rows, limits, rng)
        at = slice(None) if rows.all() else np.flatnonzero(rows)
        known.put(variable, at, units.spread(states)[at], units.spread(numbers)[at])

    def _draw_numbers(
        self,
        known: Frame,
        features: Features,
        rows: np.ndarray,
        limits: Limits | None,
        rng: np.random.Generator,
    ) -> np.ndarray:
        taken = self._predictors(features, rows) if self._number else None

        def draw() -> np.ndarray:
            if taken and self._number:
                draws = self._number.draw(taken, rng)
                return self._subgroups.mended(draws, known, rows) if self._subgroups else draws
            return rng.choice(self._margin.quantiles(1_000), len(rows))

        def finish(draws: np.ndarray) -> np.ndarray:
            return (
                self._margin.nearest_real(draws)
                if self._proper
                else self._margin.release(draws, rng)
            )

        draws = draw()
        numbers = finish(draws)
        if limits is None:
            return numbers
        for _ in range(REDRAWS):
            outside = (numbers < limits[0]) | (numbers > limits[1])
            if not outside.any():
                break
            draws[outside] = draw()[outside]
            numbers = finish(draws)
        return np.clip(numbers, *limits)

    def _choose(
        self, training: Training, rows: np.ndarray, states: np.ndarray, numbers: np.ndarray
    ) -> None:
        """The weight and any predictors that the steward named are never selected away."""
        features, variable = training.features, self.variable
        asked, names = self._settings.predictors, self._asked
        required = [
            name for name in self._names if name == training.spec.weight or name in (asked or ())
        ]
        first = features.positions(required)
        self.features = np.append(first, features.positions(n for n in names if n not in required))
        self._required = len(first)
        units = units_of(training.frame.groups, variable.depth)
        most = int(np.clip(len(rows) // units.per_term, 1, MOST_FEATURES))
        if len(self.features) <= most:
            return
        if training.rough:
            most = min(most, FEW_FEATURES)
        outputs = [states[rows] == level for level in self._telling_levels()]
        if variable.is_amount and not np.isnan(numbers[rows]).all():
            amount = np.nan_to_num(numbers[rows] - np.nanmean(numbers[rows]))
            outputs = [*outputs, amount, amount] if len(self._counts) > 1 else [amount]
        y = np.array(outputs, float)
        if variable.depth is None:
            chosen = features.strongest(self.features, rows, y, most, self._required)
        else:
            x = self._predictors(features, rows).x[-1 - len(self.features) : -1]
            chosen = choose_features(x, y, most, self._required)
        self.features = self.features[chosen]

    def _fit_level_means(
        self,
        training: Training,
        states: np.ndarray,
        numbers: np.ndarray,
        level_rows: np.ndarray,
        number_rows: np.ndarray,
    ) -> LevelMeans | None:
        crowded = {k: v for k, v in training.features.crowded.items() if k in self._asked}
        if not crowded or self.variable.depth is not None:
            return None
        outcomes = [Outcome(level_rows, states[level_rows] == k) for k in self._telling_levels()]
        if len(number_rows):
            protected = self._margin.protect(numbers[number_rows])
            outcomes.append(Outcome(number_rows, self._margin.scores(protected)))
        return LevelMeans(crowded, outcomes, training.spec.minimum_size)

    def _telling_levels(self) -> np.ndarray:
        """The commonest levels. Of two, one says it all."""
        commonest = np.argsort(-self._counts, kind="stable")
        return commonest[: 1 if len(commonest) < 3 else MOST_LEVELS_TO_CHOOSE_BY]

    def _predictors(self, features: Features, rows: np.ndarray) -> Predictors:
        asked = features.asked_terms(self._settings, self._names)
        if self._level_means:
            asked = np.concatenate([asked, *self._level_means.features(features.crowded)])
        of_rows = partial(features.predictors, self.features, self._required, asked)
        return units_of(features.groups, self.variable.depth).predictors(of_rows, rows)

    def _people(self, training: Training, taken: Predictors, observed: np.ndarray) -> np.ndarray:
        """Each group's people with an observed value."""
        counts = taken.groups.sums(observed)
        if self.variable.depth is None:
            counts = np.round(counts * training.weights)
        if not training.proper:
            return counts
        # Imputed values stay confidential and a small group's are not used, so it may inform its
        # own. A large group with few observed values must not spread those over everyone.
        minimum = training.spec.minimum_size
        if self.variable.depth is not None:
            return np.maximum(counts, minimum)
        return np.where(training.frame.groups.sizes * training.weights < minimum, minimum, counts)
