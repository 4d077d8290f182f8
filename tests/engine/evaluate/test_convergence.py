import numpy as np
import pytest

from synthweb.engine.evaluate.convergence import DRIFTING, drift
from synthweb.engine.plan.summary import Trace


def chains(means):
    return [Trace(column="x", statistic="mean", means=row, spreads=[2] * len(row)) for row in means]


def test_a_shared_trend_after_the_first_cycle_is_measured_in_standard_deviations():
    assert drift(chains([[9, 1, 1.2, 1.4], [-9, 5, 5.2, 5.4]])) == pytest.approx(0.2)


def test_noisy_but_settled_chains_are_rarely_flagged():
    rng = np.random.default_rng(1)
    flagged = sum(drift(chains(rng.normal(size=(5, 5)))) >= DRIFTING for _ in range(500))
    assert flagged <= 2


@pytest.mark.parametrize("shape", [(1, 5), (5, 2)])
def test_too_little_gives_no_verdict(shape):
    assert drift(chains(np.ones(shape))) is None
