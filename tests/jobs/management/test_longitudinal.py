import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from django.core.management import call_command

from synthweb import api
from tests.support.panels import settings, students

REAL = students(people=300, subjects=("maths", "reading"))
KEYS = ("--id", "id", "--time", "year", "--by", "subject", "--groups", "school")


def printed(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panel")
    REAL.to_csv(folder / "real.csv", index=False)
    counts = ("--imputations", 1, "--syntheses", 3, "--seed", 1)
    printed("synthesize", folder / "real.csv", "--out", folder, *KEYS, *counts)
    return folder


def files_in(folder):
    manifest = json.loads((folder / "release" / "manifest.json").read_text())
    return [folder / "release" / file["path"] for file in manifest["files"]]


def fixed_effects(file):
    both = file[["score", "tutored", "year"]]
    both = both - both.groupby(file.id).transform("mean")
    return sm.OLS(both.score, both[["tutored", "year"]]).fit(
        "pinv", "cluster", {"groups": pd.factorize(file.id)[0]}
    )


def random_effects(file):
    return sm.MixedLM(
        file.score, sm.add_constant(file[["tutored", "year"]] - [0, 2017]), file.id
    ).fit()


def clustered(file):
    x = sm.add_constant(file[["tutored", "year"]])
    return sm.OLS(file.score, x).fit("pinv", "cluster", {"groups": pd.factorize(file.id)[0]})


@pytest.mark.parametrize(
    ("options", "fit"),
    [
        (("--effects", "fixed"), fixed_effects),
        (("--effects", "random"), random_effects),
        ((), clustered),
    ],
)
def test_pool_agrees_with_statsmodels_under_the_partial_rule(folder, options, fit):
    model = ("--outcome", "score", "--terms", "tutored,year", *options)
    pooled = json.loads(printed("pool", folder / "release", *model))["tutored"]
    fits = [fit(pd.read_csv(path)) for path in files_in(folder)]
    estimates, errors = np.array([(each.params.tutored, each.bse.tutored) for each in fits]).T
    assert pooled["estimate"] == pytest.approx(estimates.mean(), rel=1e-3)
    variance = (errors**2).mean() + estimates.var(ddof=1) / len(fits)
    assert pooled["se"] == pytest.approx(np.sqrt(variance), rel=0.01)


def test_evaluate_follows_people_in_files_from_any_tool(folder):
    report = json.loads(printed("evaluate", folder / "real.csv", *files_in(folder), *KEYS))
    assert report["panel"]["people"] == 300 and report["panel"]["fixed"] == ["sex"]


def test_the_python_api_recovers_the_effect_within_people():
    synthesis = api.synthesize(students(), seed=1, imputations=1, syntheses=3, **settings())
    tutoring = api.pool(synthesis, "score", ["tutored", "year"], effects="fixed").loc["tutored"]
    assert abs(tutoring.estimate - fixed_effects(students()).params.tutored) < tutoring.se < 1
    with pytest.raises(api.InputError, match="linear model"):
        api.pool(synthesis, "tutored", ["year"], effects="fixed", family="binomial")
