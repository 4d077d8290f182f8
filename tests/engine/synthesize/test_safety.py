"""What the files must not give away under the default settings."""

import numpy as np
import pandas as pd
import pytest

from tests.support.synthesis import files_of, schools


@pytest.fixture(scope="module")
def with_lone_students():
    rng = np.random.default_rng(4)
    real = schools(rng, count=60)
    lone = schools(rng, count=600, size=1)
    lone["school"] = "lone " + lone.school
    real = pd.concat([real, lone], ignore_index=True)
    real["district"] = real.school.where(real.school.str.startswith("lone"), real.school.str[:3])
    return real.assign(district="D " + real.district)


def recovered(real, **settings):
    files = files_of(real, groups=["district", "school"], imputations=2, syntheses=10, **settings)
    lone = real[real.school.str.startswith("lone")].set_index("school")
    averages = pd.concat(files).groupby("school")[["prior", "score"]].mean().loc[lone.index]
    return averages.corrwith(lone[["prior", "score"]]).abs().max()


def test_averaging_the_files_tells_nothing_of_lone_students(with_lone_students):
    assert recovered(with_lone_students) < 0.15


def test_it_would_without_the_minimum_size(with_lone_students):
    assert recovered(with_lone_students, minimum_size=1) > 0.3


def test_a_large_school_with_one_tested_student_does_not_show_them():
    rng = np.random.default_rng(5)
    real = schools(rng, count=300, size=12)
    sparse = real.school >= "S200"
    real["score"] = real.score.mask(sparse & real.duplicated("school"))
    real.loc[sparse, "score"] += rng.normal(0, 10, sparse.sum()).round()
    files = files_of(real, groups=["school"], imputations=5, syntheses=4)
    only = real[sparse].dropna().set_index("school")
    means = pd.concat(files).groupby("school")[["prior", "score"]].mean().loc[only.index]
    surprise = means.score - 0.6 * means.prior
    assert abs(surprise.corr(only.score - 0.6 * only.prior)) < 0.25


def test_rare_levels_outliers_and_ids_never_appear():
    real = schools(np.random.default_rng(6))
    real["student"] = [f"{90_000 + row}" for row in range(len(real))]
    real["language"] = np.where(real.index < 2, "Tlingit", np.where(real.index % 3, "a", "b"))
    real.loc[7, "score"] = 987.6
    files = files_of(real, id="student", groups=["school"])
    rows = pd.concat(files)
    assert set(rows.language) == {"a", "b"}
    assert rows.score.max() < real.score.drop(7).max() + 10
    assert rows.student.str.startswith("SYN").all()
    assert rows.student.is_unique
    assert (files[0].school != files[1].school).mean() > 0.9


def test_a_school_trait_is_not_released_as_it_is():
    rng = np.random.default_rng(7)
    real = schools(rng, count=100, size=15)
    real["head"] = np.repeat(rng.choice(["woman", "man"], 100), 15)
    votes = pd.concat(files_of(real, groups=["school"], syntheses=9)).groupby("school")["head"]
    right = votes.agg(lambda heads: heads.mode()[0]) == real.groupby("school")["head"].first()
    assert right.mean() < 0.72


def test_a_level_that_one_person_has_among_those_with_a_value_does_not_recover_theirs():
    rng = np.random.default_rng(7)
    real = pd.DataFrame({"kind": np.where(np.arange(3000) < 150, "rare", "common")})
    suspended = (real.kind == "common") & (rng.random(3000) < 0.3)
    real["days"] = np.where(suspended, rng.gamma(4, 3, 3000).round(1), 0)
    real.loc[0, "days"] = 32
    files = pd.concat(files_of(real, syntheses=40))
    assert files.days[(files.kind == "rare") & (files.days > 0)].mean() < 16
