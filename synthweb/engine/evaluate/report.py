"""The stored evidence. A figure that cannot be had is None."""

from typing import Literal

from ..record import Record
from ..spec.evidence import Policy
from .checks import Check, Status, not_run, verdict_of
from .panel.figures import PanelFigures
from .risk.figures import RiskFigures
from .utility.figures import Alternative, AnalysisResult, UtilityFigures

OVERVIEW = "evidence/overview.json"
# Where a run is given earlier releases: see `study.earlier`.
EARLIER, EARLIER_REAL = "earlier/", "real"

MEASURED_WITH = {"small_group": ("averaging", "differencing"), "k_anonymity": ("k_anonymity",)}
OUTDATED = "The policy has asked for a larger size since this was measured. Run again."

Verdict = Literal["pass", "fail"]


class Utility(UtilityFigures):
    verdict: Verdict
    checks: tuple[Check, ...]


class Risk(RiskFigures):
    verdict: Verdict
    checks: tuple[Check, ...]


class Grade(Record):
    """A line of the fitness-for-use sheet. It is public, so it holds no figure."""

    use: str
    grade: Literal["good", "fair", "poor", "not measured"]


class Overview(Record):
    """The checks without the figures behind them: all that a decision or a comparison loads."""

    version: Literal[1] = 1
    utility: tuple[Check, ...]
    risk: tuple[Check, ...]
    fitness: tuple[Grade, ...] = ()
    measured_under: Policy
    files: int
    k_marginal: float | None = None
    at_risk: int | None = None
    matched: int | None = None
    expected_matches: float | None = None

    def under(self, policy: Policy) -> "Overview":
        """New thresholds apply at once. A check that needs a larger size must be run again."""
        outdated = [
            name
            for setting, names in MEASURED_WITH.items()
            for name in names
            if getattr(policy, setting) > getattr(self.measured_under, setting)
        ]
        current = [not_run(c.name, OUTDATED) if c.name in outdated else c for c in self.risk]
        utility, risk = (
            tuple(check.under(policy) for check in checks) for checks in (self.utility, current)
        )
        return self.model_copy(update={"utility": utility, "risk": risk})

    @property
    def blocking(self) -> list[Check]:
        """The checks that stand in the way of approval."""
        return [check for check in self.risk if check.status in (Status.FAIL, Status.NOT_RUN)]

    @property
    def utility_verdict(self) -> Verdict:
        return verdict_of(self.utility)


class LaterAnalyses(Record):
    """Analyses that were tried after the report was made. They are no part of its verdict."""

    version: Literal[1] = 1
    results: tuple[AnalysisResult, ...]


class Report(Record):
    """Each verdict covers the checks that ran. `notes` say what was left out, and why."""

    version: Literal[1] = 1
    rows: int
    files: int
    groups: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    policy: Policy
    utility: Utility
    risk: Risk
    panel: PanelFigures | None = None
    alternatives: tuple[Alternative, ...] = ()
    fitness: tuple[Grade, ...] = ()

    @property
    def overview(self) -> Overview:
        at_risk = self.risk.at_risk
        return Overview(
            utility=self.utility.checks,
            risk=self.risk.checks,
            fitness=self.fitness,
            k_marginal=self.utility.k_marginal,
            measured_under=self.policy,
            at_risk=at_risk.records if at_risk else None,
            matched=at_risk.exact if at_risk else None,
            expected_matches=at_risk.exact_expected if at_risk else None,
            files=self.files,
        )
