import numpy as np
import pandas as pd
import pytest

from synthweb.engine.read import frame_from_table
from tests.support.synthesis import files_of, icc, run_of, schools


def imputed(real, **settings):
    run = run_of(real, **{"imputations": 5, "syntheses": 1, **settings})
    return [frame_from_table(table) for table in run.imputed()]


@pytest.mark.parametrize("share", [0.08, 0.35])
def test_imputation_recovers_what_missing_at_random_hid(share):
    def figures(frame):
        return [frame.score.mean() / 10, frame.score.corr(frame.prior), icc(frame, "score")]

    # One dataset's errors have a standard deviation of 0.02.
    errors = []
    for rng in np.random.default_rng(1).spawn(5):
        complete = schools(rng, count=120)
        real = complete.copy()
        chance = rng.random(len(real))
        real["score"] = real.score.mask(chance < 2 * share * (real.prior < 50))
        real["prior"] = real.prior.mask(chance > 1 - share / 2)
        frames = imputed(real, groups=["school"], imputations=2)
        errors += [np.subtract(figures(frame), figures(complete)) for frame in frames]

    assert np.abs(np.mean(errors, axis=0)).max() < 0.03
    assert all(frame.score[real.score.notna()].equals(real.score.dropna()) for frame in frames)
    assert not frames[0].score.equals(frames[1].score)


def test_adults_who_missed_the_examination_are_not_imputed_as_infants():
    rng = np.random.default_rng(2)
    age = rng.integers(0, 60, 5000)
    missed = (rng.random(5000) < 0.12) & (age > 20)
    real = pd.DataFrame({"age": age, "examined": np.where(missed, "no", "yes")})
    real["height"] = pd.Series(rng.normal(170, 9, 5000).round()).mask((age < 3) | missed)
    real["mass"] = rng.normal(np.where(age < 3, 10, 70), 4).round(1)
    real["mass"] = real.mass.mask(missed & (rng.random(5000) < 0.92))
    (frame,) = imputed(real, imputations=1, columns={"examined": {"predictors": []}})
    assert frame.mass[real.mass.isna()].mean() == pytest.approx(70, abs=3)


def test_missing_codes_and_mostly_blank_columns_keep_their_meaning():
    rng = np.random.default_rng(3)
    real = schools(rng)
    real["cigarettes"] = np.where(real.sex == "F", -8, rng.integers(1, 40, len(real)))
    real["prior"] = real.prior.mask(rng.random(len(real)) < 0.7)
    file = files_of(real, reading={"columns": {"cigarettes": {"codes": ["-8"]}}})[0]
    assert ((file.cigarettes == -8) == (file.sex == "F")).all()
    assert file.prior.isna().mean() == pytest.approx(real.prior.isna().mean(), abs=0.01)


def test_blank_school_codes_stay_blank_and_an_unobserved_school_is_filled():
    real = schools(np.random.default_rng(4))
    real["score"] = real.score.mask(real.school == "S003")
    real["school"] = real.school.mask(real.index % 50 == 0)
    file = files_of(real, groups=["school"])[0]
    assert file.school.isna().sum() == real.school.isna().sum()
    assert file.score.notna().all()
