"""The default method against the data that it was given."""

import numpy as np
import pandas as pd
import pytest

from synthweb.sample import simulate_state_file
from tests.support.synthesis import files_of, icc, schools

SCORES = ["math_score", "reading_score", "science_score"]


@pytest.fixture(scope="module")
def state():
    real = simulate_state_file(8000, 3, complete=True)
    return real, files_of(real, id="student_id", groups=["district", "school"], syntheses=10)


@pytest.mark.parametrize("score", SCORES)
def test_moments_and_icc(state, score):
    real, files = state
    assert np.mean([f[score].mean() for f in files]) == pytest.approx(real[score].mean(), abs=0.3)
    assert np.mean([f[score].var() for f in files]) == pytest.approx(real[score].var(), rel=0.02)
    assert np.mean([icc(f, score) for f in files]) == pytest.approx(icc(real, score), rel=0.02)


def test_correlations(state):
    real, files = state
    columns = [*SCORES, "attendance_rate", "grade"]
    gaps = sum(file[columns].corr() for file in files) / len(files) - real[columns].corr()
    assert gaps.abs().max().max() < 0.025


def test_large_schools_keep_their_means(state):
    real, files = state
    by = real.groupby("school")[SCORES]
    gaps = (pd.concat(files).groupby("school")[SCORES].mean() - by.mean()) / by.std()
    assert np.median(gaps[by.size() >= 30].abs()) < 0.08


def test_no_impossible_student(state):
    real, files = state
    rows = pd.concat(files)
    assert (rows.disability.notna() == (rows.special_education == "Yes")).all()
    assert all((file.groupby("school").title_i.nunique() == 1).all() for file in files)
    large = real.groupby("school").filter(lambda school: len(school) >= 10)
    taught = set(zip(large.school, large.grade, strict=True))
    rows = rows[rows.school.isin(large.school)]
    assert set(zip(rows.school, rows.grade, strict=True)) <= taught
    ranges = rows.groupby(["grade", "math_level"]).math_score.agg(["min", "max"])
    for _, levels in ranges.sort_values("min").groupby("grade"):
        assert (levels["max"].to_numpy()[:-1] < levels["min"].to_numpy()[1:]).all()


def test_between_school_slope_differs_from_the_within_one_as_it_should():
    rng = np.random.default_rng(0)
    real = schools(rng, count=150, between=0.2)
    real["score"] = (real.score + 0.8 * real.groupby("school").prior.transform("mean")).round(1)

    def slopes(frame):
        means = frame.groupby("school")[["prior", "score"]].transform("mean")
        within = frame[["prior", "score"]] - means
        return [np.polyfit(part.prior, part.score, 1)[0] for part in (within, means)]

    files = files_of(real, groups=["school"], syntheses=40)
    assert np.mean([slopes(file) for file in files], axis=0) == pytest.approx(
        slopes(real), abs=0.04
    )


def test_a_sharp_bend_is_followed():
    rng = np.random.default_rng(0)
    age = rng.integers(0, 90, 6000)
    real = pd.DataFrame(
        {"age": age, "height": rng.normal(np.minimum(50 + 7 * age, 170), 6).round()}
    )
    rows = pd.concat(files_of(real))
    for low, high in [(0, 4), (8, 12), (18, 22), (60, 90)]:
        means = [frame.height[frame.age.between(low, high)].mean() for frame in (real, rows)]
        assert means[1] == pytest.approx(means[0], abs=3)


def test_a_column_of_many_levels_follows_last_years():
    rng = np.random.default_rng(0)
    names = np.array([f"campus {letter}{number}" for letter in "abcdef" for number in range(10)])
    before = rng.choice(names, 4000)
    real = pd.DataFrame({"before": before})
    real["after"] = np.where(rng.random(4000) < 0.8, before, rng.choice(names, 4000))
    for file in files_of(real):
        assert (file.before == file.after).mean() == pytest.approx(0.8, abs=0.04)


def test_dates_keep_their_order_and_range():
    rng = np.random.default_rng(0)
    born = pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(0, 2000, 1500), "D")
    real = pd.DataFrame({"tested": born + pd.to_timedelta(rng.integers(2900, 3300, 1500), "D")})
    real["enrolled"] = real.tested - pd.to_timedelta(rng.integers(300, 900, 1500), "D")
    file = files_of(real)[0]
    assert file.tested.between(real.tested.min(), real.tested.max()).all()
    assert (file.tested - file.enrolled).dt.days.mean() == pytest.approx(600, abs=15)
    assert (file.tested > file.enrolled).mean() > 0.99


def test_awkward_columns_never_stop_a_job():
    rng = np.random.default_rng(0)
    real = schools(rng, count=30, size=100)
    real = real.assign(
        twin=2 * real.prior,
        constant="04",
        empty=np.nan,
        many=[f"course {code}" for code in rng.integers(0, 150, len(real))],
        one_value=np.where(np.arange(len(real)) == 5, 7.0, np.nan),
    )
    file = files_of(real, groups=["school"])[0]
    assert np.allclose(file.twin, 2 * file.prior)
    assert set(file.constant) == {"04"}
    assert file[["empty", "one_value"]].isna().all().all()
    assert file.many.nunique() > 140


def test_a_rare_level_does_not_take_the_people_of_one_that_a_rule_bars():
    rng = np.random.default_rng(4)
    site = rng.integers(0, 60, 9000)
    degree = rng.choice(["bachelor", "master", "doctor"], len(site), p=[0.55, 0.44, 0.01])
    degree[(site % 2 == 0) & (degree == "master")] = "bachelor"
    real = pd.DataFrame({"site": [f"site {code}" for code in site], "degree": degree})
    doctors = [(file.degree == "doctor").sum() for file in files_of(real)]
    assert doctors == pytest.approx([(degree == "doctor").sum()] * 2, rel=0.15)


def test_one_of_a_few_large_groups_keeps_its_mean_though_its_people_are_unusual():
    rng = np.random.default_rng(5)
    area = np.repeat(np.arange(12), 600)
    # Everywhere has the same mean age, but the first area has nobody young or old.
    age = rng.normal(40, np.where(area == 0, 2, 15)).round()
    income = rng.normal(60 - (age - 40) ** 2 / 20 + 3 * (area % 4) - 12 * (area == 0), 8).round()
    real = pd.DataFrame({"area": [f"A{code}" for code in area], "age": age, "income": income})
    for file in files_of(real, groups=["area"]):
        gaps = file.groupby("area").income.mean() - real.groupby("area").income.mean()
        assert gaps.abs().max() < 0.2 * income.std()


def test_a_column_of_infants_follows_their_ages_though_these_span_little_of_the_scale():
    rng = np.random.default_rng(6)
    months = np.append(rng.integers(0, 7, 500), rng.integers(7, 960, 5000))
    head = np.where(months < 7, rng.normal(37 + months, 1.5), np.nan).round(1)
    real = pd.DataFrame({"months": months, "head": head})
    for file in files_of(real):
        assert file.months.corr(file["head"]) == pytest.approx(real.corr().iat[0, 1], abs=0.1)


def test_a_large_group_keeps_its_shape_and_a_jump_stays_sharp():
    rng = np.random.default_rng(8)
    area = np.repeat(np.arange(8), 900)
    student = (area == 0) & (rng.random(len(area)) < 0.4)
    age = np.where(student, rng.integers(18, 22, len(area)), rng.integers(0, 90, len(area)))
    hall = rng.random(len(area)) < np.where((age >= 18) & (age < 22), 0.6, 0.02)
    real = pd.DataFrame({"area": [f"A{code}" for code in area], "age": age, "hall": hall})
    for file in files_of(real, groups=["area"]):
        assert file.age[file.area == "A0"].between(15, 24).mean() > 0.35
        assert file.hall[file.age.between(18, 21)].astype(bool).mean() == pytest.approx(
            0.6, abs=0.1
        )


def test_a_predictor_of_many_levels_counts_beyond_its_commonest():
    rng = np.random.default_rng(10)
    job = rng.integers(0, 150, 6000)
    pay = rng.normal(rng.normal(50, 10, 150)[job], 5).round(1)
    real = pd.DataFrame({"job": [f"job {code}" for code in job], "pay": pay})
    for file in files_of(real):
        assert icc(file, "pay", "job") == pytest.approx(icc(real, "pay", "job"), abs=0.04)


def test_groups_that_differ_in_mean_age_have_the_same_infants():
    rng = np.random.default_rng(11)
    area = np.repeat(np.arange(60), 200)
    age = (90 * rng.random(len(area)) ** rng.uniform(0.75, 1.3, 60)[area]).round(1)
    real = pd.DataFrame({"area": [f"A{code}" for code in area], "age": age})
    for file in files_of(real, groups=["area"]):
        assert icc(file[file.age < 9], "age", "area") < icc(real[age < 9], "age", "area") + 0.04
