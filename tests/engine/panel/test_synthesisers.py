import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks import panel_study as study
from synthweb.engine.panel.linear import RealMeans
from tests.support.synthesis import files_of

# Rashid, Drechsler and Mitra (2021), with both variances really 4: within, then between.
PUBLISHED = {"ign": (7.96, 0.03), "lsdv": (3.99, 4.81)}
PUBLISHED |= dict.fromkeys(("fe1", "fe2", "re", "hyb", "wide", "default"), (4, 4))


def test_each_synthesiser_splits_the_variance_as_published():
    real, *rows = study.one_run("A", ["none", *PUBLISHED], seed=1)
    for row in rows:
        within, between = PUBLISHED[row["row"]]
        sampling = real["within"] - 4, real["between"] - 4
        if row["row"] == "ign":
            sampling = sum(sampling), 0
        assert row["within"] - sampling[0] == pytest.approx(within, abs=0.2), row["row"]
        assert row["between"] - sampling[1] == pytest.approx(between, abs=0.25), row["row"]


def test_an_omitted_trait_biases_fixed_effects_only_after_ign_and_re():
    real, *rows = study.one_run("omitted", ["none", *PUBLISHED], seed=0)
    biases = {row["row"]: row["FE estimate"] - real["FE estimate"] for row in rows}
    assert biases.pop("ign") > 0.3 and biases.pop("re") > 0.1
    assert max(map(abs, biases.values())) < 0.05


def test_the_studys_fits_agree_with_statsmodels():
    frame = study.simulate(study.SETTINGS["A"], np.random.default_rng(0), people=150)
    found = study.fit(*(frame[name].to_numpy().reshape(-1, study.WAVES) for name in "zy"))
    fixed = sm.OLS(frame.y, np.column_stack([frame.z, np.eye(150)[frame.id]])).fit()
    random = sm.MixedLM(frame.y, sm.add_constant(frame.z), frame.id).fit()
    assert found[:2] == pytest.approx((fixed.params.iloc[0], fixed.bse.iloc[0] ** 2))
    expected = random.params.z, random.bse.z**2, random.scale, random.cov_re.iloc[0, 0]
    assert found[2:] == pytest.approx(expected, rel=0.02)


def test_fe2_publishes_each_persons_mean_however_many_waves_they_have():
    rng = np.random.default_rng(0)
    person = rng.integers(100, size=300)
    x, y = rng.normal(size=(300, 2)), rng.normal(size=300)
    drawn = RealMeans(x, y, person).draw(x, person, rng)
    assert np.bincount(person, drawn) == pytest.approx(np.bincount(person, y))


def test_a_top_code_stands_for_the_minimum_number_of_people_however_many_waves_they_have():
    rng = np.random.default_rng(0)
    person, wave = np.indices((40, 10)).reshape(2, -1)
    real = pd.DataFrame({"id": person, "wave": wave, "pay": rng.normal(50, 5, 400).round(2)})
    real.loc[real.id < 4, "pay"] += 100
    (file,) = files_of(real, syntheses=1, id="id", panel={"time": "wave", "synthesiser": "fe2"})
    assert file.pay.max() < real.pay[real.id < 4].mean() - 10
