"""Budgets are kept as rho of zero-concentrated privacy, which adds up, and shown as epsilon.

The conversion is that of Canonne, Kamath and Steinke (2020). Light to import.
"""

from collections.abc import Callable
from math import exp, log, log1p

# The ledger, and every query of the real data, states its epsilon at this delta.
LEDGER_DELTA = 1e-9


def rho_for(epsilon: float, delta: float) -> float:
    """The largest rho that still gives (epsilon, delta)-differential privacy."""
    if epsilon <= 0:
        return 0.0
    return -_least(lambda order: (_slack(order, delta) - epsilon) / order)


def epsilon_for(rho: float, delta: float) -> float:
    if rho <= 0:
        return 0.0
    return max(0.0, _least(lambda order: order * rho + _slack(order, delta)))


def gaussian_scale(rho: float, sensitivity: float = 1) -> float:
    return sensitivity / (2 * rho) ** 0.5


def _slack(order: float, delta: float) -> float:
    return log1p(-1 / order) - (log(delta) + log(order)) / (order - 1)


def _least(bound: Callable[[float], float]) -> float:
    """Every Renyi order above one gives a valid bound, so a search that falls short is safe."""
    low, high = -10.0, 16.0
    for _ in range(60):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        if bound(1 + exp(left)) < bound(1 + exp(right)):
            high = right
        else:
            low = left
    return bound(1 + exp(low))
