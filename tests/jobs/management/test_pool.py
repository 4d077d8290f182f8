import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from django.core.management import CommandError, call_command

from jobs.management.commands.pool import Command
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.pipeline.store import FolderStore
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec import Spec
from synthweb.sample import simulate_state_file


def make_release(folder, imputations, syntheses):
    columns = ["school", "gender", "low_income", "math_score", "reading_score"]
    kernel = table_from_frame(simulate_state_file(900, seed=1)[columns])
    spec = Spec(groups=("school",), imputations=imputations, syntheses=syntheses, cycles=2)
    run_locally(kernel, spec, 1, FolderStore(folder), skip=(Stage.CONTROL, Stage.EVALUATE))
    return folder / "release"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return make_release(tmp_path_factory.mktemp("run"), 3, 2)


def pool(folder, *arguments):
    printed = io.StringIO()
    call_command(Command(), str(folder), *arguments, stdout=printed, stderr=io.StringIO())
    return json.loads(printed.getvalue(), parse_constant=pytest.fail)


def test_it_agrees_with_statsmodels_and_the_nested_rule(release):
    fits = [
        smf.ols("math_score ~ reading_score + gender", pd.read_csv(path)).fit()
        for path in sorted((release / "data").glob("*.csv"))
    ]
    q = np.array([fit.params["reading_score"] for fit in fits]).reshape(3, 2)
    u = np.mean([fit.bse["reading_score"] ** 2 for fit in fits])
    total = u + 4 / 3 * q.mean(axis=1).var(ddof=1) - q.var(axis=1, ddof=1).mean() / 2

    pooled = pool(release, "--outcome=math_score", "--terms=reading_score,gender")

    assert list(pooled) == ["Intercept", "reading_score", "gender[Male]"]
    slope = pooled["reading_score"]
    assert list(slope) == ["estimate", "se", "df", "low", "high", "fallback"]
    assert (slope["estimate"], slope["se"] ** 2) == pytest.approx((q.mean(), total))
    assert slope["fallback"] is False


def test_clustering_widens_the_interval_of_a_mean(release):
    plain = pool(release, "--outcome=math_score")["Intercept"]
    clustered = pool(release, "--outcome=math_score", "--cluster=school")["Intercept"]
    assert clustered["se"] > 1.5 * plain["se"]


def test_the_output_folder_serves_as_well_as_the_release(release):
    assert pool(release.parent, "--outcome=math_score") == pool(release, "--outcome=math_score")


def test_one_imputation_is_flagged_and_the_json_stays_valid(tmp_path):
    pooled = pool(make_release(tmp_path, 1, 1), "--outcome=low_income", "--family=binomial")
    assert pooled["Intercept"]["fallback"] is True
    assert pooled["Intercept"]["low"] < pooled["Intercept"]["high"]


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("manifest.json", None, "not an unpacked release"),
        ("manifest.json", "[1", "damaged"),
        ("manifest.json", '{"format": 99}', "later version"),
        ("data/synthetic_i2_s1.csv", None, "Every file is needed"),
        ("data/synthetic_i2_s1.csv", "school,math_score\n1,400\n", "has 1 rows, not 900"),
        ("data/synthetic_i2_s1.csv", "other\n1\n", "does not match the manifest"),
    ],
)
def test_a_damaged_release_is_explained(release, tmp_path, path, content, message):
    copy = shutil.copytree(release, tmp_path / "copy")
    (copy / path).unlink()
    if content:
        (copy / path).write_text(content)
    with pytest.raises(CommandError, match=message):
        pool(copy, "--outcome=math_score")


def test_an_unknown_column_is_named(release):
    with pytest.raises(CommandError, match="no column called “maths”"):
        pool(release, "--outcome=maths")
