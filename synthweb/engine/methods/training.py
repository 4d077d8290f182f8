"""What every column's model learns from."""

from dataclasses import dataclass

import numpy as np

from ..plan.plan import Plan
from ..plan.variables import Frame, Variable
from ..spec import Spec
from .features import Features
from .groups import Groups


@dataclass(frozen=True)
class Training:
    """Real rows to learn from. `frame` may be completed; `observed` never is.

    `weights` turn each group's rows here into its people in the whole kernel. They are 1 but for
    the control, which keeps the release's list of small groups.
    """

    spec: Spec
    plan: Plan
    frame: Frame
    observed: Frame
    features: Features
    weights: np.ndarray
    proper: bool
    rough: bool = False

    def people(self, variable: Variable, groups: Groups, observed: np.ndarray) -> np.ndarray:
        """Each group's people with an observed value, to hold against the minimum size."""
        counts, minimum = groups.sums(observed), self.spec.minimum_size
        if variable.depth is not None:
            return np.maximum(counts, minimum) if self.proper else counts
        counts = np.round(counts * self.weights)
        if not self.proper:
            return counts
        # Imputed values stay confidential and a small group's are not used, so it may inform its
        # own. A large group with few observed values must not spread those over everyone.
        return np.where(self.frame.groups.sizes * self.weights < minimum, minimum, counts)
