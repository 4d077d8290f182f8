"""AIM: measure the two-way table that is most wrong, and refit (McKenna et al. 2022)."""

from itertools import combinations

import numpy as np

from ..estimation import Estimator
from ..graph import Clique, cells_with_each, greedy_order, model_cells
from ..tables import Tables

ROUNDS_PER_COLUMN, MOST_ROUNDS = 16, 400
# A wide file has too many pairs to weigh in every round, so each round takes a random few.
MOST_CANDIDATES = 300
SELECTION_SHARE = 0.1
MOST_MODEL_CELLS = 60_000
STEPS_PER_ROUND = 40


def measure(tables: Tables) -> list[int]:
    curator, sizes, order = tables.curator, tables.sizes, tables.order()
    pairs: list[Clique] = list(combinations(tables.varying, 2))
    if not pairs:
        return order
    estimator = Estimator(tables.states, tables.rows)
    model = estimator.fit(order, STEPS_PER_ROUND)
    # With few columns there are few tables, and more rounds would only measure them again.
    rho = curator.left / min(ROUNDS_PER_COLUMN * len(tables.varying), 2 * len(pairs), MOST_ROUNDS)
    last, rng = False, np.random.default_rng()
    while not last:
        if last := curator.left < 2 * rho:
            rho = curator.left
        choosing, measuring = rho * SELECTION_SHARE, rho * (1 - SELECTION_SHARE)
        known = [clique for clique in estimator.targets if len(clique) > 1]
        room = max(MOST_MODEL_CELLS, model_cells(known, order, sizes))
        candidates = [pairs[n] for n in rng.permutation(len(pairs))[:MOST_CANDIDATES]]
        needed = cells_with_each(candidates, known, order, sizes)
        fitting = [pair for pair, cells in zip(candidates, needed, strict=True) if cells <= room]
        if not fitting:
            break
        shares = model.pairs()
        gains = np.array([tables.gain(pair, shares[pair], measuring) for pair in fitting])
        pair = fitting[curator.select(gains, choosing)]
        estimator.add(tables.measure(pair, measuring))
        known.append(pair)
        order = min(order, greedy_order(known, sizes), key=lambda o: model_cells(known, o, sizes))
        model = estimator.fit(order, STEPS_PER_ROUND)
        moved = tables.rows * np.abs(model.marginal(pair) - shares[pair]).sum()
        if moved <= tables.noise(pair, measuring):
            rho *= 4
    return order
