"""The package's own scripts must give what the `pool` command gives."""

import io
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from synthweb.engine.inference import pool
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec.evidence import Analysis
from tests.support.packages import release_of

FIGURES = ["estimate", "se", "df", "low", "high"]
SURVEY = {"weight": "wgt", "survey_strata": "stratum", "survey_cluster": "psu", "groups": ()}
LINEAR = Analysis(outcome="score", terms=("prior", "home language", "born"))
LOGISTIC = Analysis(outcome="gifted", terms=("prior", "home language"), family="binomial")
BY_SCHOOL = Analysis(outcome="score", terms=("prior", "gifted"), cluster="school")
OVER_TIME = Analysis(outcome="score", terms=("prior", "year"))
DESIGNS = {
    "nested": ({"imputations": 3}, [LINEAR, LOGISTIC, BY_SCHOOL]),
    "partial": ({"imputations": 1, "syntheses": 3}, [LINEAR, BY_SCHOOL]),
    "rubin": ({"imputations": 3, "syntheses": 1}, [LINEAR, LOGISTIC]),
    "simple": ({"imputations": 1, "syntheses": 1}, [LINEAR]),
    "full": ({"design": "full", "rows": 700}, [LINEAR, BY_SCHOOL]),
    "single": ({"design": "selective", "selective": {"keys": ["home language"]}}, [LINEAR]),
    "weighted": ({"weight": "wgt"}, [LINEAR, BY_SCHOOL]),
    "panel": ({"id": "pupil", "panel": {"time": "year"}}, [OVER_TIME, BY_SCHOOL]),
    "survey": (SURVEY, [LINEAR, LOGISTIC, BY_SCHOOL]),
}


def students():
    """With school codes that districts share, a code among numbers, dates and empty cells."""
    rng, rows = np.random.default_rng(3), 480
    prior = rng.normal(50, 10, rows).round(1)
    born = pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D")
    return pd.DataFrame(
        {
            "pupil": np.repeat(np.arange(rows // 2), 2),
            "year": np.tile([2023, 2024], rows // 2),
            "district": np.repeat(["01", "02", "03"], 160),
            "school": np.tile(np.repeat(["05", "06", "07", "08"], 40), 3),
            "stratum": np.repeat(["N", "S", "E", "W"], 120),
            "psu": np.tile(np.repeat(["a", "b", "c"], 40), 4),
            "wgt": rng.lognormal(3, 0.4, rows).round(2),
            "home language": rng.choice(["English", "Español", "None", "NA"], rows),
            "gifted": np.where(rng.logistic(prior / 10 - 6) > 0, "Yes", "No"),
            "born": born.strftime("%d/%m/%Y"),
            "prior": np.where(rng.random(rows) < 0.05, -8, prior),
            "score": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(prior, 7).round()),
        }
    )


@pytest.fixture(scope="module", params=DESIGNS)
def case(request, tmp_path_factory):
    settings, analyses = DESIGNS[request.param]
    settings = {"groups": ("district", "school")} | settings
    frame = students() if "panel" in settings else students().drop(columns=["pupil", "year"])
    release = release_of(table_from_frame(frame), tmp_path_factory.mktemp("run"), **settings)
    return release, analyses


def arguments(analysis):
    cluster = [analysis.cluster] if analysis.cluster else []
    return [analysis.outcome, ",".join(analysis.terms), analysis.family, *cluster]


def check_agreement(printed, release, analysis):
    found = pd.read_csv(io.StringIO(printed), index_col="term")
    expected = pool(release, analysis)
    assert list(found.index) == list(expected)
    for term, pooled in expected.items():
        assert pooled.se > 0
        figures = [getattr(pooled, name) for name in FIGURES]
        assert found.loc[term, FIGURES].tolist() == pytest.approx(figures, rel=1e-4)


def printed_by_python(release, command):
    with mock.patch.object(sys, "argv", command), redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(str(release / "scripts" / "pool.py"), run_name="__main__")
    return printed.getvalue()


def test_the_python_script_agrees_with_pool(case):
    release, analyses = case
    for analysis in analyses:
        printed = printed_by_python(release, ["pool.py", *arguments(analysis)])
        check_agreement(printed, release, analysis)


def test_the_readme_s_example_runs(case):
    release, _ = case
    command = re.search(r"python scripts/(pool.py .*)", (release / "README.md").read_text())[1]
    assert len(printed_by_python(release, command.split()).splitlines()) == 3


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_agrees_with_pool(case):
    release, analyses = case
    for analysis in analyses:
        command = ["Rscript", "--default-packages=stats,utils", "scripts/pool.R"]
        done = subprocess.run([*command, *arguments(analysis)], cwd=release, capture_output=True)
        assert done.returncode == 0, done.stderr
        check_agreement(done.stdout.decode(), release, analysis)
