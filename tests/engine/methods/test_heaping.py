import numpy as np
import pandas as pd
import pytest

from synthweb.engine.methods.margin import Margin
from tests.support.synthesis import files_of

ROWS = 1_500


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def released(values, decimals=0, **options):
    return Margin(values, 10, decimals, **options).quantiles(len(values))


@pytest.mark.parametrize("decimals", [0, 2])
def test_round_amounts_are_as_common_as_the_real_ones(rng, decimals):
    sizes = rng.choice([10.0**-decimals, 100, 1_000, 5_000], ROWS, p=[0.4, 0.2, 0.25, 0.15])
    real = (np.round(rng.lognormal(10.5, 0.8, ROWS) / sizes) * sizes).round(decimals)
    values = released(real, decimals)
    for size in (100, 1_000, 5_000):
        assert (values % size == 0).mean() == pytest.approx((real % size == 0).mean(), abs=0.03)
    assert values.mean() == pytest.approx(real.mean(), abs=0.02 * real.std())
    assert real.min() < values.min() < values.max() < real.max()


def test_no_heaps_are_invented(rng):
    values = released(rng.normal(50_000, 9_000, ROWS).round())
    assert (values % 10 == 0).mean() == pytest.approx(0.1, abs=0.035)
    assert (values % 100 == 0).mean() < 0.03


def test_dates_that_fall_on_the_first_of_the_month_stay_there(rng):
    days = np.datetime64("1950-01-01") + rng.integers(0, 20_000, ROWS)
    days = np.where(rng.random(ROWS) < 0.6, days.astype("datetime64[M]"), days)
    values = released(days.astype(float), is_date=True).astype("datetime64[D]")
    firsts = [(each == each.astype("datetime64[M]")).mean() for each in (days, values)]
    assert firsts[1] == pytest.approx(firsts[0], abs=0.03)


def test_working_days_stay_working_days(rng):
    weeks, weekdays = rng.integers(0, 200, ROWS), rng.choice(5, ROWS, p=[0.4, *[0.15] * 4])
    real = pd.DataFrame({"began": np.datetime64("2020-01-06") + 7 * weeks + weekdays})
    began = pd.to_datetime(files_of(real)[0].began).dt.day_of_week
    assert began.max() == 4
    assert (began == 0).mean() == pytest.approx((weekdays == 0).mean(), abs=0.02)
