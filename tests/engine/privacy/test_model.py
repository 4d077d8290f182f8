from itertools import combinations

import numpy as np
import pytest

from synthweb.engine.privacy.graph import cells_with_each, greedy_order, model_cells
from synthweb.engine.privacy.model import Model


@pytest.mark.parametrize("seed", range(5))
def test_inference_and_draws_agree_with_the_whole_joint_table(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 5, 5).tolist()
    cliques = {tuple(rng.choice(5, rng.integers(1, 4), replace=False).tolist()) for _ in range(5)}
    potentials = {clique: rng.normal(size=[sizes[c] for c in clique]) for clique in cliques}
    cells = np.indices(sizes)
    joint = np.exp(sum(table[tuple(cells[list(c)])] for c, table in potentials.items()))
    joint /= joint.sum()

    model = Model(cliques, sizes, greedy_order(cliques, sizes))
    model.set_potentials(potentials)

    for clique in cliques:
        assert model.marginal(clique) == pytest.approx(np.einsum(joint, range(5), clique))
    drawn, pairs = model.draw(40_000, rng), model.pairs()
    for a, b in combinations(range(5), 2):
        expected = np.einsum(joint, range(5), (a, b))
        counts = np.bincount(drawn[a] * sizes[b] + drawn[b], minlength=expected.size)
        assert pairs[a, b] == pytest.approx(expected)
        assert counts / 40_000 == pytest.approx(expected.ravel(), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_the_size_with_one_more_pair_is_that_of_the_model_built_anew(seed):
    rng, pairs = np.random.default_rng(seed), list(combinations(range(12), 2))
    sizes, order = rng.integers(2, 6, 12).tolist(), rng.permutation(12).tolist()
    known = [pairs[n] for n in rng.choice(len(pairs), 4 * seed)]

    anew = [model_cells([*known, pair], order, sizes) for pair in pairs]

    assert list(cells_with_each(pairs, known, order, sizes)) == anew
