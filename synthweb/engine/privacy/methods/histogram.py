"""One noisy table of all the columns at once. It keeps every relationship among a few columns."""

from collections.abc import Sequence
from math import prod

from ..margins import Margin
from ..states import states_of
from ..tables import Tables

FEWEST_CELLS, MOST_CELLS = 64, 50_000


def most_states(margins: Sequence[Margin], clarity: float) -> list[int]:
    """Coarsen the most detailed columns until the average cell is about as large as its noise."""
    room = min(max(clarity, FEWEST_CELLS), MOST_CELLS)
    limits = [len(states_of(margin)) for margin in margins]
    while prod(limits) > room and (max(limits) > 2 or prod(limits) > MOST_CELLS):
        limits[limits.index(max(limits))] -= 1
    return limits


def measure(tables: Tables) -> list[int]:
    if tables.varying:
        tables.measure(tuple(tables.varying), tables.curator.left)
    return tables.order()
