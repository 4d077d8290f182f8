"""What a researcher may ask. It is structured data, and no part of it is ever evaluated."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ...record import Record
from ...spec.privacy import Levels

Kind = Literal["table", "mean", "linear", "logistic"]
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Amount = Annotated[float, Field(ge=-1e15, le=1e15)]
QueryEpsilon = Annotated[float, Field(ge=0.1, le=10)]

MOST_FILTERS = 10
MOST_COLUMNS = 20


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


class Filter(Record):
    """Keeps the rows whose `column` is among `values`, or is from `min` to `max` inclusive."""

    column: Name
    values: Levels = Field(default=(), max_length=1000)
    min: Amount | None = None
    max: Amount | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.values) == (self.min is not None or self.max is not None):
            raise ValueError("a filter needs either values, or a min, a max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min cannot be above max")
        return self

    def __str__(self) -> str:
        if self.values:
            return f"{self.column} is {' or '.join(self.values)}"
        ends = {"at least": self.min, "at most": self.max}
        limits = (f"{words} {end:.15g}" for words, end in ends.items() if end is not None)
        return f"{self.column} is {' and '.join(limits)}"


class Question(Record):
    """`columns` form a table's cells or a mean's groups, or are a model's predictors.

    With `level`, the outcome is whether it has that value. `categories` are the predictors whose
    numbers are labels and not amounts.
    """

    version: Literal[1] = 1
    kind: Kind
    outcome: Name | None = None
    level: Annotated[Name, BeforeValidator(_as_text)] | None = None
    columns: tuple[Name, ...] = Field(default=(), max_length=MOST_COLUMNS)
    categories: tuple[Name, ...] = Field(default=(), max_length=MOST_COLUMNS)
    filters: tuple[Filter, ...] = Field(default=(), max_length=MOST_FILTERS)
    weight: Name | None = None
    cluster: Name | None = None

    @property
    def is_model(self) -> bool:
        return self.kind in ("linear", "logistic")

    @property
    def is_share(self) -> bool:
        return self.kind == "table" or (self.kind == "mean" and self.level is not None)

    @property
    def measured(self) -> tuple[str, ...]:
        """The columns that the estimates depend on. The cluster only changes their errors."""
        named = (self.outcome, *self.columns, *(each.column for each in self.filters), self.weight)
        return tuple(dict.fromkeys(name for name in named if name))

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.measured, self.cluster) if self.cluster else self.measured

    def __str__(self) -> str:
        outcome = f"{self.outcome} being {self.level}" if self.level else self.outcome
        columns = ", ".join(self.columns)
        if self.kind == "table":
            parts = [f"Table of {' by '.join(self.columns)}"]
        elif self.kind == "mean":
            by = f" by {columns}" * bool(columns)
            parts = [f"{'Share' if self.level else 'Mean'} of {outcome}{by}"]
        else:
            parts = [f"{self.kind.capitalize()} model of {outcome} on {columns}"]
        if self.filters:
            parts.append(f"where {' and '.join(map(str, self.filters))}")
        parts += [f"weighted by {self.weight}"] * bool(self.weight)
        parts += [f"clustered by {self.cluster}"] * bool(self.cluster)
        return ", ".join(parts)


class Check(Record):
    """A question to the real data about `term`, one estimate of an analysis.

    The first four kinds are verifications. `estimate` is a formally private validation, and
    `observed` one whose noise follows the real data's own sensitivity, which is not.
    """

    version: Literal[1] = 1
    kind: Literal["sign", "above", "below", "overlap", "estimate", "observed"]
    term: Annotated[str, Field(min_length=1, max_length=5000)]
    threshold: Amount | None = None
    epsilon: QueryEpsilon = 1.0

    @model_validator(mode="after")
    def _threshold_where_needed(self) -> Self:
        if (self.threshold is None) == (self.kind in ("above", "below")):
            raise ValueError("the kinds above and below need a threshold, and no other takes one")
        return self

    @property
    def is_formal(self) -> bool:
        return self.kind != "observed"

    @property
    def is_verification(self) -> bool:
        return self.kind not in ("estimate", "observed")

    def __str__(self) -> str:
        if self.threshold is not None:
            return f"Is “{self.term}” {self.kind} {self.threshold:.15g}?"
        return {
            "sign": f"Does “{self.term}” have the same sign?",
            "overlap": f"Do the real and synthetic intervals of “{self.term}” overlap?",
        }.get(self.kind, f"What is the real estimate of “{self.term}”?")
