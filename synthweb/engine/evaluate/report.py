"""The stored evidence. A figure that cannot be had is None."""

from typing import Literal

from ..record import Record
from ..spec.evidence import Policy
from .checks import Check, Status, verdict_of
from .risk.figures import RiskFigures
from .utility.figures import Alternative, UtilityFigures

OVERVIEW = "evidence/overview.json"
# Where a run is given earlier releases: see `study.earlier`.
EARLIER, EARLIER_REAL = "earlier/", "real"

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
    k_marginal: float | None = None
    expected_matches: float | None = None
    files: int

    def under(self, policy: Policy) -> "Overview":
        utility, risk = (
            tuple(check.under(policy) for check in checks) for checks in (self.utility, self.risk)
        )
        return self.model_copy(update={"utility": utility, "risk": risk})

    @property
    def blocking(self) -> list[Check]:
        """The checks that stand in the way of approval."""
        return [check for check in self.risk if check.status in (Status.FAIL, Status.NOT_RUN)]

    @property
    def utility_verdict(self) -> Verdict:
        return verdict_of(self.utility)

    @property
    def risk_verdict(self) -> Verdict:
        return verdict_of(self.risk)


class Report(Record):
    """Each verdict covers the checks that ran. `notes` say what was left out, and why."""

    version: Literal[1] = 1
    rows: int
    files: int
    groups: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    utility: Utility
    risk: Risk
    alternatives: tuple[Alternative, ...] = ()
    fitness: tuple[Grade, ...] = ()

    @property
    def overview(self) -> Overview:
        return Overview(
            utility=self.utility.checks,
            risk=self.risk.checks,
            fitness=self.fitness,
            k_marginal=self.utility.k_marginal,
            expected_matches=self.risk.at_risk.exact_expected if self.risk.at_risk else None,
            files=self.files,
        )
