"""What every method that a steward can choose instead of the default must do."""

import numpy as np
import pandas as pd
import pytest

from synthweb.engine.methods.registry import METHODS
from synthweb.engine.spec import MethodName
from synthweb.sample import simulate_state_file
from tests.support.methods import imputed
from tests.support.synthesis import files_of, icc, run_of

SCORES = ["math_score", "reading_score", "science_score"]
NUMBERS = [*SCORES, "attendance_rate", "suspensions", "grade"]
SCHOOLS = ["district", "school"]


@pytest.fixture(params=[name for name in MethodName if name is not MethodName.MULTILEVEL])
def method(request):
    return request.param


def test_every_name_has_a_method():
    assert set(METHODS) == set(MethodName)


def test_a_state_file_keeps_its_moments_schools_and_rules(method):
    real = simulate_state_file(8_000, seed=4, complete=True)
    kernel = simulate_state_file(8_000, seed=4)
    files = files_of(kernel, method=method, groups=SCHOOLS, imputations=2)
    together = pd.concat(files)

    def correlations(frame):
        flags = frame[["low_income", "gifted", "special_education"]] == "Yes"
        return frame[NUMBERS].join(flags).astype(float).corr()

    assert (
        (together[NUMBERS].mean() - real[NUMBERS].mean()) / real[NUMBERS].std()
    ).abs().max() < 0.04
    assert (together[SCORES].var() / real[SCORES].var() - 1).abs().max() < 0.06
    assert (sum(map(correlations, files)) / 4 - correlations(real)).abs().max(axis=None) < 0.06
    for score in SCORES:
        assert np.mean([icc(file, score) for file in files]) == pytest.approx(
            icc(real, score), 0.05
        )
    assert (together["disability"].isna() == (together["special_education"] == "No")).all()
    assert together[SCORES].notna().all(axis=None)


@pytest.mark.parametrize("column", ["score", "passed"])
def test_averaging_the_files_recovers_large_schools_but_not_small_ones(method, column):
    rng = np.random.default_rng(2)
    sizes = np.array([30] * 40 + [1, 2, 3, 4, 9] * 50)
    school = np.repeat(np.arange(len(sizes)), sizes)
    score = rng.normal(rng.normal(0, 0.7, len(sizes))[school], 0.7).round(2)
    real = pd.DataFrame(
        {"school": [f"s{code}" for code in school], "age": rng.normal(size=len(school)).round(2)}
    )
    real[column] = score if column == "score" else (score > 0).astype(int)

    files = files_of(real, method=method, groups=["school"], syntheses=20)

    truth = real.groupby("school")[column].agg(["mean", "size"])
    guess, small = pd.concat(files).groupby("school")[column].mean(), truth["size"] < 10
    assert abs(guess[small].corr(truth["mean"][small])) < 0.2
    assert guess[~small].corr(truth["mean"][~small]) > 0.9


def test_no_extreme_value_or_rare_level_is_released(method):
    rng = np.random.default_rng(3)
    real = pd.DataFrame(
        {"pay": rng.lognormal(10, 1, 600).round(), "job": rng.choice(["a", "b"], 600)}
    )
    real.loc[:2, "job"], real.loc[0, "pay"] = "astronaut", 9e7
    together = pd.concat(files_of(real, method=method))
    assert real["pay"].min() < together["pay"].min()
    assert together["pay"].max() < real["pay"].nlargest(2).min()
    assert set(together["job"]) == {"a", "b"}


def test_imputation_undoes_the_bias_of_values_missing_at_random(method):
    rng = np.random.default_rng(5)
    x = rng.normal(size=3_000).round(3)
    y, passed = (x + rng.normal(0, 0.7, 3_000)).round(3), 2 * x + rng.logistic(size=3_000) > 0
    lost = rng.random((2, 3_000)) < np.where(x > 0, 0.6, 0.1)
    kernel = pd.DataFrame({"x": x, "y": y, "passed": np.where(passed, "yes", "no")})
    kernel[["y", "passed"]] = kernel[["y", "passed"]].mask(lost.T)
    assert kernel["y"].mean() < y.mean() - 0.2

    together = pd.concat(imputed(kernel, method=method, imputations=3, syntheses=1))

    assert together["y"].mean() == pytest.approx(y.mean(), abs=0.04)
    assert together["y"].corr(together["x"]) == pytest.approx(np.corrcoef(x, y)[0, 1], abs=0.03)
    assert (together["passed"] == "yes").mean() == pytest.approx(passed.mean(), abs=0.025)


def test_awkward_columns_never_stop_a_job(method):
    rng, rows = np.random.default_rng(6), 400
    x = rng.normal(size=rows).round(2)
    real = pd.DataFrame(
        {
            "school": rng.choice([f"s{code}" for code in range(30)], rows),
            "x": x,
            "copy": np.where(rng.random(rows) < 0.1, np.nan, x),
            "nearly": 2 * x + rng.normal(0, 1e-4, rows),
            "constant": 7,
            "empty": np.nan,
            "sparse": np.where(np.arange(rows) < 12, x, np.nan),
            "separated": np.where(x > 1.5, "high", "low"),
            "huge": rng.lognormal(20, 4, rows).round(),
        }
    )
    for file in files_of(real, method=method, groups=["school"]):
        assert len(file) == rows
        assert file[["x", "nearly", "huge"]].notna().all(axis=None)
        assert (file["constant"] == 7).all()


def test_two_thousand_levels_keep_their_shares(method):
    rng = np.random.default_rng(7)
    course = rng.permutation(np.repeat(np.arange(2_000), 10))
    real = pd.DataFrame(
        {"x": rng.normal(course / 1_000).round(1), "course": [f"c{code}" for code in course]}
    )
    columns = {"course": {"role": "synthesise"}}
    (file,) = files_of(real, method=method, syntheses=1, columns=columns)
    assert (file["course"].value_counts() == 10).mean() > 0.95
    assert file["x"].corr(file["course"].str[1:].astype(int)) > 0.3


def test_a_seed_fixes_the_files_and_no_two_are_alike(method):
    real = simulate_state_file(400, seed=8)[["school", "gender", "low_income", *SCORES]]
    first, again = (files_of(real, method=method, groups=["school"]) for _ in range(2))
    assert all(a.equals(b) for a, b in zip(first, again, strict=True))
    assert len(first[0].merge(first[1])) < 10


def test_methods_can_be_chosen_column_by_column():
    real = simulate_state_file(400, seed=8)[["school", "gender", "low_income", *SCORES]]
    chosen = {"gender": "hotdeck", "math_score": "forest", "reading_score": "quantile"}
    columns = {name: {"method": method} for name, method in chosen.items()}
    run = run_of(
        real, method="cart", imputation_method="parametric", groups=["school"], columns=columns
    )
    methods = {column.name: column.method for column in run.summary.columns if column.method}
    assert methods == {"low_income": "cart", "science_score": "cart", **chosen}
