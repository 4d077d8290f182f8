"""What each step of a recipe did. Confidential."""

from typing import Literal

from ..record import Record
from ..spec.reading import ColumnType
from .recipe import Recipe


class ColumnOutline(Record):
    """`values` are a column's values and their counts if it has few. "" is an empty cell."""

    name: str
    type: ColumnType
    values: dict[str, int] | None = None


class TableOutline(Record):
    rows: int
    columns: tuple[ColumnOutline, ...]


class StepReport(Record):
    """A count is None where the step has no such thing. `problem` is why the step was refused."""

    rows_in: int
    rows_out: int | None = None
    unmatched: int | None = None
    duplicate_keys: int | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str = ""
    # The step's table as it found it, with the values of the step's own column alone.
    before: TableOutline | None = None


class RecipeReport(Record):
    """`steps` ends at the first that was refused, and `tables` are as the last good step left them.

    `chosen_by` names what the kernel's rows were selected on, where that says something about the
    people in it. The sizes of its groups are then confidential.
    """

    version: Literal[1] = 1
    steps: tuple[StepReport, ...]
    tables: dict[str, TableOutline]
    chosen_by: tuple[str, ...] = ()

    @property
    def refused(self) -> bool:
        return any(step.problem for step in self.steps)

    def tables_before(self, position: int, recipe: Recipe) -> dict[str, TableOutline]:
        """What a step at this position has to work on."""
        later = list(zip(recipe.steps, self.steps, strict=False))[position:]
        return self.tables | {step.table: done.before for step, done in later[::-1] if done.before}
