"""What a researcher is told. Everything in these records may be shown to them."""

from typing import Literal

from pydantic import Field

from ...record import Record

# A finding is supported at this probability, and contradicted at one minus it.
CONVINCING = 0.95


class Estimate(Record):
    """A pooled estimate and its 95% interval. A figure that cannot be had is None.

    `parts` is how many parts a verification would split the people into.
    """

    term: str
    estimate: float | None
    se: float | None
    low: float | None
    high: float | None
    note: str = ""
    parts: int = 0


class Result(Record):
    """From the synthetic files alone. `levels` are each category's, the reference first."""

    version: Literal[1] = 1
    rows: int
    files: int
    estimates: tuple[Estimate, ...]
    levels: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    def estimate_of(self, term: str) -> Estimate | None:
        return next((each for each in self.estimates if each.term == term), None)


class Verified(Record):
    """`agreeing` is a noisy count of `parts`, with noise of SD `noise`."""

    version: Literal[1] = 1
    verdict: Literal["supported", "contradicted", "inconclusive"]
    probability: float
    claim: str
    parts: int
    agreeing: int
    noise: float

    @property
    def explanation(self) -> str:
        lead = {
            "supported": f"The real data support the finding that {self.claim}.",
            "contradicted": f"The real data go against the finding that {self.claim}.",
            "inconclusive": f"This check cannot tell whether {self.claim}. That is no evidence "
            "against it: a larger epsilon or a validation may settle it.",
        }[self.verdict]
        chance = f"about {self.probability:.0%}"
        if not 0.01 <= self.probability <= 0.99:
            chance = "over 99%" if self.probability > 0.5 else "under 1%"
        return (
            f"{lead} Your analysis was run on {self.parts} random parts of the real people. About "
            f"{self.agreeing} of them agreed, give or take {self.noise:.0f} for the noise added "
            f"to protect them. Allowing for that, the chance that the finding holds is {chance}."
        )


class Validated(Record):
    """The 95% interval covers sampling error and the noise, whose SD is `noise`."""

    version: Literal[1] = 1
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    noise: float | None = None

    @property
    def explanation(self) -> str:
        if self.estimate is None or self.low is None or self.high is None or self.noise is None:
            return (
                "The noise was too large beside the number of people behind this estimate to "
                "give a useful one. Try a larger group, fewer predictors or a larger epsilon."
            )
        return (
            f"The real data give about {figure(self.estimate)}, with a 95% interval from "
            f"{figure(self.low)} to {figure(self.high)}. That allows for sampling error and for "
            f"the noise added to protect people, whose standard deviation is {figure(self.noise)}."
        )


def figure(number: float | None) -> str:
    if number is None:
        return "\N{EN DASH}"
    return f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:.4g}"
