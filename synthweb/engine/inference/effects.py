"""The two usual models of longitudinal data."""

from ..errors import InputError
from ..plan.summary import DesignRecord
from ..spec.evidence import Analysis


def with_effects(analysis: Analysis, design: DesignRecord, effects: str | None) -> Analysis:
    """A linear model with a fixed effect, or a random intercept, for each person."""
    if effects is None:
        return analysis
    if effects not in ("fixed", "random"):
        raise InputError("The effects of people are either “fixed” or “random”.")
    if not design.time:
        raise InputError("This release does not follow people over time, so it has no such model.")
    if analysis.family == "binomial" or analysis.within:
        raise InputError("Person effects take a linear model that is not fitted within a column.")
    if effects == "fixed":
        return analysis.model_copy(update={"family": "gaussian", "within": design.id})
    if analysis.cluster not in (None, design.id):
        raise InputError("A random effect for each person leaves no room for another cluster.")
    return analysis.model_copy(update={"family": "multilevel", "cluster": design.id})
