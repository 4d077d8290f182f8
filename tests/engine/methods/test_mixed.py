import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from synthweb.engine.methods.groups import Groups
from synthweb.engine.methods.logit import fit_logit
from synthweb.engine.methods.mixed import MixedSystem


def nested(rng, districts=25, schools=100):
    parent = np.sort(
        np.append(np.arange(districts), rng.integers(0, districts, schools - districts))
    )
    index = np.repeat(np.arange(schools), rng.integers(2, 20, schools))
    return Groups(index, (parent, np.zeros(districts, np.intp)))


def test_nested_model_agrees_with_statsmodels():
    rng = np.random.default_rng(1)
    groups = nested(rng)
    school, district = groups.index, groups.parents[0][groups.index]
    x, context = rng.normal(size=(2, len(school))).astype(np.float32), rng.normal(size=(1, 100))
    effects = rng.normal(0, 0.5, 100)[school] + rng.normal(0, 0.6, 25)[district]
    y = rng.normal(1 + 0.5 * x[0] - 0.2 * x[1] + 0.3 * context[0, school] + effects, 0.8)

    ours = MixedSystem(x, context, groups, 1e-9).solve(y, rounds=20, estimate_noise=True)

    data = pd.DataFrame({"y": y, "a": x[0], "b": x[1], "c": context[0, school], "school": school})
    theirs = sm.MixedLM.from_formula(
        "y ~ a + b + c", data, groups=district, re_formula="1", vc_formula={"s": "0 + C(school)"}
    ).fit()
    order = ["a", "b", "c", "Intercept"]
    errors = np.sqrt(np.linalg.inv(ours.factor.T @ ours.factor).diagonal())
    assert ours.coefficients == pytest.approx(theirs.fe_params[order].to_numpy(), abs=0.003)
    assert errors == pytest.approx(theirs.bse_fe[order].to_numpy(), rel=0.03)
    assert ours.variances == pytest.approx([theirs.vcomp[0], theirs.cov_re.iloc[0, 0]], rel=0.03)
    assert ours.noise == pytest.approx(theirs.scale, rel=0.01)


def test_logit_without_groups_agrees_with_statsmodels():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(3, 4000)).astype(np.float32)
    y = (rng.random(4000) < expit(x[0] - 0.5 * x[1] - 1)).astype(float)
    ours, _ = fit_logit(x, np.zeros((0, 1)), Groups(np.zeros(4000, np.intp)), y, None)
    theirs = sm.Logit(y, sm.add_constant(x.T.astype(float), prepend=False)).fit(disp=0)
    assert ours.coefficients == pytest.approx(theirs.params, abs=0.02)


def test_separation_and_collinearity_leave_coefficients_finite():
    y = np.arange(400) % 2.0
    x = np.array([y, y, np.ones(400)], np.float32)
    solution, log_odds = fit_logit(x, np.zeros((0, 1)), Groups(np.zeros(400, np.intp)), y, None)
    assert np.abs(solution.coefficients).max() < 15
    assert ((log_odds > 0) == y).all()


@pytest.mark.parametrize("guess", [-8.0, 6.0, 15.0])
def test_a_logit_converges_where_its_start_is_far_off_for_a_few_rows(guess):
    rng = np.random.default_rng(3)
    few = np.arange(5000) < 200
    y = (rng.random(5000) < np.where(few, 0.7, 0.3)).astype(float)
    x, everyone = few[None].astype(np.float32), Groups(np.zeros(5000, np.intp))
    start = np.where(few, guess, -0.85), None
    solution, _ = fit_logit(x, np.zeros((0, 1)), everyone, y, start)
    slope, intercept = solution.coefficients
    assert expit([intercept + slope, intercept]) == pytest.approx(
        [y[few].mean(), y[~few].mean()], abs=0.03
    )
