import numpy as np
import pytest

from synthweb.engine.methods.contract import NumberTarget
from synthweb.engine.methods.groups import Groups
from synthweb.engine.methods.margin import Margin
from synthweb.engine.methods.subgroups import SubgroupMeans
from synthweb.engine.plan.variables import Frame, Level, Variable

ROWS = np.arange(10_000)


def incomes(rng, in_hostels):
    hostel = in_hostels > ROWS
    values = np.exp(rng.normal(8 - hostel, 0.8)).round()
    frame = Frame(Groups(np.zeros(len(ROWS), np.intp)), {"home": hostel.astype(np.int32)})
    home = Variable(name="home", levels=(Level(text="house"), Level(text="hostel")))
    margin, seen = Margin(values, 10, 0), np.ones(len(ROWS), bool)
    target = NumberTarget(values=values, observed=seen, people=np.ones(1), margin=margin)
    return hostel, target, frame, SubgroupMeans([home], frame, ROWS, target, 10)


def test_a_subgroup_that_the_model_missed_gets_its_mean_back():
    rng = np.random.default_rng(1)
    hostel, target, frame, means = incomes(rng, 800)
    released = target.margin.release(means.mended(rng.normal(size=len(ROWS)), frame, ROWS), rng)
    assert released[hostel].mean() == pytest.approx(target.values[hostel].mean(), rel=0.1)


@pytest.mark.parametrize(("in_hostels", "modelled_gap"), [(800, 1), (60, 0)])
def test_chance_differences_and_small_subgroups_are_left_alone(in_hostels, modelled_gap):
    rng = np.random.default_rng(2)
    hostel, _, frame, means = incomes(rng, in_hostels)
    draws = rng.normal(-modelled_gap * hostel, 0.8)
    assert np.array_equal(means.mended(draws, frame, ROWS), draws)
