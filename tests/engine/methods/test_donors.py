import numpy as np
import pandas as pd
import pytest

from synthweb.engine.methods.adjusted import Inputs
from synthweb.engine.methods.cart import grow_cart
from synthweb.engine.methods.contract import Options
from synthweb.engine.methods.donors import Sample
from synthweb.engine.methods.donors.models import DonorNumbers
from synthweb.engine.methods.donors.pools import Pools
from synthweb.engine.methods.forest import grow_forest
from synthweb.engine.methods.hotdeck import Strata, grow_strata
from tests.support.synthesis import files_of


@pytest.mark.parametrize("grow", [grow_cart, grow_forest, grow_strata])
@pytest.mark.parametrize(("leaf_size", "smallest"), [(1, 12), (80, 80)])
def test_no_cell_is_smaller_than_the_minimum_or_the_leaf_size(grow, leaf_size, smallest):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(3, 2_000)).astype(np.float32)
    y = x[0] + rng.standard_cauchy(2_000)
    pools = Pools(Inputs(x, x[0]), y, grow, Options(False, 12, leaf_size), rng)
    assert pools.count > 5
    assert pools.sums().min() >= smallest


def test_smoothing_copies_no_donor_and_the_bootstrap_doubles_the_noise():
    rng = np.random.default_rng(2)
    y, inputs = rng.normal(size=200), Inputs(np.zeros((0, 200), np.float32), np.zeros(200))
    model = DonorNumbers(inputs, y, Options(False, 10), rng, grow=grow_cart)
    draws = np.array([model.draw(inputs, rng) for _ in range(1_000)])
    assert np.isin(draws.astype(np.float32), y.astype(np.float32)).mean() < 1e-3
    assert draws.var() == pytest.approx(y.var(), rel=0.02)
    assert draws.mean(axis=1).var() == pytest.approx(2 * y.var() / 200, rel=0.15)


@pytest.mark.parametrize("method", ["cart", "forest"])
def test_trees_keep_an_interaction_of_three_columns(method):
    rng = np.random.default_rng(3)
    real = pd.DataFrame(rng.integers(0, 2, (4_000, 3)), columns=["a", "b", "c"])
    real["y"] = rng.normal(3 * real.prod(axis=1), 0.5).round(2)
    file = pd.concat(files_of(real, method=method))
    cells = ["a", "b", "c"]
    assert (file.groupby(cells)["y"].mean() - real.groupby(cells)["y"].mean()).abs().max() < 0.15


def test_the_hot_deck_never_mixes_the_strata_that_were_named():
    rng = np.random.default_rng(4)
    x = np.column_stack([rng.normal(size=900), rng.integers(0, 2, (900, 2))])
    strata = Strata(Sample(x, x[:, 0], required=2, cell_size=20))(x)
    assert pd.DataFrame(x[:, 1:]).groupby(strata).nunique().max(axis=None) == 1
    assert strata.max() > 12
