"""The evidence about whole runs: the control, earlier releases, remedies and deleted matches."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.evidence import as_frame, as_table, failures, make_files
from synthweb.engine.evaluate import evaluate_run
from synthweb.engine.evaluate.checks import Status, counted
from synthweb.engine.evaluate.remedies import OFFERS, Case
from synthweb.engine.evaluate.report import EARLIER, EARLIER_REAL
from synthweb.engine.pipeline.run import KERNEL, PROFILE, SyntheticFile
from synthweb.engine.plan.problems import find_problems
from synthweb.engine.profile import Profile
from synthweb.engine.spec.evidence import Policy
from tests.support.evidence import check, evaluate, pupil_spec, pupils

REAL = pupils(1, 1500, 200)
FILES = {"imputations": 2, "syntheses": 4, "cycles": 1}


def run_of(real=REAL, evidence=None, **settings):
    return make_files(as_table(real), pupil_spec(evidence, **FILES | settings), 1)


def judge(run):
    return evaluate_run(run, lambda done: None)


def case_of(run):
    return Case(run.spec, run.summary, judge(run), Policy())


@cache
def sound():
    run = run_of()
    return run, case_of(run)


def test_the_default_runs_every_risk_check_and_passes():
    report = sound()[1].report
    assert report.overview.blocking == []
    assert report.risk.held_out == len(REAL) // 5
    assert report.risk.at_risk.exact_expected is not None


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"method": "parametric", "minimum_size": 1}, "averaging"),
        ({"method": "cart", "minimum_size": 1, "leaf_size": 1}, "membership"),
    ],
)
def test_an_unsound_method_fails_and_its_first_remedy_cures_it(settings, name):
    case = case_of(run_of(**settings))
    assert name in failures(case.report)
    remedy = case.remedies(check(case.report, name))[0]
    assert name not in failures(judge(make_files(as_table(REAL), remedy.spec, 2)))


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"columns": {"race": {"role": "keep"}}}, "pass"),
        ({"columns": {"race": {"role": "keep"}}, "minimum_size": 1}, "fail"),
        ({"design": "selective", "selective": {"keys": ["sex", "race"]}}, "pass"),
        ({"design": "selective", "selective": {"keys": ["sex", "race"], "rate": 0.1}}, "fail"),
    ],
)
def test_rare_kept_values_count_only_where_they_stay(settings, status):
    real = REAL.assign(race=REAL.race.where(REAL.index > 2, "D"))
    run = run_of(real, {"control": False}, imputations=1, syntheses=2, **settings)
    assert check(judge(run), "k_anonymity").status == status


def test_the_grades_that_a_small_school_teaches_are_no_leak():
    def graded(seed):
        frame = pupils(seed, 600, 200).drop(columns=["maths", "reading", "science"])
        return frame.assign(grade=3 + 3 * (frame.school > "S170") + frame.index % 3)

    assert failures(evaluate(graded(1), [graded(seed) for seed in range(2, 6)])) == []


def test_without_the_control_the_remedy_is_to_run_it():
    case = case_of(run_of(evidence={"control": False}, syntheses=1))
    (remedy,) = case.remedies(check(case.report, "membership"))
    assert remedy.spec.evidence.control


@pytest.mark.parametrize("name", OFFERS)
def test_every_failure_has_remedies_that_can_be_run(name):
    run, case = sound()
    failed = counted(name, 9, "", ("maths", "race")).model_copy(update={"status": Status.FAIL})
    remedies = case.remedies(failed)
    assert remedies
    for remedy in remedies:
        assert type(run.spec).model_validate(remedy.spec.model_dump()) == remedy.spec != run.spec
        profile = run.load(PROFILE, Profile)
        assert find_problems(remedy.spec, profile, lambda: run.load_table(KERNEL)) == []


@pytest.mark.parametrize(("expected", "offered"), [(0.09, True), (0.1, False), (None, False)])
def test_deleting_matches_is_offered_only_where_chance_makes_none(expected, offered):
    run, case = sound()
    at_risk = case.report.risk.at_risk.model_copy(update={"exact_expected": expected})
    risk = case.report.risk.model_copy(update={"at_risk": at_risk})
    case = Case(run.spec, run.summary, case.report.model_copy(update={"risk": risk}), Policy())
    remedies = case.remedies(counted("exact_matches", 0.01, "").under(Policy()))
    assert any(remedy.spec.evidence.delete_matches for remedy in remedies) == offered


def test_deleting_matches_removes_them_and_fails_where_chance_would_make_some():
    coarse = REAL.drop(columns=["reading", "science"])
    kept, deleted = (run_of(coarse, {"delete_matches": on}, syntheses=1) for on in (False, True))
    assert judge(kept).risk.at_risk.exact > 0
    report = judge(deleted)
    assert report.risk.at_risk.exact == 0
    assert "exact_matches" in failures(report)
    assert len(REAL) - 100 < next(deleted.files()).table.rows < len(REAL)


def add_release(run, real, files):
    for number, frame in enumerate(files):
        with run.store.write(f"{EARLIER}1/synthetic_{number}.csv") as stream:
            stream.write(frame.to_csv(index=False).encode())
    if real is not None:
        run.save_table(f"{EARLIER}1/{EARLIER_REAL}", as_table(real))


def test_averaging_counts_earlier_releases():
    run = run_of(syntheses=1)
    assert failures(judge(run)) == []
    add_release(run, REAL, [REAL.assign(id="new")] * 4)
    found = check(judge(run), "averaging")
    assert found.status == "fail"
    assert "earlier releases" in found.finding


def centred(file, real):
    """With each school's real mean, as some synthesisers leave it."""
    gaps = real.groupby("school").maths.mean() - file.groupby("school").maths.mean()
    return file.assign(maths=file.maths + file.school.map(gaps))


@pytest.mark.parametrize(("exact_means", "status"), [(True, "fail"), (False, "pass")])
def test_differencing_finds_those_who_joined_a_school(exact_means, status):
    now = pupils(1, 3000, 60)
    then = now.drop(now.groupby("school").head(1).index)
    run, before = (run_of(real, {"control": False}, syntheses=1) for real in (now, then))
    earlier = [as_frame(file.table).astype({"maths": float}) for file in before.files()]
    if exact_means:
        earlier = [centred(frame, then) for frame in earlier]
        for file in list(run.files()):
            frame = centred(as_frame(file.table).astype({"maths": float}), now)
            table = file.table.with_columns([as_table(frame)["maths"]])
            run.save_file(SyntheticFile(file.imputation, file.synthesis, table, file.slots))
    add_release(run, then, earlier)
    assert check(judge(run), "differencing").status == status


def test_a_release_whose_real_data_is_gone_is_still_averaged_but_not_differenced():
    run = run_of(syntheses=1)
    add_release(run, None, [pd.DataFrame({"other": np.arange(9)})])
    report = judge(run)
    assert report.risk.earlier_releases == 1
    assert [check.name for check in report.overview.blocking] == ["differencing"]
