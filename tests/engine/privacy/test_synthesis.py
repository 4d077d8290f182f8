import json

import numpy as np
import pandas as pd
import pytest

from synthweb.engine.errors import InputError
from synthweb.engine.inference import pool_tables
from synthweb.engine.pipeline.execute import run_step
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.privacy.accounting import rho_for
from synthweb.engine.privacy.synthesiser import Measurements
from synthweb.engine.spec.evidence import Analysis
from synthweb.engine.spec.privacy import PrivateMethod
from tests.support.private import DOMAIN, private_run, survey, two_way_error
from tests.support.synthesis import frames_of

SMALL = survey(2000)


def measurements(run):
    names = [name for name in run.store.names() if "measurements" in name]
    return [run.load(name, Measurements) for name in names]


@pytest.mark.parametrize("method", PrivateMethod)
def test_each_method_keeps_relationships_at_epsilon_one(method, repeatable_noise):
    real, rng = survey(), np.random.default_rng(1)
    independent = real.apply(rng.permutation)

    (file,) = frames_of(private_run(real, method))

    assert two_way_error(real, file) < 0.5 * two_way_error(real, independent)
    assert file["income"].std() == pytest.approx(real["income"].std(), rel=0.15)


@pytest.mark.parametrize("method", PrivateMethod)
def test_each_file_is_its_own_fit_at_its_share_of_the_budget(method):
    first, second = measurements(private_run(SMALL, method, syntheses=2, imputations=5))

    assert first.margins != second.margins
    assert 0.98 < (first.rho + second.rho) / rho_for(1, 1e-9) <= 1


def test_the_seed_fixes_no_noise_and_a_retry_reuses_it():
    run, other = (private_run(SMALL, seed=1) for _ in range(2))
    (before,) = frames_of(run)

    run_step("draw", run, lambda *_: None)

    assert measurements(run)[0].margins != measurements(other)[0].margins
    pd.testing.assert_frame_equal(frames_of(run)[0], before)


def test_the_number_of_rows_is_noisy(repeatable_noise):
    assert len({len(frames_of(private_run(SMALL))[0]) for _ in range(4)}) > 2


def test_values_outside_the_domain_reach_only_the_steward():
    real = SMALL.copy()
    real.loc[:599, "sector"], real.loc[:599, "income"] = "espionage", 7_654_321

    run = private_run(real, epsilon=10, skip=())

    (file,) = frames_of(run)
    assert file["sector"].isna().mean() == pytest.approx(0.3, abs=0.05)
    assert file["income"].max() == 500_000
    assert [event.column for event in run.summary.events] == ["sector", "income"]
    package = {n: run.store.read(n).read() for n in run.store.names() if n.startswith("release/")}
    assert not any(b"espionage" in each or b"7654321" in each for each in package.values())
    assert "release/FITNESS_FOR_USE.md" not in package


def test_what_the_package_says_depends_on_no_row():
    def statement(frame):
        run = private_run(frame, id="id", syntheses=2, skip=(Stage.CONTROL, Stage.EVALUATE))
        manifest = json.load(run.store.read("release/manifest.json"))
        return run.store.read("release/METHODS.md").read().decode(), manifest["design"]

    text, design = statement(SMALL.assign(id=np.arange(2000)))

    other = survey(500, 1).assign(id=np.arange(500) // 2, owner="Yes")
    assert (text, design) == statement(other)
    assert "**epsilon = 1**" in text and "**one person**" in text
    assert "not differentially private" in text
    assert design["privacy"]["delta"] == 1e-9 and design["rule"] == "partial"


def test_a_person_gives_at_most_the_allowed_rows(repeatable_noise):
    real = SMALL.assign(id=np.minimum(np.arange(2000), 1000))
    real.loc[1000:, "region"] = "west"

    run = private_run(real, epsilon=50, id="id", privacy={"rows_per_person": 2})

    (file,) = frames_of(run)
    assert len(file) == pytest.approx(1002, abs=5)
    assert (file["region"] == "west").mean() < 0.15
    assert file["id"].str.startswith("SYN").all()


def test_a_value_that_many_share_is_found_within_wide_bounds(repeatable_noise):
    real = survey().assign(income=lambda f: f["income"].mask(f.index % 5 == 0, 123_457))

    (file,) = frames_of(private_run(real))

    assert (file["income"] == 123_457).mean() == pytest.approx(0.2, abs=0.04)


def test_dates_codes_and_fractions_keep_their_form(repeatable_noise):
    rng = np.random.default_rng(2)
    days = pd.Timestamp("2012-01-01") + pd.to_timedelta(rng.integers(365, size=4000), "D")
    gpa = np.where(rng.random(4000) < 0.25, "N", rng.uniform(2, 4, 4000).round(2).astype(str))
    real = pd.DataFrame({"born": days, "gpa": gpa, "school": rng.choice(["007", "010"], 4000)})
    domain = {
        "born": {"min": "2005-01-01", "max": "2015-12-31"},
        "gpa": {"min": 0, "max": 4, "codes": ["N"]},
        "school": ["007", "010"],
    }

    (file,) = private_run(real, epsilon=5, domain=domain).files()

    born, gpa, school = (pd.Series(column.spell().to_pylist()) for column in file.table)
    assert born.str.fullmatch(r"2012-\d\d-\d\d").mean() > 0.9
    assert (gpa == "N").mean() == pytest.approx(0.25, abs=0.03)
    assert gpa.nunique() > 100
    assert set(school) == {"007", "010"}


def test_several_files_give_intervals_and_one_gives_none(repeatable_noise):
    def mean(syntheses):
        run = private_run(SMALL, syntheses=syntheses)
        tables = (file.table for file in run.files())
        return pool_tables(tables, run.summary.design, Analysis(outcome="schooling"))["Intercept"]

    several, one = mean(4), mean(1)

    assert several.low < SMALL["schooling"].mean() < several.high
    assert several.se > 1.2 * SMALL["schooling"].sem()
    assert np.isfinite(one.estimate) and np.isnan(one.low)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"domain": {"Region": ["north"]}}, "says nothing of “region”.*has “Region”"),
        ({"domain": DOMAIN | {"owner": [0, 1]}}, "No value of “owner”"),
        ({"domain": DOMAIN | {"income": {"min": 5, "max": 1}}}, "min must be below max"),
        ({"columns": {"region": {"role": "keep"}}}, "only synthesise or drop “region”"),
        ({"design": "selective"}, "release the others as they are"),
        ({"evidence": {"delete_matches": True}}, "cannot delete matches"),
        ({"privacy": {"rows_per_person": 2}}, "name the column of their ids"),
        ({"weight": "owner"}, "needs bounds"),
        ({"epsilon": 0}, "privacy.epsilon"),
        ({"epsilon": float("nan")}, "privacy.epsilon"),
    ],
)
def test_what_would_break_the_guarantee_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        private_run(SMALL, **settings)


def test_an_id_that_repeats_must_be_named():
    with pytest.raises(InputError, match="“student_id” looks like an id, and it repeats"):
        private_run(SMALL.assign(student_id=100_000 + np.arange(2000) // 3))


def test_aim_refuses_more_columns_than_it_can_link():
    more = {f"answer_{n}": SMALL["region"] for n in range(100)}
    domain = DOMAIN | dict.fromkeys(more, DOMAIN["region"])
    with pytest.raises(InputError, match=r"AIM takes at most 100 columns.*Use MST"):
        private_run(pd.concat([SMALL, pd.DataFrame(more)], axis=1), "aim", domain=domain)
