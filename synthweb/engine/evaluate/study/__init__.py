"""The real data and the files to judge, coded alike so that every measure can compare them."""

from .cells import Cells
from .sample import Sample
from .study import Control, Release, Study
from .variables import Variable

__all__ = ["Cells", "Control", "Release", "Sample", "Study", "Variable"]
