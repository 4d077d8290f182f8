"""One column's model, for imputation and synthesis alike: first its level, then its number.

This is where the rules and the safety defaults are applied, whatever the method.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..plan.constraints import Limits, allowed_levels, number_limits
from ..plan.variables import MISSING, Frame, Variable
from ..spec import MethodName
from .allowed import FREE
from .contract import LevelModel, LevelTarget, NumberModel, NumberTarget, Options, Predictors
from .crowded import Outcome
from .features import Features
from .inputs import ColumnInputs
from .margin import Margin
from .registry import METHODS
from .subgroups import SubgroupMeans
from .training import Training
from .units import units_of
from .usual import Usual, UsualOrOther

REDRAWS = 6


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
        self.variable, self._proper = variable, training.proper
        self._constraints, settings = training.plan.constraints, spec.column(variable.name)
        self._levels: LevelModel | None = None
        self._number: NumberModel | None = None
        self._usual: Usual | None = None
        self._subgroups: SubgroupMeans | None = None

        units = units_of(frame.groups, variable.depth)
        earlier = frame.only(training.plan.before(variable))
        allowed = units.allowed(allowed_levels(self._constraints, earlier, variable))
        states, rows = units.pick(frame.states[variable.name]), units.pick(rows)
        numbers = units.pick(frame.number(variable.name))
        self._counts = np.bincount(states[states != MISSING], minlength=len(variable.levels))
        self._inputs: ColumnInputs = ColumnInputs(training, variable, predictors, self._counts)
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
            self._inputs = previous._inputs
        else:
            previous = None
            modelled = level_rows if len(level_rows) > len(number_rows) else number_rows
            self._inputs.choose(training, modelled, states, numbers)
            seen = level_rows[observed[level_rows]], number_rows[observed[number_rows]]
            self._inputs.add_level_means(
                training,
                Outcome(seen[0], states[seen[0]]),
                Outcome(seen[1], numbers[seen[1]]),
                self._margin if variable.open >= 0 else None,
            )

        def design(rows: np.ndarray) -> Predictors:
            predictors = self._inputs.of(training.features, rows)
            if training.proper or variable.depth is not None:
                return predictors
            return replace(predictors, later=training.features.means_after(variable.name))

        name = settings.method or spec.method
        if training.proper:
            name = settings.imputation_method or spec.imputation_method or name
        method = METHODS[name]
        family = settings.family if name is MethodName.PARAMETRIC else None
        options = Options(
            training.proper, spec.minimum_size, spec.leaf_size, family, training.rough
        )

        if len(level_rows):
            taken = design(level_rows)
            target = LevelTarget(
                values=states[level_rows],
                observed=observed[level_rows],
                people=training.people(variable, taken.groups, observed[level_rows]),
                numbers=np.full(len(variable.levels), np.nan)
                if variable.is_code
                else variable.numbers,
                allowed=allowed.take(level_rows),
            )
            if variable.depth is None:
                sources = [v for v in training.plan.variables if v.name in self._inputs.columns]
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
                people=training.people(variable, taken.groups, observed[number_rows]),
                margin=self._margin,
            )
            self._number = method.fit_number(
                taken, number, options, rng, previous._number if previous else None
            )
            if not training.proper and variable.depth is None:
                used = training.features.owners(self.features)
                kinds = [each for each in training.plan.variables if each.name in used]
                self._subgroups = SubgroupMeans(kinds, frame, number_rows, number, minimum)

    @property
    def features(self) -> np.ndarray:
        """The positions of those that it uses."""
        return self._inputs.positions

    def draw(
        self, known: Frame, features: Features, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Fill these rows (a mask) of the column in `known`, keeping every rule."""
        variable = self.variable
        units = units_of(known.groups, variable.depth)
        wanted = units.pick(rows)
        design = partial(self._inputs.of, features)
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
        taken = self._inputs.of(features, rows) if self._number else None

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
