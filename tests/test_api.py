import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from synthweb import api
from tests.support.synthesis import schools


@pytest.fixture(scope="module")
def real():
    return schools(np.random.default_rng(0))


@pytest.fixture(scope="module")
def result(real):
    return api.synthesize(real, groups=["school"], imputations=2, syntheses=2, seed=1)


def test_files_have_the_datas_shape(real, result):
    assert list(result.files) == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert all(file.dtypes.equals(real.dtypes) for file in result.files.values())
    assert result.report["risk"]["verdict"] == "pass"


def test_pooling_in_memory_and_from_the_package_agree(result, tmp_path):
    result.write(tmp_path)
    pooled = api.pool(result, "score", ["prior"], cluster="school")
    pd.testing.assert_frame_equal(
        pooled, api.pool(tmp_path / "release", "score", ["prior"], cluster="school")
    )
    slopes = [
        sm.OLS(f.score, sm.add_constant(f.prior)).fit().params.prior for f in result.files.values()
    ]
    assert pooled.estimate["prior"] == pytest.approx(np.mean(slopes))
    assert json.loads((tmp_path / "confidential/report.json").read_text()) == result.report


def test_mistakes_are_input_errors(real, result):
    with pytest.raises(api.InputError, match="no such setting"):
        api.synthesize(real, group=["school"])
    with pytest.raises(api.InputError, match="family"):
        api.pool(result, "score", family="gamma")
    with pytest.raises(api.InputError, match="no column"):
        api.pool(result, "height")
