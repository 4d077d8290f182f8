import numpy as np
import pandas as pd
import pytest

from tests.support.synthesis import files_of, rules_of

ROWS = 1_000


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def test_dates_keep_their_order_although_one_real_row_does_not(rng):
    days = np.cumsum([rng.integers(0, 900, ROWS), *rng.geometric(0.05, (2, ROWS)) - 1], axis=0)
    days[1, 0] = days[0, 0] - 30
    days[2, 0] = days[0, 0] + 1
    dates = np.datetime64("2020-01-01") + days
    real = pd.DataFrame(dict(zip(("applied", "began", "left"), dates, strict=True)))
    assert rules_of(real) == ["applied is at most began.", "began is at most left."]
    rows = pd.concat(files_of(real))
    assert ((rows.applied <= rows.began) & (rows.began <= rows.left)).all()


def test_numbers_in_other_units_or_far_apart_are_no_rule(rng):
    pay = rng.lognormal(10, 1, ROWS).round() * (rng.random(ROWS) < 0.9)
    real = pd.DataFrame(
        {
            "pay": pay,
            "jobs": rng.integers(1, 5, ROWS) * (pay > 0),
            "age": rng.integers(20, 60, ROWS),
            "height": rng.normal(170, 9, ROWS).round(),
        }
    )
    assert not [rule for rule in rules_of(real) if "at most" in rule]
