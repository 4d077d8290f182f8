"""Rules found in the data, and things that only look like rules."""

import numpy as np
import pandas as pd
import pytest

from tests.support.synthesis import files_of, rules_of, schools, summary_of


@pytest.fixture
def rng():
    return np.random.default_rng(9)


@pytest.fixture
def real(rng):
    return schools(rng, count=50, size=40)


def rows_of(real, **settings):
    return pd.concat(files_of(real, groups=["school"], **settings), ignore_index=True)


@pytest.mark.parametrize("seed", range(8))
def test_data_without_rules_has_none(seed):
    rng = np.random.default_rng(seed)
    real = schools(rng)
    real["score"] = real.score.mask(rng.random(len(real)) < np.where(real.prior < 45, 0.5, 0.1))
    real["rare"] = np.where(rng.random(len(real)) < 0.012, "Y", "N")
    assert rules_of(real, groups=["school"]) == []


def test_a_cut_holds_although_a_few_real_rows_break_it(real, rng):
    real["level"] = np.where(real.score >= 55, "high", np.where(real.score >= 45, "mid", "low"))
    real.loc[rng.choice(len(real), 8), "level"] = "mid"
    rows = rows_of(real)
    assert (
        rows.level == np.select([rows.score >= 55, rows.score >= 45], ["high", "mid"], "low")
    ).all()


def test_no_score_means_no_score(real, rng):
    untested = rng.random(len(real)) < 0.08
    real["level"] = np.select([untested, real.score >= 50], ["No Score", "pass"], "fail")
    real["score"] = real.score.mask(untested)
    rows = rows_of(real)
    assert (rows.score.isna() == (rows.level == "No Score")).all()
    assert rows.score.isna().mean() == pytest.approx(untested.mean(), abs=0.005)


def test_formulas(real):
    real["centred"] = real.score - real.score.mean()
    real["gain"] = (real.score - real.prior).round(1)
    real["school_mean"] = real.groupby("school").prior.transform("mean").round(3)
    for file in files_of(real, groups=["school"]):
        assert np.allclose(file.centred, file.score - real.score.mean(), atol=1e-6)
        assert np.allclose(file.gain, file.score - file.prior)
        assert np.allclose(
            file.school_mean, file.groupby("school").prior.transform("mean"), atol=1e-3
        )


def test_a_number_that_labels_another_column(rng):
    town = rng.integers(0, 60, 3000)
    density = rng.uniform(10, 9000, 60).round(1)
    real = pd.DataFrame({"density": density[town], "town": [f"town {code}" for code in town]})
    file = files_of(real)[0]
    assert (file.groupby("town").density.agg(set) == real.groupby("town").density.agg(set)).all()


def test_a_few_schools_way_is_no_breach_of_a_recode(rng):
    school = np.repeat(np.arange(200), 45)
    middle = school >= 120
    grade = np.where(middle, rng.integers(6, 9, 9000), rng.integers(3, 6, 9000))
    grade[(school < 3) & (np.arange(9000) % 3 == 0)] = 6
    real = pd.DataFrame({"school": [f"S{code}" for code in school], "grade": grade})
    real["stage"] = np.where(middle | (school % 40 == 39) & (grade == 5), "middle", "elementary")
    rows = rows_of(real)
    assert ((rows.grade == 6) & (rows.stage == "elementary")).sum() > 30


def test_a_year_without_any_record_is_not_imputed(real, rng):
    absent = rng.random(len(real)) < 0.35
    block = ["lunch", "class_type", "teacher", "area"]
    for name in block:
        real[name] = pd.Series(rng.choice(["a", "b", "c"], len(real))).mask(absent)
    real["score"] = real.score.mask(absent)
    blanks = rows_of(real)[[*block, "score"]].isna()
    assert (blanks.all(axis=1) == blanks.any(axis=1)).all()
    assert blanks.score.mean() == pytest.approx(absent.mean(), abs=0.01)


def test_scores_that_are_missing_together_are_imputed(real, rng):
    absent = rng.random(len(real)) < 0.3
    for name in ("maths", "reading", "science", "writing"):
        real[name] = rng.normal(real.score, 5).round()
        real.loc[absent, name] = np.nan
    assert rows_of(real).notna().all().all()


def test_a_spike_is_a_gate_without_its_neighbours(rng):
    income = np.where(rng.random(4000) < 0.055, 0, rng.integers(1, 5000, 4000))
    real = pd.DataFrame({"income": income, "hours": rng.normal(40, 5, 4000).round()})
    real["hours"] = real.hours.mask(real.income == 0)
    (finding,) = summary_of(real).findings
    assert finding.real_breaches == 0
