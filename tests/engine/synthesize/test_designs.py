import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from synthweb.engine.inference import pool_tables
from synthweb.engine.pipeline.run import PUBLIC_USE
from synthweb.engine.read import frame_from_table
from synthweb.engine.spec.evidence import Analysis
from tests.support.synthesis import files_of, frames_of, icc, run_of, schools


@pytest.fixture
def real():
    return schools(np.random.default_rng(8))


def counts(frame, *columns):
    return frame.groupby(list(columns)).size()


def test_partial_keeps_school_sizes_and_common_kept_values(real):
    real.loc[real.school == "S000", "sex"] = ["F"] * 28 + ["M"] * 2
    files = files_of(real, groups=["school"], columns={"sex": {"role": "keep"}}, syntheses=8)
    cells = counts(real, "school", "sex")
    common = cells[cells.groupby("school").transform("min") >= 10]
    for file in files:
        assert counts(file, "school").equals(counts(real, "school"))
        assert counts(file, "school", "sex").loc[common.index].equals(common)
    boys = [((file.school == "S000") & (file.sex == "M")).sum() for file in files]
    assert len(set(boys)) > 1


def test_hiding_rare_kept_values_leaves_schools_as_mixed_as_they_are():
    rng = np.random.default_rng(2)
    real = schools(rng, count=120, size=24)
    real["poor"] = (rng.random(len(real)) < np.repeat(rng.beta(4, 6, 120), 24)).astype(int)
    files = files_of(real, groups=["school"], columns={"poor": {"role": "keep"}}, syntheses=4)
    synthetic = [icc(file.astype({"poor": int}), "poor") for file in files]
    assert np.mean(synthetic) == pytest.approx(icc(real, "poor"), abs=0.015)


def test_a_small_kept_cell_cannot_be_found_by_subtraction(real):
    real.loc[real.school == "S000", "sex"] = ["F"] * 22 + ["M"] * 8
    files = files_of(real, groups=["school"], columns={"sex": {"role": "keep"}}, syntheses=12)
    girls = [((file.school == "S000") & (file.sex == "F")).sum() for file in files]
    assert min(girls) < 22


def test_pseudonyms_and_merging(real):
    real = real[(real.school > "S004") | ~real.duplicated("school")]
    file = files_of(real, groups=["school"], pseudonymous_groups=True, merge_small_groups=True)[0]
    assert file.school.str.startswith("SYN").all()
    assert counts(file, "school").min() >= 10
    assert len(file) == len(real)


@pytest.mark.parametrize("rows", [500, 3000])
def test_full_makes_new_schools_and_any_number_of_rows(real, rows):
    run = run_of(real, groups=["school"], design="full", rows=rows, syntheses=4)
    files = frames_of(run)
    assert run.summary.design.size_ratio == rows / len(real)
    assert all(len(file) == rows and set(file.school).isdisjoint(real.school) for file in files)
    assert np.mean([icc(f, "score") for f in files]) == pytest.approx(icc(real, "score"), abs=0.03)


@pytest.mark.parametrize("design", ["selective", "swap"])
def test_only_the_keys_of_risky_records_change(real, design):
    rng = np.random.default_rng(0)
    real["race"] = rng.choice(["a", "b", "c"], len(real), p=[0.85, 0.1, 0.05])
    run = run_of(real, groups=["school"], design=design, selective={"keys": ["race"]})
    (file,) = run.files()
    after = frame_from_table(file.table).set_axis(file.slots).sort_index()
    risky = real.groupby(["school", "race"]).race.transform("size") < 5
    assert after.drop(columns="race").equals(real.drop(columns="race"))
    assert (after.race == real.race)[~risky].all()
    assert (after.race != real.race)[risky].mean() > 0.3
    assert run.logs()[0].perturbation["race"] == pytest.approx((after.race != real.race).mean())


def test_public_use_file_is_the_restricted_one_coarsened(real):
    public = {"score": {"round_to": 10}, "prior": {"role": "drop"}}
    run = run_of(
        real, design="selective", selective={"keys": ["sex"], "rate": 0.2, "public_use": public}
    )
    (restricted,), coarse = frames_of(run), frame_from_table(run.load_table(PUBLIC_USE))
    assert "prior" not in coarse
    assert (coarse.score % 10 == 0).all()
    assert (coarse.score - restricted.score).abs().max() <= 5
    assert coarse.sex.equals(restricted.sex)


def test_auxiliary_columns_inform_imputation_and_are_not_released(real):
    truth = real.score.mean()
    lost = np.random.default_rng(0).random(len(real)) < np.where(real.prior < 50, 0.7, 0.05)
    real["score"] = real.score.mask(lost)
    files = files_of(real, columns={"prior": {"role": "auxiliary"}}, imputations=5)
    assert "prior" not in files[0]
    assert real.score.mean() - truth > 1.5
    assert pd.concat(files).score.mean() == pytest.approx(truth, abs=0.6)


def test_subsample(real):
    assert len(files_of(real, groups=["school"], subsample=0.5)[0]) == len(real) / 2


def test_predictors_can_be_withheld(real):
    file = files_of(real, columns={"score": {"predictors": ["sex"]}})[0]
    assert abs(file.score.corr(file.prior)) < 0.1


def test_visit_sequence(real):
    columns = run_of(real, visit_sequence=["score", "sex"]).summary.columns
    assert {column.name: column.predictors for column in columns}["sex"] == ("score",)


def test_within_strata_keeps_each_ones_spread(real):
    real["score"] = np.where(real.sex == "F", 50 + (real.score - 50) / 5, real.score).round(1)
    spreads = pd.concat(files_of(real, within=["sex"])).groupby("sex").score.std()
    assert spreads.to_numpy() == pytest.approx(real.groupby("sex").score.std().to_numpy(), rel=0.05)


def test_weights_are_new_and_give_the_real_weighted_means(real):
    rng = np.random.default_rng(0)
    real["weight"] = rng.lognormal(4 + 0.5 * (real.score > 55) * (real.sex == "F"), 0.6).round(3)
    real.loc[:19, "weight"] = 0
    for file in files_of(real, weight="weight"):
        assert file.weight.sum() == pytest.approx(real.weight.sum())
        assert file.weight[file.weight > 0].isin(real.weight).mean() < 0.05
        assert (file.weight == 0).sum() == 20
        means = [np.average(frame.score, weights=frame.weight) for frame in (real, file)]
        assert means[1] == pytest.approx(means[0], abs=0.01 * real.score.std())


def test_a_second_weight_moves_with_the_first(real):
    rng = np.random.default_rng(0)
    real["weight"] = rng.lognormal(5, 0.7, len(real)).round(2)
    real["replicate"] = (real.weight * rng.lognormal(0, 0.05, len(real))).round(2)
    for position in range(8):
        real[f"answer{position}"] = rng.choice(list("abcdefghijkl"), len(real))
    for file in files_of(real, weight="weight"):
        assert file.weight.corr(file.replicate) > 0.98
        assert file.weight.std() == pytest.approx(real.weight.std(), rel=0.03)


@pytest.mark.parametrize(("rate", "inflation"), [(0.02, 1.1), (0.3, 1.3), (0.42, 1.5)])
def test_a_selective_file_widens_its_intervals_by_the_share_redrawn(real, rate, inflation):
    run = run_of(real, design="selective", selective={"keys": ["sex"], "rate": rate})
    (file,) = run.files()
    analysis = Analysis(outcome="score", terms=("prior",))
    pooled = pool_tables([file.table], run.summary.design, analysis)["prior"]
    ordinary = sm.OLS(real.score, sm.add_constant(real.prior)).fit().bse["prior"]
    assert pooled.se == pytest.approx(ordinary * inflation**0.5)


def test_survey_clusters_get_pseudonyms_and_keep_their_design_effect(real):
    real["weight"] = np.random.default_rng(0).uniform(1, 3, len(real)).round(2)
    file = files_of(real, weight="weight", survey_cluster="school")[0]
    assert set(file.school).isdisjoint(real.school)
    assert icc(file, "score") == pytest.approx(icc(real, "score"), rel=0.05)


def test_a_named_predictor_is_drawn_first_or_the_steward_is_told(real):
    columns = {"prior": {"predictors": ["score"]}}
    plans = {plan.name: plan for plan in run_of(real, columns=columns).summary.columns}
    assert plans["prior"].predictors == ("score",)
    events = run_of(real, columns=columns, visit_sequence=["prior"]).summary.events
    assert [event.column for event in events if event.kind == "late predictors"] == ["prior"]


def test_raked_weights_keep_their_spread_rounding_and_bounds(real):
    rng = np.random.default_rng(0)
    real["weight"] = rng.lognormal(5, 0.5, len(real)).round(2)
    for position in range(8):
        real[f"answer{position}"] = rng.choice(list("abcdefghijkl"), len(real))
    for file in files_of(real, weight="weight"):
        assert file.weight.std() == pytest.approx(real.weight.std(), rel=0.03)
    rules = [{"kind": "bounds", "column": "weight", "min": 80, "max": 300}]
    (file, _) = files_of(real, weight="weight", rules=rules, columns={"weight": {"round_to": 5}})
    assert file.weight.between(80, 300).all()
    assert (file.weight % 5 == 0).all()
