"""Regressions of a named family with school terms, and no terms but those the steward chose."""

from functools import partial

from ...spec.columns import Family
from ..levels import Levels
from .models import ParametricAnswer, ParametricNumber

fit_number = ParametricNumber
fit_levels = partial(
    Levels,
    fit_answer=ParametricAnswer,
    fit_number=partial(ParametricNumber, usual_family=Family.ORDINAL),
)
