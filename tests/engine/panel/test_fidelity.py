from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks import panel_coverage
from benchmarks.panel_coverage import GRADES
from benchmarks.panel_fidelity import icc
from tests.support.panels import paths, settings, students, tracks
from tests.support.synthesis import files_of, run_of, summary_of


@cache
def made(subjects=(), missing=0.0):
    """The complete real rows, and files made from them after some values went missing."""
    given = students(subjects=subjects, missing=missing)
    by = ["subject"] * bool(subjects)
    return students(subjects=subjects), files_of(given, syntheses=3, **settings(by=by))


@pytest.fixture(params=[{}, {"subjects": ("maths", "reading"), "missing": 0.1}])
def both(request):
    return made(**request.param)


def gap(both, measure):
    real, files = both
    return abs(np.mean([measure(tracks(file)) for file in files], axis=0) - measure(tracks(real)))


def test_files_keep_the_long_shape_with_one_fresh_id_a_person(both):
    real, files = both
    keys = [name for name in ("id", "year", "subject") if name in real]
    for file in files:
        assert list(file) == list(real) and not file.isna().any().any()
        assert file.id.str.startswith("SYN").all() and not file.duplicated(keys).any()
        assert file.id.nunique() == real.id.nunique()
        assert file.year.value_counts().to_dict() == real.year.value_counts().to_dict()
    assert not set(files[0].id) & set(files[1].id)


def test_scores_are_as_persistent_as_the_real_ones(both):
    assert gap(both, lambda t: t.correlation("score", 1)) < 0.02
    assert gap(both, lambda t: t.correlation("score", 4)) < 0.05
    assert gap(both, lambda t: icc(t.frame.score, t.track)) < 0.03


def test_slopes_within_people_are_kept(both):
    tutoring, growth = gap(both, lambda t: t.slopes())
    assert tutoring < 0.6 and growth < 0.3


def test_traits_stay_fixed_and_categories_switch_at_their_rates(both):
    assert all(tracks(file).changing("sex") == 0 for file in both[1])
    for name in ("lunch", "tutored", "school", "grade"):
        assert gap(both, lambda t, name=name: t.switching(name)) < 0.02, name


def test_age_advances_and_grades_are_repeated_but_never_skipped(both):
    for file in both[1]:
        followed = tracks(file.assign(grade=file.grade.astype(str).map(list(GRADES).index)))
        steps = {n: (followed.frame[n] - followed.lagged(n, 1)).dropna() for n in ("age", "grade")}
        assert set(steps["age"]) == {1} and set(steps["grade"]) == {0, 1}


def test_a_person_has_one_school_and_status_in_all_subjects_of_a_year():
    for file in made(subjects=("maths", "reading"), missing=0.1)[1]:
        values = file.groupby(["id", "year"])[["school", "grade", "age", "tutored", "lunch"]]
        assert (values.nunique() == 1).all().all()


def test_schools_differ_in_growth_as_they_really_do():
    real = students(people=3000, schools=30)
    both = real, files_of(real, syntheses=4, **settings())
    assert gap(both, lambda t: t.growth_icc()) < 0.2 * tracks(real).growth_icc()


def test_rare_paths_are_not_kept():
    real, files = made()
    counts = paths(real).value_counts()
    twice_moved = [p for p in counts.index[counts == 1] if len({s[4:] for s in p.split()}) > 2]
    assert len(twice_moved) > 20
    for file in files:
        assert np.isin(twice_moved, paths(file)).mean() < 0.15


def test_the_nested_rule_covers_the_truth_although_paths_are_synthesised():
    runs = np.array([panel_coverage.one_run(seed)[1] for seed in range(5)])
    assert runs[..., 1].sum() >= 12
    assert (np.abs(runs[..., 0].mean(axis=0)) < [1.5, 4, 0.015]).all()


def test_the_minimum_size_counts_people_and_not_rows():
    real = students(people=300)
    few = real.id.isin(real.id.unique()[:6])
    real["language"] = np.where(few, "Manx", np.where(real.id % 2, "English", "Spanish"))
    assert few.sum() > 20
    assert all("Manx" not in set(file.language) for file in files_of(real, **settings()))


def test_a_school_of_few_people_with_many_rows_is_drawn_without_their_scores():
    real = students(people=400)
    few = real.id.isin(real.id.unique()[:6])
    real.loc[few, "school"] = "Tiny"
    real.loc[few, "score"] += 60
    files = pd.concat(files_of(real, syntheses=6, **settings()))
    assert abs(files.score[files.school == "Tiny"].mean() - files.score.mean()) < 20


def test_whole_people_are_held_out():
    run = run_of(students(people=200), **settings())
    held_out = pd.Series(run.held_out).groupby(run.real["id"].encode()[0]).mean()
    assert set(held_out) == {0, 1} and held_out.mean() == pytest.approx(0.2, abs=0.01)


def test_the_order_of_the_rows_and_of_text_waves_does_not_matter():
    real = students(people=300)
    names = dict(zip(range(2015, 2020), ["red", "amber", "green", "blue", "pink"], strict=True))
    given = real.assign(year=real.year.map(names)).sample(frac=1, random_state=0)
    for file in files_of(given, **settings(waves=list(names.values()))):
        file["year"] = file.year.astype(str).map({name: year for year, name in names.items()})
        assert (file.groupby("id").year.diff().dropna() > 0).all()
        assert tracks(file).correlation("score", 1) > 0.75


def test_the_plan_says_what_is_fixed_and_what_advances():
    texts = [finding.text for finding in summary_of(students(people=300), **settings()).findings]
    assert {"sex is fixed for each person.", "age advances from wave to wave."} <= set(texts)


@pytest.mark.parametrize("seed", range(8))
def test_ragged_panels_keep_their_rows_and_traits(seed):
    rng = np.random.default_rng(seed)
    subjects = ("a", "b", "c")[: rng.choice([0, 2, 3])]
    real = students(seed, rng.integers(60, 150), rng.integers(3, 6), 4, subjects, rng.random() / 4)
    real = real.sample(frac=rng.uniform(0.6, 1), random_state=seed)
    synthesiser = ["wide", "fe1", "fe2", "hyb", "re", "lsdv", "ign", "wide"][seed]
    by = ["subject"] * bool(subjects)
    (file,) = files_of(real, syntheses=1, cycles=2, **settings(by=by, synthesiser=synthesiser))
    assert 0.9 * len(real) < len(file) <= len(real) and not file.isna().any().any()
    assert not file.duplicated(["id", "year", *by]).any()
    assert tracks(file).changing("sex") == 0
