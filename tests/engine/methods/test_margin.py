import numpy as np
import pytest

from synthweb.engine.methods.margin import Margin, rising_order

SHAPES = {
    "normal": lambda rng: rng.normal(500, 50, 2000).round(),
    "long tail": lambda rng: rng.lognormal(10, 1, 2000).round(),
    "negative tail": lambda rng: -rng.lognormal(5, 1, 2000).round(),
    "heaped": lambda rng: 5 * rng.poisson(12, 2000).astype(float),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(5))
def test_release_keeps_the_mean_and_hides_rare_extremes(shape, seed):
    rng = np.random.default_rng(seed)
    real = SHAPES[shape](rng)
    released = Margin(real, 10, 0).release(rng.random(len(real)), rng)
    assert abs(released.mean() - real.mean()) < 0.03 * real.std()
    assert (released == released.round()).all()
    for extreme in (real.min(), real.max()):
        assert extreme not in released or (real == extreme).sum() >= 10


def test_a_lone_outlier_leaves_no_trace():
    rng = np.random.default_rng(0)
    real = rng.normal(100, 10, 1000).round()
    tops = [Margin(np.append(real, outlier), 10, 0).high for outlier in (10_000, 9_000_000)]
    assert tops[0] == tops[1] < 150


def test_ceiling_and_heaping_survive():
    rng = np.random.default_rng(0)
    real = np.minimum(5 * rng.normal(18, 3, 3000).round(), 100)
    released = Margin(real, 10, 0).quantiles(3000)
    assert (released == 100).sum() == (real == 100).sum()
    assert (released % 5 == 0).all()


@pytest.mark.parametrize("rows", [0, 1, 2, 255, 256, 5_000])
def test_rising_order_agrees_with_argsort(rows):
    rng = np.random.default_rng(rows)
    for values in (rng.normal(size=rows) * 1e6, rng.integers(-3, 3, rows), np.zeros(rows)):
        order = rising_order(values)
        assert sorted(order) == list(range(rows))
        assert np.array_equal(values[order], np.sort(values))
