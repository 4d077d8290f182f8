"""The default method: mixed models, which keep the differences between schools."""

from functools import partial

from ..levels import Levels
from ..logit import MixedLogit
from .numbers import MultilevelNumber

fit_number = MultilevelNumber
fit_levels = partial(Levels, fit_answer=MixedLogit, fit_number=MultilevelNumber)
