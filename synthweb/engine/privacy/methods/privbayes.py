"""PrivBayes: each column in turn depends on a few earlier ones (Zhang et al. 2017).

A column's parents come from one earlier family, so that the network can be fitted to all the
noisy tables together.
"""

from functools import cache
from itertools import combinations

import numpy as np

from ..graph import Clique
from ..tables import Tables

MOST_PARENTS = 2
MOST_CELLS = 20_000
SELECTION_SHARE = 0.3
# Shares are held as whole numbers out of this many, so that scores are exact.
UNIT = 2**16


def measure(tables: Tables) -> list[int]:
    if len(tables.varying) < 2:
        return tables.order()
    first, *waiting = np.random.default_rng().permutation(tables.varying).tolist()
    each = tables.curator.left / len(waiting)
    choosing, measuring = each * SELECTION_SHARE, each * (1 - SELECTION_SHARE)

    @cache
    def score(family: Clique) -> int:
        """The child's distance from independence. A row moves it by at most two units."""
        counts = tables.real_counts(family)
        shares = np.floor(tables.states[family[0]].shares * UNIT).astype(np.int64)
        apart = np.multiply.outer(shares, counts.sum(axis=0))
        return int(np.abs(counts * UNIT - apart).sum()) - UNIT * tables.noise(family, measuring)

    def useful(family: Clique) -> bool:
        clear = tables.noise(family, measuring) < tables.rows / 2
        return len(family) == 2 or (clear and tables.cells(family) <= MOST_CELLS)

    parents: set[Clique] = {(first,)}
    while waiting:
        families = list(filter(useful, ((child, *some) for child in waiting for some in parents)))
        scores = np.array([score(family) for family in families])
        family = families[tables.curator.select(scores, choosing, 2 * UNIT)]
        tables.measure(family, measuring)
        waiting.remove(family[0])
        for size in range(1, MOST_PARENTS + 1):
            parents.update(combinations(sorted(family), size))
    return tables.order()
