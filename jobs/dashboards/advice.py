"""Whether the evidence supports releasing a run, and why."""

from collections.abc import Iterable
from dataclasses import dataclass

from synthweb.engine.evaluate.checks import Check, Status
from synthweb.engine.evaluate.report import Overview

from .. import gate, policies
from ..models import PolicyVersion, Run
from ..states import Refused

WORST_FIRST = (Status.FAIL, Status.NOT_RUN, Status.WARN, Status.PASS)


@dataclass(frozen=True)
class Tally:
    """The checks of one dashboard, the worst first."""

    checks: list[Check]

    @classmethod
    def of(cls, checks: Iterable[Check]) -> "Tally":
        return cls(sorted(checks, key=lambda check: WORST_FIRST.index(check.status)))

    @property
    def status(self) -> Status:
        return self.checks[0].status if self.checks else Status.NOT_RUN

    @property
    def troubled(self) -> list[Check]:
        return [check for check in self.checks if check.status is not Status.PASS]

    def __str__(self) -> str:
        statuses = [check.status for check in self.checks]
        words = {Status.FAIL: "failed", Status.NOT_RUN: "not run", Status.WARN: "warned"}
        parts = [f"{statuses.count(s)} {word}" for s, word in words.items() if s in statuses]
        passed = f"{statuses.count(Status.PASS)} of {len(statuses)} checks passed"
        return ", ".join([passed, *parts]) + "."


@dataclass(frozen=True)
class Advice:
    tone: str
    headline: str
    explanation: str
    reasons: list[str]
    overview: Overview
    policy: PolicyVersion

    @property
    def risk(self) -> Tally:
        return Tally.of(self.overview.risk)

    @property
    def utility(self) -> Tally:
        return Tally.of(self.overview.utility)


def advise(run: Run) -> Advice:
    overview = gate.overview_of(run)
    return Advice(*_judge(run, overview), overview, gate.policy_for(run))


def _judge(run: Run, overview: Overview) -> tuple[str, str, str, list[str]]:
    try:
        policies.check_releasable(run)
    except Refused as refusal:
        return "fail", "Do not release", str(refusal), []
    if blockers := run.review.overridden if run.release else policies.blockers(run):
        why = "The risk is too high, or is not known. Approval takes a written override."
        return "fail", "Do not release as it stands", why, blockers
    if failed := [check for check in overview.utility if check.status is Status.FAIL]:
        why = "No risk check failed, but the files would mislead researchers in these ways."
        return "warn", "Improve it before release", why, [check.objection for check in failed]
    warned = [check for check in (*overview.risk, *overview.utility) if check.status is Status.WARN]
    why = "No attack learned more than the policy allows, and no utility check failed."
    if warned:
        reasons = [f"{check.title}: {check.finding}" for check in warned]
        return "pass", "The evidence supports release", f"{why} Read the warnings first.", reasons
    return "pass", "The evidence supports release", why, []
