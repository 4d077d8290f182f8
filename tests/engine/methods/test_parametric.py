import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel

from synthweb.engine.methods.contract import Options
from synthweb.engine.methods.parametric.families import Ordinal, Poisson
from synthweb.engine.methods.regression import Regression
from synthweb.sample import simulate_state_file
from tests.support.methods import imputed, number_target, ungrouped
from tests.support.synthesis import files_of

ROWS = 3_000


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def slopes(family, x, y, rng):
    target = number_target(y)
    model = Regression(ungrouped(x), family(target), target.people, Options(False, 10), rng)
    return model.solution.coefficients[: len(x)]


@pytest.mark.parametrize("strength", [0.5, 3])
def test_the_ordinal_model_agrees_with_statsmodels(rng, strength):
    x = rng.normal(size=(2, ROWS))
    y = np.digitize(strength * x[0] - 0.4 * x[1] + rng.logistic(size=ROWS), [-2, 0, 0.5, 3])
    reference = OrderedModel(y, x.T, distr="logit").fit(method="bfgs", disp=False)
    assert slopes(Ordinal, x, y, rng) == pytest.approx(reference.params[:2], rel=0.02)


@pytest.mark.parametrize("dispersion", [1e-6, 1.5])
def test_the_count_model_agrees_with_statsmodels(rng, dispersion):
    x = rng.normal(size=(2, ROWS))
    y = rng.poisson(rng.gamma(1 / dispersion, dispersion * np.exp(0.8 * x[0] - 0.3 * x[1])))
    family = sm.families.NegativeBinomial(alpha=dispersion)
    reference = sm.GLM(y, sm.add_constant(x.T), family=family).fit()
    assert slopes(Poisson, x, y, rng) == pytest.approx(reference.params[1:], abs=0.01)


@pytest.mark.parametrize("make", [files_of, imputed])
@pytest.mark.parametrize("family", [None, "linear", "ordinal", "poisson"])
@pytest.mark.parametrize("most", [4, 1_000])
def test_each_family_keeps_a_count_related_to_its_predictor(rng, make, family, most):
    x = rng.normal(size=ROWS).round(2)
    real = pd.DataFrame({"x": x, "y": rng.poisson(np.exp(0.5 + 0.7 * x)).clip(0, most)})
    kernel = real.assign(y=real["y"].mask(rng.random(ROWS) < 0.3))
    file = pd.concat(make(kernel, method="parametric", columns={"y": {"family": family}}))
    assert file["y"].isin(real["y"].unique()).mean() > 0.99
    assert file["y"].mean() == pytest.approx(real["y"].mean(), rel=0.05)
    assert file["y"].corr(file["x"]) == pytest.approx(real["y"].corr(real["x"]), abs=0.06)


@pytest.mark.parametrize("make", [files_of, imputed])
@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_words_keep_their_order_whatever_the_alphabet_says(rng, make, family):
    x, words = rng.normal(size=ROWS).round(2), np.array(["poor", "fair", "good", "superb"])
    real = pd.DataFrame(
        {"x": x, "y": words[np.digitize(x + rng.logistic(size=ROWS), [-1, 0, 1.5])]}
    )
    kernel = real.assign(y=real["y"].mask(rng.random(ROWS) < 0.3))
    file = pd.concat(make(kernel, method="parametric", columns={"y": {"family": family}}))
    assert (file.groupby("y")["x"].mean() - real.groupby("y")["x"].mean()).abs().max() < 0.12


def test_only_the_chosen_interactions_and_powers_are_kept(rng):
    real = pd.DataFrame(rng.normal(size=(ROWS, 2)).round(2), columns=["a", "b"])
    real["y"] = rng.normal(real["a"] + 0.3 * real["a"] * real["b"] + 0.2 * real["b"] ** 2).round(2)

    def coefficients(**settings):
        file = pd.concat(files_of(real, method="parametric", columns={"y": settings}))
        return smf.ols("y ~ a * b + I(b**2)", file).fit().params[["a:b", "I(b ** 2)"]].tolist()

    assert coefficients() == pytest.approx([0, 0], abs=0.06)
    assert coefficients(interactions=[["a", "b"]], polynomials={"b": 2}) == pytest.approx(
        [0.3, 0.2], abs=0.07
    )


def test_rare_levels_and_separation_keep_their_odds():
    real = simulate_state_file(4_000, seed=2, complete=True)
    real = real[["school", "race", "low_income", "math_score", "homeless"]]
    real.loc[real["race"] == "Native American", "homeless"] = "No"
    real["award"] = np.where((real["math_score"] > 540) & (real["low_income"] == "No"), "Yes", "No")
    file = pd.concat(files_of(real, method="parametric", groups=["school"], syntheses=4))
    for column in ("race", "homeless", "award"):
        shares = real[column].value_counts(normalize=True)[lambda share: share >= 10 / 4_000]
        ratios = file[column].value_counts(normalize=True)[shares.index] / shares
        assert ratios.between(0.9, 1.1).all()
    assert (file.loc[file["math_score"] < 500, "award"] == "Yes").mean() < 0.002
