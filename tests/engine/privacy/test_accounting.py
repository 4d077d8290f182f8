import numpy as np
import pytest
from opendp import combinators, domains, measurements, metrics

from synthweb.engine.privacy.accounting import epsilon_for, rho_for
from synthweb.engine.privacy.noise import Curator, Overspent


def test_the_worked_values():
    assert rho_for(1, 1e-9) == pytest.approx(0.014973, abs=5e-7)
    assert epsilon_for(1 / 32, 1e-3) == pytest.approx(0.68800, abs=5e-6)


@pytest.mark.parametrize("scale", [0.3, 2, 50])
@pytest.mark.parametrize("delta", [1e-12, 1e-5])
def test_the_conversion_is_opendps_and_can_be_undone(scale, delta):
    space = domains.atom_domain(T=int), metrics.absolute_distance(T=int)
    gaussian = measurements.make_gaussian(*space, scale)
    epsilon = combinators.make_zCDP_to_approxDP(gaussian).map(1).epsilon(delta)

    assert epsilon_for(gaussian.map(1), delta) == pytest.approx(epsilon, rel=1e-5)
    assert rho_for(epsilon, delta) == pytest.approx(gaussian.map(1), rel=1e-5)


def test_noise_has_the_scale_that_was_paid_for():
    curator = Curator(0.02, rows_per_person=3)

    noisy = curator.measure(np.zeros(4000, int), 0.02)

    assert noisy.std() == pytest.approx(3 / np.sqrt(2 * 0.02), rel=0.08)
    assert curator.spent == pytest.approx(0.02)


def test_selection_is_the_exponential_mechanism():
    # At rho = epsilon^2 / 8, a lead of one gives odds of exp(epsilon / 2).
    picks = [Curator(0.5).select(np.array([0, 1]), 0.5) for _ in range(600)]

    assert np.mean(picks) == pytest.approx(np.e / (1 + np.e), abs=0.11)


def test_a_curator_never_overspends():
    curator = Curator(1)
    curator.measure(np.zeros(2, int), 0.7)

    with pytest.raises(Overspent):
        curator.select(np.zeros(2, int), 0.31)
    assert curator.spent <= 0.7
