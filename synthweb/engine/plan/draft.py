"""A plan while it is being worked out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..methods.groups import Groups
from ..spec import Spec
from ..table import Table
from .constraints import Constraint
from .nesting import count_people
from .summary import Event
from .variables import MISSING, Frame, Level, Variable

MOST_LEVELS_NAMED = 6


@dataclass
class Draft:
    """`table` has the rows of `frame`, in the same order. `after` lists pairs of columns of which
    the second is better drawn after the first. `person` numbers each row's person in a panel."""

    spec: Spec
    table: Table
    frame: Frame
    kept: frozenset[str]
    variables: dict[str, Variable] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    after: list[tuple[str, str]] = field(default_factory=list)
    person: np.ndarray | None = None

    @property
    def minimum(self) -> int:
        return self.spec.minimum_size

    def people(self, codes: np.ndarray, size: int) -> np.ndarray:
        """What the minimum size is held against: the people, not rows, with each code."""
        return count_people(codes, size, self.person)

    def people_in(self, groups: Groups) -> np.ndarray:
        return self.people(groups.index, groups.count)

    def update(self, name: str, **changes: object) -> None:
        self.variables[name] = self.variables[name].changed(**changes)

    def note(self, kind: str, column: str, text: str) -> None:
        self.events.append(Event(kind=kind, column=column, text=text))

    def add(self, constraint: Constraint) -> None:
        breaches = int(constraint.breaches(self.frame).sum())
        finding = constraint.finding.model_copy(update={"real_breaches": breaches})
        self.constraints.append(constraint.model_copy(update={"finding": finding}))

    def blanks(self, name: str) -> np.ndarray:
        """The empty cells that have been given no meaning yet."""
        return (self.frame.states[name] == MISSING) & self.table[name].blank

    def label(self, name: str, rows: np.ndarray, level: Level) -> int:
        """Give these cells a level, adding it to the column if need be."""
        if level not in self.variables[name].levels:
            self.update(name, levels=(*self.variables[name].levels, level))
        position = self.variables[name].levels.index(level)
        self.frame.states[name] = np.where(rows, np.int32(position), self.frame.states[name])
        return position


def name_levels(variable: Variable, positions: Iterable[int], joiner: str = "or") -> str:
    levels = [variable.levels[position] for position in positions]
    texts = [
        level.text if level.open else f"“{level.text}”" if level.text else "blank"
        for level in levels
    ]
    if len(texts) > MOST_LEVELS_NAMED:
        texts[MOST_LEVELS_NAMED - 1 :] = [f"{len(texts) - MOST_LEVELS_NAMED + 1} others"]
    return texts[0] if len(texts) == 1 else f"{', '.join(texts[:-1])} {joiner} {texts[-1]}"


def crosstab(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Counts of each pair of codes, leaving out MISSING."""
    height, width = shape
    cells = (rows.astype(np.intp) + 1) * (width + 1) + columns + 1
    return np.bincount(cells, minlength=(height + 1) * (width + 1)).reshape(-1, width + 1)[1:, 1:]
