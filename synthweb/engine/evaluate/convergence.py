"""Whether the chains of imputation have settled."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from ..plan.summary import Trace

DRIFTING = 0.05
# A file may have hundreds of imputed columns, and chance should rarely flag any of them.
CONFIDENCE = 0.9995


def drift(chains: Sequence[Trace]) -> float | None:
    """How far one column's chains move together after the first cycle, beyond what chance gives,
    in standard deviations of the imputed values. None with too few chains or cycles to tell."""
    # The first cycle has not yet seen the other incomplete columns.
    means = np.array([chain.means[1:] for chain in chains])
    count, cycles = means.shape
    if count < 2 or cycles < 2:
        return None
    time = np.linspace(-0.5, 0.5, cycles)
    trend = (means @ time).mean() / (time @ time)
    errors = means - means.mean(axis=1, keepdims=True) - trend * time
    freedom = count * (cycles - 1) - 1
    noise = np.sqrt((errors**2).sum() / freedom / (count * time @ time))
    spread = np.mean([chain.spreads[-1] for chain in chains])
    return float(max(abs(trend) - stdtrit(freedom, CONFIDENCE) * noise, 0) / (spread or 1))
