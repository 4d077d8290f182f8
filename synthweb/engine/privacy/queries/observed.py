"""Validation by maximum observed sensitivity (Chetty and Friedman 2019).

The noise is scaled by the real data, so this is **not** differentially private.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..noise import Curator
from .answers import Validated
from .framing import Sample
from .validate import interval

FEWEST_PEOPLE = 20


class _Fitted(NamedTuple):
    """The estimate and its standard error, and the most that removing one person moves each."""

    figures: np.ndarray
    sensitivities: np.ndarray
    people: int


def validate_as_observed(
    real: Sample, others: Iterable[Sample], epsilon: float, design_effect: float
) -> Validated:
    """`others` are the analysis's other cells, which share one scale of sensitivity."""
    if not (own := _fitted(real)):
        return Validated()
    cells = [own, *filter(None, map(_fitted, others))]
    bounds = np.max([cell.people * cell.sensitivities for cell in cells], axis=0) / own.people
    # At this cost the noise has an SD of sqrt(2) / epsilon times the bound.
    rho = epsilon**2 / 4
    ((estimate,), noise), ((se,), _) = (
        Curator(rho).measure_sums(figure[None], bound, rho)
        for figure, bound in zip(own.figures, bounds, strict=True)
    )
    return interval(estimate, design_effect * se**2, noise)


def _fitted(sample: Sample) -> _Fitted | None:
    """Each person's influence stands in for refitting without them."""
    people = sample.people.max(initial=-1) + 1
    with np.errstate(all="ignore"), suppress(ValueError, ArithmeticError):
        if people >= FEWEST_PEOPLE and (fit := sample.fit()).estimable[sample.position]:
            influence = np.abs(sample.influence(fit))
            se, most = np.linalg.norm(influence), influence.max()
            if 0 < most < np.inf:
                moved = np.array([most, most**2 / se])
                return _Fitted(np.array([fit.coefficients[sample.position], se]), moved, people)
    return None
