import numpy as np
import pytest

from synthweb.engine.methods.effects import GroupEffects, draw_effects
from synthweb.engine.methods.groups import Groups


def drawn(people, district, residuals):
    people = np.array(people, float)
    groups = Groups(np.arange(len(people)), (np.array(district), np.zeros(2, np.intp)))
    effects = GroupEffects(
        groups, np.array(residuals, float), people, np.array([0.2, 0.1]), people, 10
    )
    return effects.draw(groups, np.random.default_rng(0), proper=False)


def test_a_small_school_beside_a_large_one_changes_nothing():
    first, second = (drawn([50, 3, 40], [0, 0, 1], [1, small, 0]) for small in (-9, 9))
    assert first == pytest.approx(second)


def test_small_schools_inform_their_district_only_together():
    def shift(people):
        low, high = (drawn([*people, 40], [0, 0, 1], [mean, mean, 0]) for mean in (-2, 2))
        return (high - low)[0]

    assert shift([4, 5]) == 0
    assert shift([5, 5]) > 0.5


@pytest.mark.parametrize("sharpen", [False, True])
@pytest.mark.parametrize("reliability", [0.1, 0.5, 0.9])
def test_draws_have_the_variance_of_the_true_effects(reliability, sharpen):
    rng = np.random.default_rng(0)
    estimates = rng.normal(0, np.sqrt(2 / reliability), 50_000)
    draws = draw_effects(estimates, np.full(50_000, reliability), 2, rng, sharpen=sharpen)
    assert draws.var() == pytest.approx(2, rel=0.03)
