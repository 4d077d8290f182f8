from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.panel_fidelity import icc
from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.files import evaluate_tables
from synthweb.engine.pipeline.run import REPORT
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec import parse_spec
from tests.support.evidence import check
from tests.support.panels import settings, students, tracks
from tests.support.synthesis import run_of

EVERYONE = students(people=1500)
REAL, OTHERS = (EVERYONE[EVERYONE.id % 2 == side].reset_index(drop=True) for side in (0, 1))


@cache
def report_of(synthesiser):
    run = run_of(REAL, skip=[Stage.PACKAGE], syntheses=4, **settings(synthesiser=synthesiser))
    return run.load(REPORT, Report)


def evaluate(real, file, **panel):
    spec = parse_spec(settings(**panel))
    real, file = (
        table_from_frame(f, spec.reading) for f in (real, file.assign(id=file.id + 10**7))
    )
    return evaluate_tables(real, [file], spec)


def test_the_default_passes():
    report = report_of("wide")
    assert (report.utility.verdict, report.risk.verdict) == ("pass", "pass")
    assert {check(report, name).status for name in ("own_means", "paths")} == {"pass"}


@pytest.mark.parametrize("synthesiser", ["fe2", "lsdv", "re", "hyb"])
def test_publishing_a_persons_own_mean_fails(synthesiser):
    assert check(report_of(synthesiser), "own_means").status == "fail"


def test_drawn_means_do_not_leak():
    assert report_of("fe1").risk.verdict == "pass"


def test_ignoring_people_fails_utility():
    report = report_of("ign")
    assert {check(report, name).status for name in ("persistence", "person_icc")} == {"fail"}


def test_a_second_real_sample_passes_and_its_figures_are_those_of_pandas():
    report = evaluate(REAL, OTHERS)
    assert (report.utility.verdict, report.risk.verdict) == ("pass", "pass")
    tables = {(t.kind, t.column, t.by): t for t in report.panel.tables}
    for side, frame in (("real", REAL), ("synthetic", OTHERS)):
        followed = tracks(frame)
        moves = pd.crosstab(followed.lagged("lunch", 1), frame.lunch, normalize="index")
        expected = {
            ("lags", "score", ""): [[followed.correlation("score", lag) for lag in (1, 2, 3, 4)]],
            ("switching", "lunch", ""): [[followed.switching("lunch")]],
            ("transitions", "lunch", ""): moves,
            ("trajectory", "score", "sex"): frame.pivot_table("score", "sex", "year"),
        }
        for key, values in expected.items():
            assert np.allclose(getattr(tables[key], side), values), key
        found = {kind: getattr(table, side) for (kind, _, _), table in tables.items()}
        assert found["attrition"][2] == tuple(
            frame.groupby("id").year.max().value_counts().reindex(range(2015, 2020), fill_value=0)
        )
        assert np.mean(found["mobility"]) == pytest.approx(followed.switching("school"), abs=0.005)
        variance = getattr(tables["variance", "score", ""], side)
        assert variance[0][2] == pytest.approx(icc(frame.score, frame.id))
        growth = tables["growth", "", ""]
        school_icc = getattr(growth, side)[0][growth.columns.index("score")]
        assert school_icc == pytest.approx(followed.growth_icc())


def test_kept_paths_and_a_trait_that_changes_fail():
    sex = np.random.default_rng(0).permutation(REAL.sex)
    report = evaluate(REAL, REAL.assign(sex=sex, score=REAL.score.sample(frac=1).to_numpy()))
    assert {check(report, name).status for name in ("paths", "fixed_traits")} == {"fail"}


def test_those_at_risk_are_counted_as_people():
    real = students(people=400, subjects=("maths", "reading"))
    at_risk = evaluate(real, real, by=["subject"]).risk.at_risk
    assert {"year", "subject"} <= set(at_risk.strata)
    sizes = real.groupby(list(at_risk.strata)).id.transform("nunique")
    assert at_risk.records == at_risk.exact == real.id[sizes < 5].nunique()
