"""The private methods. They differ in which tables they choose to measure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...spec.privacy import PrivateMethod
from ..margins import Margin
from ..states import MOST_STATES
from ..tables import Tables
from . import aim, histogram, mst, privbayes


def _unlimited(margins: Sequence[Margin], clarity: float) -> list[int]:
    return [MOST_STATES] * len(margins)


@dataclass(frozen=True)
class Method:
    """`margin_share` of the budget goes on single columns, and `measure` spends the rest.

    `measure` returns the order in which to sum out the columns of its model. `most_states` is
    told the rows per unit of noise that the rest of the budget could buy.
    """

    margin_share: float
    measure: Callable[[Tables], list[int]]
    most_states: Callable[[Sequence[Margin], float], list[int]] = _unlimited


METHODS = {
    PrivateMethod.HISTOGRAM: Method(0.25, histogram.measure, histogram.most_states),
    PrivateMethod.PRIVBAYES: Method(0.25, privbayes.measure),
    PrivateMethod.MST: Method(1 / 3, mst.measure),
    PrivateMethod.AIM: Method(0.2, aim.measure),
}
