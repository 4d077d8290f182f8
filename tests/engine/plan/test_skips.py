"""Skip patterns that overlap or hide one another."""

import numpy as np
import pandas as pd

from tests.support.synthesis import files_of


def test_children_with_two_ways_of_being_skipped_stay_in_the_files():
    rng = np.random.default_rng(0)
    age = rng.integers(10, 60, 2_000)
    pay = np.where(age < 16, rng.choice([-8, np.nan], 2_000), rng.lognormal(7, 0.5, 2_000).round())
    for file in files_of(pd.DataFrame({"age": age, "pay": pay})):
        children = file[file.age < 16]
        assert len(children) == (age < 16).sum()
        assert 0.3 < children.pay.isna().mean() < 0.7
        assert (pd.to_numeric(children.pay.dropna()) == -8).all()


def test_columns_that_are_skipped_together_do_not_hide_the_reason():
    rng = np.random.default_rng(1)
    age = rng.integers(0, 90, 6_000)
    works = (age >= 16) & (rng.random(6_000) < 0.6)
    real = pd.DataFrame({"age": age})
    for name in ("industry", "occupation"):
        real[name] = np.where(works, rng.choice(list("abc"), 6_000), "Not applicable")
    together = pd.concat(files_of(real, syntheses=4))
    assert set(together.industry[together.age < 16]) == {"Not applicable"}
