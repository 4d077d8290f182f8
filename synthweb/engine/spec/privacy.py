"""Differentially private synthesis: the method, the budget and the public domain."""

import json
from datetime import date
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from ..errors import InputError
from ..record import Record

DEFAULT_DELTA = 1e-9
MOST_LEVELS = 20_000
MOST_DOMAIN_BYTES = 5_000_000
_EPOCH = date(1970, 1, 1)


class PrivateMethod(StrEnum):
    HISTOGRAM = "histogram"
    PRIVBAYES = "privbayes"
    MST = "mst"
    AIM = "aim"


def _as_levels(listed: Any) -> Any:
    """Numbers are spelled as JSON spells them. Missing is a level whether it is listed or not."""
    if not isinstance(listed, list | tuple):
        return listed
    spelled = (json.dumps(v) if isinstance(v, int | float) else v for v in listed if v is not None)
    levels = [level.strip() if isinstance(level, str) else level for level in spelled]
    if not all(isinstance(level, str) for level in levels):
        raise ValueError("each level must be text or a number")
    return tuple(dict.fromkeys(filter(None, levels)))


Levels = Annotated[tuple[str, ...], BeforeValidator(_as_levels)]
Limit = Annotated[float, Field(ge=-1e15, le=1e15)] | date
Epsilon = Annotated[float, Field(ge=0.001, le=1000)]


class Bounds(Record):
    """Numbers, or dates. `codes` are values such as "N" that may stand among them."""

    min: Limit
    max: Limit
    codes: Levels = Field(default=(), max_length=100)
    # Unset, the mechanism finds out whether the numbers are whole.
    decimals: int | None = Field(default=None, ge=0, le=9)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if isinstance(self.min, date) != isinstance(self.max, date):
            raise ValueError("min and max must both be numbers or both be dates")
        if self.low >= self.high:
            raise ValueError("min must be below max")
        return self

    @property
    def dates(self) -> bool:
        return isinstance(self.min, date)

    @property
    def spelled(self) -> list[str]:
        return [str(end) if self.dates else f"{end:.15g}" for end in (self.min, self.max)]

    @property
    def low(self) -> float:
        return _as_number(self.min)

    @property
    def high(self) -> float:
        return _as_number(self.max)


def _as_number(limit: float | date) -> float:
    return (limit - _EPOCH).days if isinstance(limit, date) else limit


ColumnDomain = Annotated[
    Annotated[Levels, Field(min_length=1, max_length=MOST_LEVELS), Tag("levels")]
    | Annotated[Bounds, Tag("bounds")],
    Discriminator(lambda value: "bounds" if isinstance(value, dict | Bounds) else "levels"),
]


class Privacy(Record):
    """`epsilon` and `delta` cover all the files together. The domain must be public knowledge."""

    method: PrivateMethod
    epsilon: Epsilon
    delta: float = Field(default=DEFAULT_DELTA, ge=1e-30, le=1e-3)
    domain: dict[str, ColumnDomain] = Field(min_length=1)
    # A person with more rows than this, by the spec's id, has a random choice of them used.
    rows_per_person: int = Field(default=1, ge=1, le=1000)
    # The steward's word that the domain is public. The web application runs nothing without it.
    confirmed: bool = False


class Guarantee(Record):
    """What the package promises. It covers adding or removing one `unit`."""

    method: PrivateMethod
    epsilon: float
    delta: float
    unit: Literal["person", "row"]
    rows_per_person: int

    @classmethod
    def of(cls, privacy: Privacy, unit: Literal["person", "row"]) -> Self:
        return cls(unit=unit, **privacy.model_dump(include=set(cls.model_fields)))


def parse_domain(content: bytes, name: str) -> dict[str, Any]:
    """The settings in a domain file, for `Privacy` to check."""
    if len(content) > MOST_DOMAIN_BYTES:
        raise InputError(f"{name} is over {MOST_DOMAIN_BYTES // 10**6} MB, too large for a domain.")
    try:
        domain = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None
    if not isinstance(domain, dict):
        raise InputError(
            f'{name} must map each column to a list of levels or to {{"min": ..., "max": ...}}.'
        )
    return domain
