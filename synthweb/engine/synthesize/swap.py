"""Record swapping, as agencies practise it. It is offered only to compare synthesis with."""

import numpy as np


def swap_partners(selected: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, the row whose keys it takes: selected rows trade in random pairs."""
    partners = np.arange(len(selected))
    shuffled = rng.permutation(np.flatnonzero(selected))
    left, right = shuffled[: len(shuffled) // 2 * 2].reshape(2, -1)
    partners[left], partners[right] = right, left
    return partners
