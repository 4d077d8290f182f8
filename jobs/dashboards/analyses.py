"""Each saved analysis, real against pooled synthetic."""

from dataclasses import dataclass

from synthweb.engine.evaluate.utility.figures import AnalysisResult, Interval

from ..charts import Chart, Series, Table, intervals, spell
from .view import amount

INTERCEPT = "Intercept"
MOST_PLOTTED = 30
AGREEMENT = {
    "Best": "Same conclusion",
    "Neutral": "Neither is significant",
    "Worst": "Opposite conclusions",
    "II+": "Same sign; only the real one is significant",
    "II-": "Opposite sign; only the real one is significant",
    "I+": "Same sign; only the synthetic one is significant",
    "I-": "Opposite sign; only the synthetic one is significant",
}


@dataclass(frozen=True)
class Comparison:
    """`later` marks an analysis that was tried after the run, and is no part of its verdict."""

    result: AnalysisResult
    later: bool = False

    @property
    def status(self) -> str:
        if self.result.problem:
            return "not run"
        return "warn" if any(c.misleading for c in self.result.coefficients) else "pass"

    @property
    def label(self) -> str:
        return {"pass": "Held up", "warn": "Misleads", "not run": "Not fitted"}[self.status]

    @property
    def chart(self) -> Chart:
        """The intercept is left out if it can be, as it would dwarf the rest."""
        everything = self.result.coefficients
        shown = ([c for c in everything if c.term != INTERCEPT] or everything)[:MOST_PLOTTED]
        return intervals(
            f"Coefficients for “{self.result.analysis.outcome}”, with 95% intervals",
            [self._named(coefficient.term) for coefficient in shown],
            [
                _series("Real", [coefficient.real for coefficient in shown]),
                _series("Synthetic", [coefficient.synthetic for coefficient in shown]),
            ],
            label="Term",
            value="Log odds" if self.result.analysis.family == "binomial" else "Coefficient",
            fmt=".4g",
        )

    @property
    def table(self) -> Table:
        return Table(
            title=str(self.result.analysis),
            note=self.result.problem or "Added after the run, so outside its verdict." * self.later,
            header=["Term", "Sign and significance", "Real", "Synthetic", "Interval overlap"],
            labels=2,
            rows=[
                [
                    self._named(c.term),
                    AGREEMENT.get(c.agreement, c.agreement) + " (misleading)" * c.misleading,
                    *(amount(c.real.estimate), amount(c.synthetic.estimate)),
                    spell(c.overlap, ".0%"),
                ]
                for c in self.result.coefficients
            ],
        )

    def _named(self, term: str) -> str:
        """ "race[Asian]" as "race: Asian"."""
        names = self.result.analysis.terms
        found = (name for name in names if term not in names and term.startswith(f"{name}["))
        return next((f"{name}: {term[len(name) + 1 : -1]}" for name in found), term)


def _series(name: str, found: list[Interval]) -> Series:
    ends = [i.low for i in found], [i.high for i in found]
    return Series(name, [interval.estimate for interval in found], *ends)
