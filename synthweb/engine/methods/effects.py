"""Drawing group effects under the minimum group size.

A group below the minimum gets its effect without its own data, or averaging the files would
recover its people. Small groups inform the level above only if together they reach the minimum.
"""

import numpy as np

from .groups import Groups


class GroupEffects:
    """`residuals` are the groups' mean residuals from the fixed part, with these `precisions`."""

    def __init__(
        self,
        groups: Groups,
        residuals: np.ndarray,
        precisions: np.ndarray,
        variances: np.ndarray,
        people: np.ndarray,
        minimum: int,
    ) -> None:
        self._variances = variances
        self._evidence = []
        for parent, variance in zip(groups.parents, variances, strict=True):
            large = people >= minimum
            passed = precisions / (1 + variance * precisions)
            self._evidence.append((np.where(large, variance * passed, 0), residuals))
            small_ones = np.bincount(parent, people * ~large)
            people = np.bincount(parent, people)
            # A small parent uses nothing itself, and may hand everything on to its own parent.
            admitted = (small_ones >= minimum) | (people < minimum)
            passed = np.where(large | admitted[parent], passed, 0)
            precisions = np.bincount(parent, passed)
            residuals = np.bincount(parent, passed * residuals) / np.maximum(precisions, 1e-12)

    def draw(self, groups: Groups, rng: np.random.Generator, *, proper: bool) -> np.ndarray:
        """The total effect of each innermost group."""
        totals = np.zeros(1)
        for depth in reversed(range(len(groups.parents))):
            above = totals[groups.parents[depth]]
            reliability, residuals = self._evidence[depth]
            if groups.templates is not None:
                reliability, residuals = np.zeros(len(above)), above
            sharpen = depth == 0 and not proper
            totals = above + draw_effects(
                residuals - above, reliability, self._variances[depth], rng, sharpen=sharpen
            )
        return totals


def draw_effects(
    estimates: np.ndarray,
    reliability: np.ndarray,
    variance: float,
    rng: np.random.Generator,
    *,
    sharpen: bool,
) -> np.ndarray:
    """Draws from the posterior; from the prior where `reliability` is 0.

    `sharpen` trades some posterior noise for less shrinkage, keeping the effects' variance, so
    that a well-measured school stays nearer its real mean. It fades out as reliability falls.
    """
    noise = np.sqrt(variance) * rng.standard_normal(len(estimates))
    if sharpen:
        return reliability * np.sqrt(2 - reliability) * estimates + (1 - reliability) * noise
    return reliability * estimates + np.sqrt(1 - reliability) * noise
