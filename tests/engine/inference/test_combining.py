import math

import numpy as np
import pytest
from scipy import stats

from synthweb.engine.errors import InputError
from synthweb.engine.inference import combine
from synthweb.engine.plan.summary import DesignRecord


def design(rule, imputations, syntheses, **more):
    return DesignRecord(
        design="partial", rule=rule, imputations=imputations, syntheses=syntheses, **more
    )


def test_the_nested_rule_gives_the_worked_example():
    pooled = combine([1, 1.2, 1.5, 1.3, 0.8, 1], [0.04] * 6, design("nested", 3, 2))
    assert (pooled.estimate, pooled.se**2, pooled.df) == pytest.approx(
        (1.13333, 0.114444, 3.63945), rel=1e-5
    )
    assert (pooled.low, pooled.high) == pytest.approx(
        stats.t.interval(0.95, 3.63945, 1.13333, math.sqrt(0.114444)), rel=1e-4
    )
    assert not pooled.fallback


def test_the_partial_rule():
    # b = 1, so T = 0.5 + 1/3 and df = 2 (1 + 1.5)^2.
    pooled = combine([1, 2, 3], [0.5] * 3, design("partial", 1, 3))
    assert (pooled.estimate, pooled.se**2, pooled.df) == pytest.approx((2, 5 / 6, 12.5))


@pytest.mark.parametrize(("complete_df", "df"), [(math.inf, 3.78125), (10, 1.4330)])
def test_rubins_rule(complete_df, df):
    # T = 0.5 + 4/3 and L = 8/11; with 10 degrees of freedom 1/df = 32/121 + 13/30.
    pooled = combine([1, 2, 3], [0.5] * 3, design("rubin", 3, 1), complete_df)
    assert (pooled.se**2, pooled.df) == pytest.approx((11 / 6, df), rel=1e-3)


def test_one_wholly_synthetic_file_doubles_the_variance():
    assert combine([1], [0.5], design("simple", 1, 1)).se == pytest.approx(1)


def test_a_larger_synthetic_file_brings_no_more_information():
    same = combine([1, 2, 3], [0.5] * 3, design("partial", 1, 3))
    double = combine([1, 2, 3], [0.25] * 3, design("partial", 1, 3, size_ratio=2))
    assert double.se == pytest.approx(same.se)


def test_a_negative_nested_variance_falls_back_and_says_so():
    pooled = combine([0, 2, 0.1, 2.1], [0.01] * 4, design("nested", 2, 2))
    assert pooled.se**2 == pytest.approx(0.01 + 1.5 * 0.005)
    assert pooled.fallback


@pytest.mark.parametrize(
    "record", [design("nested", 3, 2), design("partial", 1, 6), design("rubin", 6, 1)]
)
def test_identical_files_give_the_usual_interval(record):
    pooled = combine([0.1] * 6, [0.04] * 6, record, complete_df=17)
    assert (pooled.se, pooled.df, pooled.fallback) == (pytest.approx(0.2), 17, False)


def test_few_clusters_limit_the_degrees_of_freedom():
    arguments = [1, 1.01, 1.02], [0.5] * 3, design("partial", 1, 3), 9
    assert combine(*arguments).df > 1000
    assert combine(*arguments, clustered=True).df == 9


def test_a_single_imputation_is_flagged():
    pooled = combine([1, 2], [0.5] * 2, design("partial", 1, 2, imputed_once=True))
    assert "imputation error" in pooled.note


def test_a_failed_fit_is_never_dropped():
    pooled = combine([1, np.nan, 3], [0.5] * 3, design("partial", 1, 3))
    assert math.isnan(pooled.estimate)
    assert "1 of 3 files" in pooled.note


def test_every_file_is_needed():
    with pytest.raises(InputError, match="all 6 files"):
        combine([1, 2], [1, 1], design("nested", 3, 2))


def test_nested_intervals_cover_a_known_truth():
    rng, record = np.random.default_rng(1), design("nested", 5, 4)
    covered = 0
    for _ in range(2_000):
        observed = rng.normal(0, math.sqrt(1 + 0.4))
        completed = rng.normal(observed, math.sqrt(0.4), (5, 1))
        pooled = combine(rng.normal(completed, 1, (5, 4)), np.ones(20), record)
        covered += pooled.low < 0 < pooled.high
    assert 0.93 < covered / 2_000 < 0.97


@pytest.mark.parametrize("kind", ["selective", "swap"])
def test_one_partly_changed_file_gets_ordinary_errors_and_a_flag(kind):
    record = DesignRecord(design=kind, rule="single", imputations=1, syntheses=1)
    pooled = combine([1], [0.04], record, 100)
    assert (pooled.se, pooled.df, pooled.fallback) == (0.2, 100, True)
