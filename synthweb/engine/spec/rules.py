"""Rules that every synthetic row must keep. Values are written as the file spells them."""

from typing import Annotated, Literal

from pydantic import Field

from ..record import Record

# A value as the file spells it. In TOML it is natural to write a code without quotes.
Spelling = Annotated[str, Field(coerce_numbers_to_str=True)]


class SkipRule(Record):
    """Where `when` is one of `is_in`, or lies `below` or `above` a number, `column` is `value`.

    An empty `value` is a blank cell.
    """

    kind: Literal["skip"] = "skip"
    when: str
    is_in: tuple[Spelling, ...] = ()
    below: float | None = None
    above: float | None = None
    column: str
    value: Spelling = ""


class InequalityRule(Record):
    """`smaller` is at most `larger`, or below it if `strict`, wherever both hold a number."""

    kind: Literal["inequality"] = "inequality"
    smaller: str
    larger: str
    strict: bool = False


class BoundsRule(Record):
    kind: Literal["bounds"] = "bounds"
    column: str
    min: float | None = None
    max: float | None = None


class SumRule(Record):
    """`total` is the sum of `parts` wherever all of them hold a number."""

    kind: Literal["sum"] = "sum"
    total: str
    parts: tuple[str, ...] = Field(min_length=2)


class CombinationsRule(Record):
    """`columns` take only the `allowed` combinations, or those in the data if none are listed."""

    kind: Literal["combinations"] = "combinations"
    columns: tuple[str, ...] = Field(min_length=2)
    allowed: tuple[tuple[Spelling, ...], ...] = ()


Rule = Annotated[
    SkipRule | InequalityRule | BoundsRule | SumRule | CombinationsRule,
    Field(discriminator="kind"),
]
