"""The settings of one column."""

from enum import StrEnum

from pydantic import Field

from ..record import Record
from .rules import Spelling


class Role(StrEnum):
    SYNTHESISE = "synthesise"
    KEEP = "keep"
    DROP = "drop"
    AUXILIARY = "auxiliary"


class MethodName(StrEnum):
    MULTILEVEL = "multilevel"
    CART = "cart"
    PARAMETRIC = "parametric"
    FOREST = "forest"
    HOTDECK = "hotdeck"
    QUANTILE = "quantile"


class Missing(StrEnum):
    IMPUTE = "impute"
    SYNTHESISE = "synthesise"


class Family(StrEnum):
    LINEAR = "linear"
    LOGISTIC = "logistic"
    MULTINOMIAL = "multinomial"
    ORDINAL = "ordinal"
    POISSON = "poisson"


class ColumnSpec(Record):
    """Whatever is left unset is decided from the data."""

    role: Role | None = None
    method: MethodName | None = None
    imputation_method: MethodName | None = None
    missing: Missing | None = None
    predictors: tuple[str, ...] | None = None
    family: Family | None = None
    interactions: tuple[tuple[str, str], ...] = ()
    polynomials: dict[str, int] = Field(default_factory=dict)
    # Coarsening, applied before anything is fitted.
    round_to: float | None = Field(default=None, gt=0)
    merge_levels: dict[str, tuple[Spelling, ...]] = Field(default_factory=dict)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that were named for this one's model."""
        paired = (name for pair in self.interactions for name in pair)
        return tuple(dict.fromkeys((*(self.predictors or ()), *paired, *self.polynomials)))
