"""What the evidence looks at, and the thresholds that it is judged by."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ..record import Record

MOST_ANALYSES = 20
LARGEST_SIZE = 1000
MODEL_NAMES = {"gaussian": "Linear", "binomial": "Logistic", "multilevel": "Multilevel"}


class Analysis(Record):
    """A regression, as structured data: no part of it is ever evaluated as a formula.

    `multilevel` is a linear model with a random intercept for each `cluster`. `within` gives a
    `gaussian` model a fixed effect for each value of that column, without reporting them.
    """

    outcome: str
    terms: tuple[str, ...] = ()
    family: Literal["gaussian", "binomial", "multilevel"] = "gaussian"
    cluster: str | None = None
    within: str | None = None

    def __str__(self) -> str:
        terms = f" on {', '.join(self.terms)}" if self.terms else ""
        within = f", within {self.within}" if self.within else ""
        grouping = "with an intercept for each" if self.family == "multilevel" else "clustered by"
        cluster = f", {grouping} {self.cluster}" if self.cluster else ""
        return f"{MODEL_NAMES[self.family]} model of {self.outcome}{terms}{within}{cluster}"

    @property
    def columns(self) -> tuple[str, ...]:
        named = (self.outcome, *self.terms, self.cluster, self.within)
        return tuple(dict.fromkeys(name for name in named if name is not None))


class Threshold(Record):
    """A check warns above `warn` and fails above `fail`. Without `fail` it only ever warns."""

    warn: float = Field(ge=0, allow_inf_nan=False)
    fail: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.fail is not None and self.fail < self.warn:
            raise ValueError("the level that fails cannot be below the level that warns")
        return self


class Policy(Record):
    """An agency's standards. A check that is not named in `thresholds` keeps its default."""

    thresholds: dict[str, Threshold] = Field(default_factory=dict)
    # Nothing may be learned about a group of fewer people than this.
    small_group: int = Field(default=10, ge=2, le=LARGEST_SIZE)
    # Each combination of kept values must be shared by this many records.
    k_anonymity: int = Field(default=5, ge=2, le=LARGEST_SIZE)
    # What the agency does today, for comparison.
    suppress_below: int = Field(default=10, ge=2, le=LARGEST_SIZE)


class Evidence(Record):
    """Lists that are left unset are proposed from the data."""

    strata: tuple[str, ...] | None = None
    small_stratum: int = Field(default=5, ge=2)
    keys: tuple[str, ...] | None = None
    sensitive: tuple[str, ...] | None = None
    analyses: tuple[Analysis, ...] | None = Field(default=None, max_length=MOST_ANALYSES)
    control: bool = True
    holdout_share: float = Field(default=0.2, ge=0.05, le=0.5)
    delete_matches: bool = False
    policy: Policy = Policy()
