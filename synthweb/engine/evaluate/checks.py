"""A check's measured figure, and its status under a policy."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from math import isfinite
from statistics import NormalDist
from typing import Literal

from ..record import Record
from ..spec.evidence import Policy
from .catalogue import ALARMS, CHECKS, RISK, Definition, threshold_of

# The chance that noise alone puts one check's interval above the truth. With some fifteen checks
# of each kind, a release that sits exactly on every threshold would still rarely fail.
FALSE_ALARM = 0.0025
# The same chance for a suspicion, which can only warn.
SUSPICION = 0.01


class Status(StrEnum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    NOT_RUN = "not run"


class Check(Record):
    """`low` to `high` is the range that noise leaves open. `columns` are those to blame.

    A check with no `value` either was not run, or passed because there was nothing to attack.
    """

    name: str
    title: str
    status: Status
    finding: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    warn: float | None = None
    fail: float | None = None
    columns: tuple[str, ...] = ()
    # Unlikely for a sound release, if not unlikely enough to fail on.
    suspect: bool = False

    @property
    def definition(self) -> Definition:
        return CHECKS[self.name]

    @property
    def beyond_chance(self) -> float | None:
        """The part of the figure that is held against the limits."""
        return None if self.low is None else max(self.low, 0)

    @property
    def excused(self) -> bool:
        """It passed, although the figure is past a limit."""
        return self.status is Status.PASS and (self.value or 0) > (self.warn or 0)

    @property
    def objection(self) -> str:
        if self.status is Status.NOT_RUN:
            return f"The check “{self.title}” was not run. {self.finding}"
        return f"{ALARMS.get(self.name, f'The check “{self.title}” failed.')} {self.finding}"

    def under(self, policy: Policy) -> "Check":
        """Only what noise cannot explain counts, but a risk that may be a failure warns."""
        limits = threshold_of(self.name, policy)
        status = self.status
        if self.value is not None and self.low is not None:
            fail = float("inf") if limits.fail is None else limits.fail
            doubtful = self.name in RISK and self.suspect and self.value > fail
            status = Status.WARN if self.low > limits.warn or doubtful else Status.PASS
            status = Status.FAIL if self.low > fail else status
        return self.model_copy(update={"status": status, "warn": limits.warn, "fail": limits.fail})


def verdict_of(checks: Iterable[Check]) -> Literal["pass", "fail"]:
    return "fail" if any(check.status is Status.FAIL for check in checks) else "pass"


@dataclass(frozen=True)
class Reading:
    """One of the comparisons behind a check.

    `noise` is its standard error, and `allowance` the part that a sound release is expected to
    show. `finding` says what was seen, in a sentence.
    """

    value: float
    noise: float
    finding: str
    columns: tuple[str, ...] = ()
    allowance: float = 0


def critical_value(comparisons: int, chance: float = FALSE_ALARM) -> float:
    return NormalDist().inv_cdf(1 - chance / max(comparisons, 1))


def worst(name: str, readings: Iterable[Reading]) -> Check | None:
    """The reading that is most clearly high, its interval widened for the number looked at."""
    usable = [r for r in readings if isfinite(r.value + r.noise + r.allowance)]
    if not usable:
        return None
    z = critical_value(len(usable))

    def rank(reading: Reading) -> tuple[float, float]:
        """If noise explains them all, the most surprising."""
        excess = reading.value - reading.allowance
        return max(excess - z * reading.noise, 0), excess / (reading.noise or 1)

    top = max(usable, key=rank)
    low, high = top.value - top.allowance - z * top.noise, top.value + z * top.noise
    if CHECKS[name].unit == "share" and name in RISK:
        high = min(high, 1)
    return Check(
        name=name,
        title=CHECKS[name].title,
        status=Status.PASS,
        finding=top.finding,
        value=top.value,
        low=min(max(low, 0), top.value),
        high=high,
        columns=top.columns,
        suspect=bool(
            top.value - top.allowance > critical_value(len(usable), SUSPICION) * top.noise
        ),
    )


def counted(name: str, value: float, finding: str, columns: tuple[str, ...] = ()) -> Check:
    """A figure that has no noise."""
    check = worst(name, [Reading(value, 0, finding, columns)])
    assert check is not None
    return check


def not_run(name: str, why: str) -> Check:
    return Check(name=name, title=CHECKS[name].title, status=Status.NOT_RUN, finding=why)


def nothing_to_attack(name: str, why: str) -> Check:
    return Check(name=name, title=CHECKS[name].title, status=Status.PASS, finding=why)
