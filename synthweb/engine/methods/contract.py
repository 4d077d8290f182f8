"""The one contract of a column method: `fit(...)` returns a model with `draw(...)`.

A method sees arrays only. Before it is called, rare levels are pooled, tails are coded and rows
that a rule decides are set aside. Afterwards its numbers go through the column's `Margin`.
What is left to the method is the minimum group size: whatever it learns about one group must come
from `GroupEffects`, or follow the same rule.
"""

from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from ..spec.columns import Family
from .allowed import Allowed
from .groups import Groups
from .margin import Margin


@dataclass(frozen=True)
class Predictors:
    """`x` is features by rows, in float32: 0/1 indicators and standardised numbers.

    `context` is features by innermost groups: the group's size and its means of the features, in
    the same data as `x`. Neither tells which group is which. The first `required` features must
    not be selected away. `later` is like `context`, for the columns that are drawn after this one;
    only a fit for synthesis has any.
    """

    x: np.ndarray
    context: np.ndarray
    groups: Groups
    required: int = 0
    later: np.ndarray = field(default_factory=lambda: np.zeros((0, 1)))

    @property
    def rows(self) -> int:
        return self.x.shape[1]

    def take(self, rows: np.ndarray) -> "Predictors":
        """Only these rows, given as rising positions."""
        if len(rows) == self.rows:
            return self
        return replace(self, x=self.x.take(rows, axis=1), groups=self.groups.take(rows))


@dataclass(frozen=True)
class Options:
    """`proper` asks for imputation: parameters drawn from their posterior, and no calibration.
    A `rough` model only starts a chain, and may do without its finer terms."""

    proper: bool
    minimum: int
    leaf_size: int | None = None
    family: Family | None = None
    rough: bool = False


@dataclass(frozen=True, kw_only=True)
class _Target:
    """`observed` marks the rows whose value was not imputed. `people` is the count, for each
    innermost group, to hold against the minimum size."""

    values: np.ndarray
    observed: np.ndarray
    people: np.ndarray


@dataclass(frozen=True, kw_only=True)
class NumberTarget(_Target):
    margin: Margin


@dataclass(frozen=True, kw_only=True)
class LevelTarget(_Target):
    """`values` are codes, each permitted by `allowed`; a level may have no rows at all.

    `numbers` gives each level's number, NaN if it has none. They rise with the code.
    """

    numbers: np.ndarray
    allowed: Allowed


class NumberModel(Protocol):
    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        """For imputation, values on the column's scale. For synthesis only their order counts."""
        ...


class LevelModel(Protocol):
    def draw(
        self, predictors: Predictors, allowed: Allowed, rng: np.random.Generator
    ) -> np.ndarray:
        """A permitted level for each row."""
        ...


class Method(Protocol):
    """A module with these two functions. `previous` is the model of the last imputation cycle,
    on the same features, to start from."""

    def fit_number(
        self,
        predictors: Predictors,
        target: NumberTarget,
        options: Options,
        rng: np.random.Generator,
        previous: NumberModel | None = None,
    ) -> NumberModel: ...

    def fit_levels(
        self,
        predictors: Predictors,
        target: LevelTarget,
        options: Options,
        rng: np.random.Generator,
        previous: LevelModel | None = None,
    ) -> LevelModel: ...
