"""What was decided for a run, in the form that pages, evidence and the package read."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from pydantic import Field

from ..record import Record
from ..spec import Design, MethodName, Missing
from ..spec.panel import Synthesiser
from ..spec.privacy import Guarantee


class Treatment(StrEnum):
    FRESH_ID = "fresh id"
    GROUP = "group"
    KEPT = "kept"
    SYNTHESISED = "synthesised"
    GROUP_LEVEL = "synthesised once per group"
    DERIVED = "derived"
    WEIGHT = "weight"
    AUXILIARY = "auxiliary"
    DROPPED = "dropped"


class ColumnPlan(Record):
    """Holds no value from the data, so a package may repeat it for a released column."""

    name: str
    treatment: Treatment
    method: MethodName | None = None
    missing: Missing | None = None
    sources: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ()


class Finding(Record):
    """A rule that synthetic rows keep. Confidential: `text` may name levels and cut points."""

    kind: str
    columns: tuple[str, ...]
    text: str
    real_breaches: int = 0
    declared: bool = False


def merge_alike(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for all the columns that are skipped, or recoded, in the same way."""
    alike: dict[tuple[str, bool], list[Finding]] = {}
    for finding in findings:
        merges = finding.kind in ("skip", "recode") and not finding.declared
        said = finding.text.removeprefix(f"{finding.columns[-1]} " if merges else "")
        alike.setdefault((said, finding.declared), []).append(finding)
    return [
        first.model_copy(
            update={
                "text": f"Each of {', '.join(f.columns[-1] for f in (first, *rest))} {said}",
                "real_breaches": max(f.real_breaches for f in (first, *rest)),
            }
        )
        if rest and said != first.text
        else first
        for (said, _), (first, *rest) in alike.items()
    ]


class Event(Record):
    """An automatic decision, such as a pooled level. Confidential."""

    kind: str
    column: str
    text: str


class DesignRecord(Record):
    """All that a researcher needs to combine the files. It goes into the package.

    `size_ratio` is the rows in a file over the rows in the kernel; it scales the mean variance.
    """

    design: Design
    rule: Literal["nested", "partial", "rubin", "simple", "single"]
    imputations: int
    syntheses: int
    size_ratio: float = 1
    # What the variances from a single, partly changed file are multiplied by.
    inflation: float = 1
    id: str | None = None
    groups: tuple[str, ...] = ()
    weight: str | None = None
    survey_strata: str | None = None
    survey_cluster: str | None = None
    public_use: bool = False
    # Set for longitudinal data, in which `id`, `time` and `by` together identify a row.
    time: str | None = None
    by: tuple[str, ...] = ()
    synthesiser: Synthesiser | None = None
    # No rule can then measure the error of imputation, so every interval is flagged.
    imputed_once: bool = False
    privacy: Guarantee | None = None


class PlanSummary(Record):
    design: DesignRecord
    minimum_size: int
    columns: tuple[ColumnPlan, ...]
    # Everything released unchanged, a sentence each, for the steward to read before approving.
    unchanged: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    events: tuple[Event, ...] = ()

    def named(self, *treatments: Treatment) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.treatment in treatments)


class Trace(Record):
    """The mean and spread of a column's imputed values after each cycle. Confidential."""

    column: str
    statistic: str
    means: tuple[float, ...]
    spreads: tuple[float, ...]


class NestLog(Record):
    """What happened while one imputed dataset and its syntheses were made. Confidential."""

    traces: tuple[Trace, ...] = ()
    events: tuple[Event, ...] = ()
    # Rule breaches left in the synthetic files, in the order of `PlanSummary.findings`.
    breaches: tuple[int, ...] = ()
    # Share of rows whose value changed, by column, under the selective and swap designs.
    perturbation: dict[str, float] = Field(default_factory=dict)
