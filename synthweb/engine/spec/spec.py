"""The whole spec. It holds no rows, but it may name levels, so it stays out of packages."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, ValidationError

from ..errors import InputError, Problem
from ..record import Record
from .columns import ColumnSpec, MethodName
from .evidence import Evidence
from .packaging import Packaging
from .panel import Panel
from .privacy import Privacy
from .reading import Reading
from .rules import Rule

Share = Annotated[float, Field(gt=0, le=1)]
R = TypeVar("R", bound=Record)


class Design(StrEnum):
    PARTIAL = "partial"
    FULL = "full"
    SELECTIVE = "selective"
    SWAP = "swap"


class Selective(Record):
    """The selective and swap designs change only the keys of records in small strata."""

    keys: tuple[str, ...] = ()
    k: int = Field(default=5, ge=2)
    # The share of all records to replace, overall or by key. Unset, it is every risky record.
    rate: Share | None = None
    rates: dict[str, Share] = Field(default_factory=dict)
    # How the public-use file coarsens the restricted-use file: role, round_to and merge_levels.
    public_use: dict[str, ColumnSpec] = Field(default_factory=dict)


class Spec(Record):
    version: Literal[1] = 1
    id: str | None = None
    groups: tuple[str, ...] = ()
    weight: str | None = None
    survey_strata: str | None = None
    survey_cluster: str | None = None
    columns: dict[str, ColumnSpec] = Field(default_factory=dict)

    design: Design = Design.PARTIAL
    method: MethodName = MethodName.MULTILEVEL
    imputation_method: MethodName | None = None
    imputations: int = Field(default=5, ge=1, le=100)
    syntheses: int = Field(default=4, ge=1, le=100)
    cycles: int = Field(default=5, ge=1, le=100)
    minimum_size: int = Field(default=10, ge=1, le=10_000)
    leaf_size: int | None = Field(default=None, ge=1)
    visit_sequence: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    rows: int | None = Field(default=None, ge=10, le=10_000_000)
    subsample: Share = 1
    pseudonymous_groups: bool = False
    merge_small_groups: bool = False
    panel: Panel = Panel()
    selective: Selective = Selective()
    # When set, its method takes the place of `method`, and nothing is imputed.
    privacy: Privacy | None = None
    rules: tuple[Rule, ...] = ()

    reading: Reading = Reading()
    evidence: Evidence = Evidence()
    package: Packaging = Packaging()

    def column(self, name: str) -> ColumnSpec:
        return self.columns.get(name) or _AUTOMATIC

    @property
    def changes_keys_only(self) -> bool:
        return self.design in (Design.SELECTIVE, Design.SWAP)

    @property
    def file_counts(self) -> tuple[int, int]:
        """Imputations and syntheses. A second selective file would show which rows are real."""
        if self.privacy:
            return 1, self.syntheses
        return (1, 1) if self.changes_keys_only else (self.imputations, self.syntheses)


_AUTOMATIC = ColumnSpec()


def parse_spec(settings: Mapping[str, Any]) -> Spec:
    """A spec from TOML, JSON or form data, or an InputError with every problem."""
    return parse_settings(Spec, settings)


def parse_settings(kind: type[R], settings: Mapping[str, Any]) -> R:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        problems = []
        for detail in error.errors():
            setting = ".".join(str(part) for part in detail["loc"])
            reason = "no such setting" if detail["type"] == "extra_forbidden" else detail["msg"]
            problems.append(Problem(f"{setting}: {reason}.", setting))
        raise InputError(problems) from None
