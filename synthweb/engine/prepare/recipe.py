"""A recipe: the steps that turn an agency's tables into a kernel. Values are spelled as in a file.

Tables go by names of the recipe's own, so that it can be replayed on other files.
"""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from ..record import Record

MOST_STEPS = 100
MOST_TABLES = 30
# How an empty cell, which a step holds as "", is written for a steward.
EMPTY = "(empty)"


class _Step(Record):
    table: str


class Stack(_Step):
    """Put the rows of `others` under `table`. A new `column` can hold a label for each table."""

    kind: Literal["stack"] = "stack"
    others: tuple[str, ...] = Field(min_length=1, max_length=MOST_TABLES)
    column: str = ""
    labels: tuple[str, ...] = ()


class Crosswalk(Record):
    """A table that gives, for the keys in `ours`, the other table's keys in `theirs`."""

    table: str
    ours: tuple[str, ...] = Field(min_length=1)
    theirs: tuple[str, ...] = Field(min_length=1)


class Join(_Step):
    """Add the columns of `other` to the rows whose `keys` match its `other_keys`."""

    kind: Literal["join"] = "join"
    other: str
    keys: tuple[str, ...] = Field(min_length=1)
    other_keys: tuple[str, ...] = Field(min_length=1)
    crosswalk: Crosswalk | None = None
    unmatched: Literal["keep", "drop"] = "keep"


class Filter(_Step):
    """Keep, or drop, the rows with one of `values` ("" is an empty cell) or within the bounds."""

    kind: Literal["filter"] = "filter"
    column: str
    values: tuple[str, ...] = ()
    at_least: str = ""
    at_most: str = ""
    drop: bool = False


class Widen(_Step):
    """One row for each of `keys`, with a copy of `columns` for each value of `names_from`.

    Without `columns`, those that mostly differ between a key's rows are spread.
    """

    kind: Literal["widen"] = "widen"
    keys: tuple[str, ...] = Field(min_length=1)
    names_from: str
    columns: tuple[str, ...] = ()


class Deduplicate(_Step):
    """Keep one row for each of `keys`, or of rows that are alike in every column."""

    kind: Literal["deduplicate"] = "deduplicate"
    keys: tuple[str, ...] = ()
    keep: Literal["first", "last", "highest", "lowest"] = "first"
    by: str = ""


class Recode(_Step):
    """Replace values ("" is an empty cell), in the column itself or in a copy named `into`."""

    kind: Literal["recode"] = "recode"
    column: str
    changes: dict[str, str] = Field(min_length=1)
    into: str = ""


class Coarsen(_Step):
    """Round numbers, cut them into bands or hold them within limits; cut dates to a period."""

    kind: Literal["coarsen"] = "coarsen"
    column: str
    round_to: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    cuts: tuple[Annotated[float, Field(allow_inf_nan=False)], ...] = Field((), max_length=200)
    lowest: float | None = Field(default=None, allow_inf_nan=False)
    highest: float | None = Field(default=None, allow_inf_nan=False)
    period: Literal["month", "year"] | None = None
    into: str = ""


class Rename(_Step):
    kind: Literal["rename"] = "rename"
    column: str
    to: str = Field(min_length=1)


class Remove(_Step):
    kind: Literal["remove"] = "remove"
    columns: tuple[str, ...] = Field(min_length=1)


Step = Stack | Join | Filter | Widen | Deduplicate | Recode | Coarsen | Rename | Remove


class Recipe(Record):
    """The kernel is what becomes of the first of `tables`."""

    version: Literal[1] = 1
    tables: tuple[str, ...] = Field(min_length=1, max_length=MOST_TABLES)
    steps: tuple[Annotated[Step, Field(discriminator="kind")], ...] = Field(
        default=(), max_length=MOST_STEPS
    )

    @field_validator("tables")
    @classmethod
    def _are_distinct(cls, tables: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(tables)) < len(tables):
            raise ValueError("Two tables have the same name")
        return tables


def tables_used(step: Step) -> tuple[str, ...]:
    if isinstance(step, Join):
        return (step.table, step.other, *([step.crosswalk.table] if step.crosswalk else []))
    return (step.table, *step.others) if isinstance(step, Stack) else (step.table,)
