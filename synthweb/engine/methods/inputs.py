"""Which features one column's model takes, and their values for any rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..plan.variables import Variable
from .contract import Predictors
from .crowded import LevelMeans, Outcome
from .features import Features
from .margin import Margin
from .selection import FEW_FEATURES, choose_features
from .training import Training
from .units import units_of

MOST_FEATURES = 60
MOST_LEVELS_TO_CHOOSE_BY = 8


class ColumnInputs:
    """`names` are the columns that may predict. `counts` are the rows at each level."""

    def __init__(
        self, training: Training, variable: Variable, names: Sequence[str], counts: np.ndarray
    ) -> None:
        self._variable, self._names = variable, names
        self._settings = training.spec.column(variable.name)
        named = self._settings.predictors
        self.columns = dict.fromkeys(name for name in names if named is None or name in named)
        self.positions, self._required = np.arange(0), 0
        self._level_means: LevelMeans | None = None
        # The commonest levels. Of two, one says it all.
        commonest = np.argsort(-counts, kind="stable")
        self._telling = commonest[: 1 if len(counts) < 3 else MOST_LEVELS_TO_CHOOSE_BY]

    def choose(
        self, training: Training, rows: np.ndarray, states: np.ndarray, numbers: np.ndarray
    ) -> None:
        """The weight and any predictors that the steward named are never selected away."""
        features, variable, named = training.features, self._variable, self._settings.predictors
        required = [
            name for name in self._names if name == training.spec.weight or name in (named or ())
        ]
        first = features.positions(required)
        others = features.positions(name for name in self.columns if name not in required)
        self.positions, self._required = np.append(first, others), len(first)
        units = units_of(training.frame.groups, variable.depth)
        most = int(np.clip(len(rows) // units.per_term, 1, MOST_FEATURES))
        if len(self.positions) <= most:
            return
        if training.rough:
            most = min(most, FEW_FEATURES)
        outputs = [states[rows] == level for level in self._telling]
        if variable.is_amount and not np.isnan(numbers[rows]).all():
            amount = np.nan_to_num(numbers[rows] - np.nanmean(numbers[rows]))
            outputs = [*outputs, amount, amount] if len(variable.levels) > 1 else [amount]
        y = np.array(outputs, float)
        if variable.depth is None:
            chosen = features.strongest(self.positions, rows, y, most, self._required)
        else:
            x = self.of(features, rows).x[-1 - len(self.positions) : -1]
            chosen = choose_features(x, y, most, self._required)
        self.positions = self.positions[chosen]

    def add_level_means(
        self, training: Training, levels: Outcome, numbers: Outcome, margin: Margin | None
    ) -> None:
        """For predictors with too many levels for an indicator each."""
        crowded = {k: v for k, v in training.features.crowded.items() if k in self.columns}
        if not crowded or self._variable.depth is not None:
            return
        outcomes = [Outcome(levels.rows, levels.values == level) for level in self._telling]
        if margin and len(numbers.rows):
            outcomes.append(Outcome(numbers.rows, margin.scores(margin.protect(numbers.values))))
        self._level_means = LevelMeans(crowded, outcomes, training.spec.minimum_size)

    def of(self, features: Features, rows: np.ndarray) -> Predictors:
        asked = features.asked_terms(self._settings, self._names)
        if self._level_means:
            asked = np.concatenate([asked, *self._level_means.features(features.crowded)])
        of_rows = partial(features.predictors, self.positions, self._required, asked)
        return units_of(features.groups, self._variable.depth).predictors(of_rows, rows)
