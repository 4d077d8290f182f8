import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.quantile_regression import QuantReg

from synthweb.engine.methods.quantile import fit_quantiles
from tests.support.synthesis import files_of


def test_the_lines_agree_with_statsmodels():
    rng = np.random.default_rng(1)
    x = np.vstack([np.ones(4_000), rng.uniform(-1, 1, (2, 4_000))]).astype(np.float32)
    y = (0.6 + 0.4 * x[1]) * rng.standard_t(4, 4_000) + 0.2 * x[2]
    shares = np.array([0.05, 0.5, 0.9])
    lines = fit_quantiles(x, y, shares, np.ones(4_000), prior_people=0)
    reference = [QuantReg(y, x.T.astype(float)).fit(share).params for share in shares]
    assert lines == pytest.approx(np.array(reference), abs=0.015)


def test_earnings_keep_each_groups_tails():
    rng = np.random.default_rng(2)
    degree = rng.random(8_000) < 0.4
    pay = np.exp(10 + 0.3 * degree + np.where(degree, 0.8, 0.3) * rng.standard_t(6, 8_000))
    real = pd.DataFrame({"degree": np.where(degree, "yes", "no"), "pay": pay.round()})

    def error(method):
        frames = pd.concat(files_of(real, method=method)), real
        ours, theirs = (f.groupby("degree")["pay"].quantile([0.05, 0.5, 0.95]) for f in frames)
        return (ours / theirs - 1).abs().max()

    assert error("quantile") < 0.07
    assert error("parametric") > 0.2
