"""One file's fit against statsmodels, under the rule that leaves it unchanged."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from synthweb.engine.errors import InputError
from synthweb.engine.inference import pool_tables
from synthweb.engine.plan.summary import DesignRecord
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec.evidence import Analysis


@pytest.fixture
def frame():
    rng = np.random.default_rng(3)
    school = rng.integers(0, 24, 600)
    x, kind = rng.normal(2000, 3, 600), rng.choice(["a", "b", "c"], 600)
    y = 0.3 * (x - 2000) + (kind == "b") + rng.normal(0, 0.7, 24)[school] + rng.normal(0, 1, 600)
    return pd.DataFrame(
        {
            "school": [f"s{code}" for code in school],
            "stratum": [f"t{code // 4}" for code in school],
            "x": x,
            "kind": kind,
            "y": y,
            "passed": (y > 0.5).astype(int),
            "weight": rng.uniform(1, 5, 600),
        }
    )


def fit(frame, design=None, **analysis):
    record = DesignRecord(
        design="partial", rule="single", imputations=1, syntheses=1, **(design or {})
    )
    return pool_tables([table_from_frame(frame)], record, Analysis(**analysis))


def assert_agrees(pooled, reference, tolerance=1e-6):
    for name, result in pooled.items():
        theirs = name.replace("[", "[T.")
        assert result.estimate == pytest.approx(reference.params[theirs], rel=tolerance)
        assert result.se == pytest.approx(reference.bse[theirs], rel=tolerance)


def test_a_linear_model(frame):
    pooled = fit(frame, outcome="y", terms=("x", "kind"))
    assert list(pooled) == ["Intercept", "x", "kind[b]", "kind[c]"]
    assert_agrees(pooled, smf.ols("y ~ x + kind", frame).fit())
    assert pooled["x"].df == 596


def test_a_logistic_model(frame):
    reference = smf.glm("passed ~ x + kind", frame, family=sm.families.Binomial()).fit(tol=1e-12)
    pooled = fit(frame, outcome="passed", terms=("x", "kind"), family="binomial")
    assert_agrees(pooled, reference, 1e-5)


def test_clustered_errors(frame):
    groups = {"groups": frame["school"].factorize()[0]}
    pooled = fit(frame, outcome="y", terms=("x", "kind"), cluster="school")
    assert_agrees(pooled, smf.ols("y ~ x + kind", frame).fit(cov_type="cluster", cov_kwds=groups))
    assert pooled["x"].df == 23


def test_school_codes_that_repeat_across_districts_are_different_clusters(frame):
    expected = fit(frame, outcome="y", cluster="school")
    frame["school"] = [f"s{int(code[1:]) % 4}" for code in frame["school"]]
    pooled = fit(frame, {"groups": ("stratum", "school")}, outcome="y", cluster="school")
    assert pooled["Intercept"].se == pytest.approx(expected["Intercept"].se)


def test_fixed_effects(frame):
    pooled = fit(frame, outcome="y", terms=("x", "kind"), within="school")
    assert_agrees(pooled, smf.ols("y ~ x + kind + school", frame).fit())


def test_a_random_intercept(frame):
    frame["x"] -= 2000
    pooled = fit(frame, outcome="y", terms=("x", "kind"), family="multilevel", cluster="school")
    assert_agrees(pooled, smf.mixedlm("y ~ x + kind", frame, groups="school").fit(), 5e-3)


def test_weights(frame):
    reference = smf.wls("y ~ x + kind", frame, weights=frame["weight"]).fit(cov_type="HC1")
    assert_agrees(fit(frame, {"weight": "weight"}, outcome="y", terms=("x", "kind")), reference)


def test_a_mean_under_weights_strata_and_clusters(frame):
    design = {"weight": "weight", "survey_strata": "stratum", "survey_cluster": "school"}
    pooled = fit(frame, design, outcome="y")["Intercept"]
    mean = np.average(frame["y"], weights=frame["weight"])
    scores = frame["weight"] * (frame["y"] - mean) / frame["weight"].sum()
    totals = scores.groupby([frame["stratum"], frame["school"]]).sum()
    variance = (4 * totals.groupby("stratum").var()).sum()
    assert (pooled.estimate, pooled.se**2, pooled.df) == pytest.approx((mean, variance, 18))


def test_rows_with_a_blank_are_left_out(frame):
    frame.loc[:50, "x"], frame.loc[40:90, "kind"] = np.nan, None
    assert_agrees(
        fit(frame, outcome="y", terms=("x", "kind")), smf.ols("y ~ x + kind", frame).fit()
    )


def test_collinear_terms_are_flagged_and_the_rest_estimated(frame):
    pooled = fit(frame.assign(twice=2 * frame["x"]), outcome="y", terms=("x", "twice", "kind"))
    assert math.isnan(pooled["x"].estimate)
    assert pooled["twice"].fallback
    assert_agrees({"kind[b]": pooled["kind[b]"]}, smf.ols("y ~ x + kind", frame).fit())


def test_separation_is_flagged(frame):
    frame.loc[frame["kind"] == "c", "passed"] = 0
    pooled = fit(frame, outcome="passed", terms=("kind",), family="binomial")
    assert pooled["kind[c]"].fallback
    assert not pooled["kind[b]"].fallback


def test_a_column_name_is_never_evaluated(frame):
    name = "__import__('sys').exit(1) + x"
    assert name in fit(frame.rename(columns={"x": name}), outcome="y", terms=(name,))


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ({"outcome": "z"}, "no column called “z”"),
        ({"outcome": "kind"}, "does not hold numbers"),
        ({"outcome": "kind", "family": "binomial"}, "needs two values"),
        ({"outcome": "y", "terms": ("y",)}, "appears twice"),
        ({"outcome": "y", "family": "multilevel"}, "needs a cluster"),
        ({"outcome": "y", "within": "school"}, "at least one term"),
    ],
)
def test_a_bad_analysis_is_explained(frame, analysis, message):
    with pytest.raises(InputError, match=message):
        fit(frame, **analysis)
