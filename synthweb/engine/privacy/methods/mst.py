"""MST: a spanning tree of two-way tables (McKenna, Miklau and Sheldon 2021)."""

from itertools import combinations

import numpy as np

from ..tables import Tables


def measure(tables: Tables) -> list[int]:
    """Half of what is left chooses the tree's edges, and half measures them."""
    edges = len(tables.varying) - 1
    if edges < 1:
        return tables.order()
    rho = tables.curator.left / (2 * edges)
    shares = [column.shares for column in tables.states]
    pairs = np.array(list(combinations(tables.varying, 2)))
    gains = np.array(
        [tables.gain((a, b), np.outer(shares[a], shares[b]), rho) for a, b in pairs.tolist()]
    )
    component = np.arange(len(shares))
    for _ in range(edges):
        apart = np.flatnonzero(component[pairs[:, 0]] != component[pairs[:, 1]])
        first, second = pairs[apart[tables.curator.select(gains[apart], rho)]].tolist()
        component[component == component[second]] = component[first]
        tables.measure((first, second), rho)
    return tables.order()
