"""Columns as the models see them.

Every cell has a state: one of its column's levels. A level is a category, one particular number
(a spike, or a point on a short scale), a code such as "N", a blank that means "not applicable",
or *open*, which says that a number follows. So one pair of models covers every kind of column.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..methods.groups import Groups
from ..record import Record
from ..table import BLANK, CategoryColumn, Column, NumberColumn

MISSING = -1
# No level has this position, so comparing states with it is always false.
NO_LEVEL = -2
Rows = np.ndarray | slice


class Level(Record):
    """`code` indexes the source column's `levels`. `absent` marks "not applicable" in any form."""

    text: str
    code: int = BLANK
    number: float | None = None
    open: bool = False
    absent: bool = False

    @property
    def numeric(self) -> bool:
        return self.open or self.number is not None


BLANK_LEVEL = Level(text="", absent=True)
OPEN_LEVEL = Level(text="a number", open=True)


class Variable(Record):
    """`depth` is set for a column that is constant within the groups at that depth.

    `redrawn` limits synthesis to that many rows, taken in the plan's order of priority.
    `is_code` marks numbers that only label things.
    """

    name: str
    levels: tuple[Level, ...]
    decimals: int | None = None
    is_code: bool = False
    is_date: bool = False
    depth: int | None = None
    redrawn: int | None = None
    sources: tuple[str, ...] = ()

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.array([np.nan if level.number is None else level.number for level in self.levels])

    @cached_property
    def numeric(self) -> np.ndarray:
        return np.array([level.numeric for level in self.levels])

    @cached_property
    def absent(self) -> np.ndarray:
        return np.array([level.absent for level in self.levels])

    @cached_property
    def open(self) -> int:
        return next((k for k, level in enumerate(self.levels) if level.open), NO_LEVEL)

    @property
    def is_amount(self) -> bool:
        return not self.is_code and bool(self.open != NO_LEVEL or self.numeric.sum() > 1)

    @property
    def unit(self) -> float:
        return 0.0 if self.decimals is None else 10.0**-self.decimals

    def changed(self, **changes: Any) -> "Variable":
        # `model_copy` would carry the cached properties along.
        kept = {name: getattr(self, name) for name in Variable.model_fields}
        return Variable.model_construct(**(kept | changes))

    def rounded(self, numbers: np.ndarray) -> np.ndarray:
        return numbers if self.decimals is None else np.round(numbers, self.decimals)

    def decode(
        self, source: Column, rows: Rows, states: np.ndarray, numbers: np.ndarray | None
    ) -> Column:
        """The source column with its cells at `rows` replaced."""
        codes = np.array([*(level.code for level in self.levels), BLANK], np.int32)[states]
        if isinstance(source, CategoryColumn):
            return replace(source, codes=_put(source.codes, rows, codes))
        assert isinstance(source, NumberColumn)
        values = _put(source.values, rows, np.nan if numbers is None else numbers)
        if source.codes is None:
            return replace(source, values=values)
        return replace(source, values=values, codes=_put(source.codes, rows, codes))


@dataclass
class Frame:
    """Rows sorted by group. `numbers` has the columns with any, NaN in cells that hold none.

    A column that is not in `states` is unknown so far, like a cell whose state is MISSING.
    """

    groups: Groups
    states: dict[str, np.ndarray] = field(default_factory=dict)
    numbers: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.groups.index)

    def state(self, name: str) -> np.ndarray:
        return self.states[name] if name in self.states else np.full(self.rows, MISSING, np.int32)

    def number(self, name: str) -> np.ndarray:
        return self.numbers[name] if name in self.numbers else np.full(self.rows, np.nan)

    def only(self, names: Iterable[str]) -> "Frame":
        chosen = [name for name in names if name in self.states]
        numbers = {name: self.numbers[name] for name in chosen if name in self.numbers}
        return Frame(self.groups, {name: self.states[name] for name in chosen}, numbers)

    def take(self, rows: np.ndarray) -> "Frame":
        return Frame(
            self.groups.take(rows),
            {name: states[rows] for name, states in self.states.items()},
            {name: numbers[rows] for name, numbers in self.numbers.items()},
        )

    def put(self, variable: Variable, rows: Rows, states: np.ndarray, numbers: np.ndarray) -> None:
        """Replace cells without touching arrays that other frames may share."""
        self.states[variable.name] = _put(self.state(variable.name), rows, states)
        if variable.numeric.any():
            self.numbers[variable.name] = _put(self.number(variable.name), rows, numbers)


def _put(array: np.ndarray, rows: Rows, values: np.ndarray | float) -> np.ndarray:
    changed = array.copy()
    changed[rows] = values
    return changed
