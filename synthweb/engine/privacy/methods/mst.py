"""MST: a spanning tree of two-way tables (McKenna, Miklau and Sheldon 2021)."""

from itertools import combinations

import numpy as np

from ..tables import Tables

# The paper chooses with half of what is left. Strong pairs stand out with far less, and a near miss
# among weak ones costs little, so most of it is better spent on measuring.
SELECTION_SHARE = 0.15


def measure(tables: Tables) -> list[int]:
    edges = len(tables.varying) - 1
    if edges < 1:
        return tables.order()
    each = tables.curator.left / edges
    choosing, rho = each * SELECTION_SHARE, each * (1 - SELECTION_SHARE)
    shares = [column.shares for column in tables.states]
    pairs = np.array(list(combinations(tables.varying, 2)))
    gains = np.array(
        [tables.gain((a, b), np.outer(shares[a], shares[b]), rho) for a, b in pairs.tolist()]
    )
    component = np.arange(len(shares))
    for _ in range(edges):
        apart = np.flatnonzero(component[pairs[:, 0]] != component[pairs[:, 1]])
        first, second = pairs[apart[tables.curator.select(gains[apart], choosing)]].tolist()
        component[component == component[second]] = component[first]
        tables.measure((first, second), rho)
    return tables.order()
