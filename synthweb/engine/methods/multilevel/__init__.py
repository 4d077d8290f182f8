"""The default method: mixed models, which keep the differences between schools."""

from .levels import MultilevelLevels as fit_levels
from .numbers import MultilevelNumber as fit_number

__all__ = ["fit_levels", "fit_number"]
