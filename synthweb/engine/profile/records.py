"""What is known about a table before a run. Confidential, and light to import."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from ..record import Record
from ..spec import Role
from ..spec.panel import Panel
from ..spec.reading import ColumnType


class Bar(Record):
    """A level, a code or a range of numbers, and how many rows hold it."""

    label: str
    count: int


class ColumnProfile(Record):
    """`missing` counts empty cells, and `coded` the cells that hold one of `codes`."""

    name: str
    type: ColumnType
    label: str = ""
    missing: int
    coded: int = 0
    codes: tuple[str, ...] = ()
    distinct: int
    # Empty for an identifier. A category's rarer levels share the last bar.
    distribution: tuple[Bar, ...] = ()
    # The lowest, middle and highest value of a number or date, as the file spells them.
    spread: tuple[str, ...] = ()
    # Every value as the file spells it, if there are few enough for a menu.
    values: tuple[str, ...] = ()
    # For a category, how many of its levels are held by each number of rows.
    level_sizes: dict[int, int] = Field(default_factory=dict)
    proposed: Role = Role.SYNTHESISE
    reason: str = ""
    # An id, a direct identifier or free text.
    identifier: bool = False
    # Its values label things, such as schools, and are not amounts even if they are numbers.
    is_code: bool = False
    # The code column whose names this column holds, as school_name does for school.
    names_column: str | None = None


class Profile(Record):
    version: Literal[1] = 1
    rows: int
    columns: tuple[ColumnProfile, ...]
    id: str | None = None
    groups: tuple[str, ...] = ()
    weight: str | None = None
    # Proposed if the id repeats.
    panel: Panel = Panel()
    # How many of the innermost `groups` have each number of rows.
    group_sizes: dict[int, int] = Field(default_factory=dict)
    # What a recipe selected these people on. If anything, the sizes of groups are confidential.
    chosen_by: tuple[str, ...] = ()

    def column(self, name: str) -> ColumnProfile:
        return self._by_name[name]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, ColumnProfile]:
        return {column.name: column for column in self.columns}
