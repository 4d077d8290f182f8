"""Verdicts on files that any tool might have made."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from benchmarks.evidence import as_table, failures, forgeries
from synthweb.engine.errors import InputError
from synthweb.engine.evaluate.catalogue import RISK
from synthweb.engine.evaluate.files import evaluate_tables
from synthweb.engine.spec import parse_spec
from tests.support.evidence import check, evaluate, pupil_spec, pupils

REAL = pupils(1)
FORGED = dict(forgeries(as_table(REAL), pupils(2), pupil_spec(), np.random.default_rng(1)))
NEED_A_CONTROL = {"attribution", "voting", "reconstruction", "uniform_groups", "membership"}


@pytest.mark.parametrize("seed", range(2, 8))
def test_a_second_sample_passes_both(seed):
    assert failures(evaluate(REAL, [pupils(seed), pupils(seed + 10)], pupils(seed + 20, 400))) == []


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(
    ("forgery", "caught_by"),
    [
        ("copy", "copies"),
        ("moved", "closeness"),
        ("mixed", "copies"),
        ("shuffled", "relationships"),
    ],
)
def test_a_forgery_fails_with_no_hold_out(forgery, caught_by, grouped):
    names = {} if grouped else {"school": "kind"}
    real, file = (as_table(frame.rename(columns=names)) for frame in (REAL, FORGED[forgery]))
    report = evaluate_tables(real, [file], parse_spec({"groups": ["school"] * grouped}))
    assert caught_by in failures(report)
    assert (report.utility if forgery == "shuffled" else report.risk).verdict == "fail"


@pytest.mark.parametrize("rows", range(500, 506))
def test_a_constant_column_does_not_hide_shuffling(rows):
    real, file = (frame[:rows].assign(state="TX") for frame in (REAL, FORGED["shuffled"]))
    assert "relationships" in failures(evaluate(real, [file]))


def test_groups_that_the_files_keep_need_not_be_declared():
    file = pupils(2)
    assert evaluate(REAL, [file], groups=[]).groups == ("school",)
    redrawn = file.assign(school=file.school.sample(frac=1, replace=True, random_state=1).values)
    assert evaluate(REAL, [redrawn], groups=[]).groups == ()


def test_kept_groups_are_recognised_where_people_have_several_rows():
    def waves(seed):
        frame = pupils(seed, 600)
        return frame.loc[frame.index.repeat(np.random.default_rng(seed).integers(3, 6, 600))]

    assert evaluate(waves(1), [waves(2)], groups=[]).groups == ("school",)


def test_one_bad_file_among_good_ones_is_found():
    found = check(evaluate(REAL, [pupils(3), FORGED["mixed"], pupils(4)]), "copies")
    assert found.status == "fail"
    assert "file 2" in found.finding


def test_copies_are_found_where_chance_makes_many_matches():
    def coarse(seed):
        return pupils(seed, 12_000, 20).drop(columns=["reading", "science"])

    real, good = coarse(1), coarse(2)
    assert failures(evaluate(real, [good])) == []
    mixed = pd.concat([good[1200:], real[:1200].assign(id=good.id)])
    assert "copies" in failures(evaluate(real, [mixed]))


@pytest.mark.parametrize("seed", range(4))
def test_evenly_spread_numbers_are_not_taken_for_copies(seed):
    rng = np.random.default_rng(seed)
    real = pupils(seed, 300)[["id", "school"]].assign(score=rng.normal(500, 50, 300).round(1))
    even = norm.ppf((np.arange(300) + 0.5) / 300, 500, 50).round(1)

    def status(scores):
        file = as_table(pupils(9, 300)[["id", "school"]].assign(score=rng.permutation(scores)))
        spec = parse_spec({"id": "id", "groups": ["school"]})
        return check(evaluate_tables(as_table(real), [file], spec), "copies").status

    assert status(even) == "pass"
    assert status(np.append(even[::2], real.score[:150])) == "fail"


def test_one_tiny_district_beside_a_large_one_cannot_fail_the_icc():
    def districts(seed, shift):
        frame = pupils(seed)
        tiny = frame.index < 4
        maths = np.where(tiny, frame.maths.mean().round() + shift, frame.maths)
        return frame.assign(school=np.where(tiny, "A", "B"), maths=maths)

    report = evaluate(districts(1, 0), [districts(2, 50)])
    assert report.utility.icc[0].synthetic > report.utility.icc[0].real + 0.1
    assert check(report, "icc").status == "pass"


def test_checks_that_need_a_hold_out_are_listed_as_not_run():
    report = evaluate(REAL, [pupils(2)])
    assert {c.name for c in report.risk.checks if c.status == "not run"} >= NEED_A_CONTROL
    assert {c.name for c in report.risk.checks} <= set(RISK)
    assert report.risk.verdict == "pass"
    assert report.overview.blocking


def test_a_hold_out_shows_what_a_copy_gives_away():
    def crowded(seed):
        return pupils(seed, 2400, 400)

    report = evaluate(crowded(1), [crowded(1).assign(id=crowded(2).id)], crowded(3))
    assert set(failures(report)) >= NEED_A_CONTROL - {"uniform_groups"} | {"uniques"}
    assert check(report, "uniform_groups").status != "pass"


def test_a_general_truth_is_no_leak():
    def ruled(seed):
        frame = pupils(seed)
        return frame.assign(lunch=np.where(frame.race == "B", "free", "paid"))

    report = evaluate(ruled(1), [ruled(2)], ruled(3))
    assert report.risk.attribution[0].tcap == 1
    assert failures(report) == []


def test_small_groups_that_keep_their_own_means_fail_averaging():
    real = pupils(1, 600, 200)
    means = real.groupby("school").maths.transform("mean")
    rng = np.random.default_rng(1)
    files = [
        pupils(seed, 600, 200).assign(maths=np.round(means + rng.normal(0, 50, 600)))
        for seed in range(2, 12)
    ]
    found = check(evaluate(real, files), "averaging")
    assert (found.status, found.columns) == ("fail", ("maths",))


def test_real_ids_fail():
    assert failures(evaluate(REAL, [pupils(2).assign(id=REAL.id)])) == ["identifiers"]


def test_another_tools_spellings_change_nothing():
    file = pupils(2)
    respelled = file.assign(sex=file.sex.str.lower(), maths=file.maths.map("{:.2f}".format))
    respelled = respelled.rename(columns={"reading": "READING"})[::1].iloc[:, ::-1]
    assert evaluate(REAL, [respelled]) == evaluate(REAL, [file])


def test_odd_constant_empty_and_one_sided_columns():
    def odd(frame, **own):
        named = frame.rename(columns={"maths": "I(x) + `y` ~ 1", "reading": "<b>é, 1</b>"})
        return named.assign(state="TX", year=2024, empty=None, **own)

    real, file = odd(REAL, ours=1), odd(pupils(2), theirs=2)
    report = evaluate_tables(as_table(real), [as_table(file)])
    assert failures(report) == []
    assert report.utility.analyses[0].coefficients
    assert {"ours", "theirs"} <= {note.split("“")[1].split("”")[0] for note in report.notes}


@pytest.mark.parametrize("rows", [1, 2, 7, 40])
@pytest.mark.parametrize("columns", [["sex"], ["maths"], ["school", "race", "maths", "reading"]])
def test_tiny_files_get_a_report(rows, columns):
    real, file, holdout = (as_table(pupils(seed)[:rows][columns]) for seed in (1, 2, 3))
    assert evaluate_tables(real, [file], holdout=holdout).rows == rows


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        (pupils(2).drop(columns="school"), {}, "synthetic file has no column called “school”"),
        (pupils(2)[["id", "school"]].assign(x=1), {}, "no column in common"),
        (pupils(2), {"evidence": {"keys": ["shoe"]}}, "“shoe” cannot be a key"),
        (pupils(2), {"evidence": {"sensitive": ["sex"]}}, "both known to an intruder and"),
    ],
)
def test_bad_input_is_explained(file, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(REAL, [file], **settings)
