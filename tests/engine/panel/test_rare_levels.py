"""Levels that fewer than the minimum have in any one wave, but enough over all of them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.panel_fidelity import Case, Tracks
from synthweb.engine.methods.allowed import Allowed
from synthweb.engine.panel.pooling import pooled_where_thin
from synthweb.engine.panel.trading import Crosstabs, trade
from tests.support.panels import workers
from tests.support.synthesis import files_of

SETTINGS = {"id": "id", "panel": {"time": "year"}}


@cache
def made():
    real = workers()
    return real, files_of(real, syntheses=4, **SETTINGS)


def gap(measure):
    real, files = made()
    return abs(np.mean([measure(file) for file in files]) - measure(real))


def lagged(frame, lag):
    frame = frame.assign(mining=(frame.sector == "mining").astype(float)).reset_index(drop=True)
    return Tracks(frame, Case("id", "year", "pay"), frame.year.astype(int)).correlation(
        "mining", lag
    )


def test_a_rare_level_lasts_as_long_as_it_really_does():
    assert (made()[0].query("sector == 'mining'").groupby("year").size() < 10).sum() >= 4
    assert gap(lambda frame: lagged(frame, 1)) < 0.05
    assert gap(lambda frame: lagged(frame, 4)) < 0.05


def test_a_wave_in_which_nobody_keeps_a_rare_level_is_pooled_with_the_others():
    real = workers(7)
    found = np.mean([lagged(file, 4) for file in files_of(real, syntheses=3, **SETTINGS)])
    assert found == pytest.approx(lagged(real, 4), abs=0.05)


def test_a_rare_level_keeps_the_level_that_goes_with_it():
    def correlation(frame):
        return np.corrcoef(frame.sector == "mining", frame.job == "digger")[0, 1]

    assert correlation(made()[0]) > 0.5 and gap(correlation) < 0.2


def test_a_rare_level_keeps_its_mean_of_a_number():
    assert gap(lambda frame: frame.pay[frame.sector == "mining"].mean()) < 0.15


def test_a_rare_level_does_not_dwindle_where_few_can_enter_it():
    real = workers(4)
    files = pd.concat(files_of(real, syntheses=2, **SETTINGS))
    assert (files.sector == "mining").mean() == pytest.approx(
        (real.sector == "mining").mean(), rel=0.1
    )


def test_everyone_has_one_of_a_set_of_dummies_although_one_is_rare():
    real = pd.get_dummies(workers(3), columns=["job", "sector"], dtype=int)
    (file,) = files_of(real, syntheses=1, **SETTINGS)
    for kind in ("job_", "sector_"):
        assert (file.filter(like=kind).astype(int).sum(axis=1) == 1).all()


def test_a_column_is_not_traded_towards_one_that_may_not_predict_it():
    real = workers()
    (file,) = files_of(real, syntheses=1, columns={"pay": {"predictors": ["year"]}}, **SETTINGS)

    def slope(frame):
        both = frame[["pay", "union"]].astype(float)
        both -= both.groupby(frame.id.to_numpy()).transform("mean")
        return both.pay.cov(both.union) / both.union.var()

    assert slope(real) > 0.4 and abs(slope(file)) < 0.15


def test_trading_reaches_a_correlation_and_keeps_shares_rules_and_fixed_rows():
    rng = np.random.default_rng(0)
    states, companion = rng.choice(3, (2, 900), p=[0.6, 0.35, 0.05])
    barred = (rng.random(900) < 0.2) & (states != 2)
    allowed = Allowed(np.array([[True] * 3, [True, True, False]]), barred.astype(int))
    free, target = rng.random(900) < 0.9, np.full((1, 3, 3), np.nan)
    target[0, 2, 2] = 0.5
    tables = Crosstabs(states, companion[None], 3, 3)
    sources, _ = trade(tables, target, np.array([0.01]), allowed, free, rng)
    traded = states[sources]
    assert sorted(sources) == list(range(900)) and (traded == states)[~free].all()
    assert not (traded[barred] == 2).any()
    assert np.corrcoef(traded == 2, companion == 2)[0, 1] == pytest.approx(0.5, abs=0.03)


def test_trading_finds_the_few_who_changed_among_many_rows():
    rng = np.random.default_rng(0)
    past, *others = (rng.random((3, 30_000)) < [[0.1], [0.02], [0.3]]).astype(int)
    states = past ^ (rng.random(30_000) < np.where(past, 0.15, 0.15 / 9))
    tables = Crosstabs(states, np.array([past, *others]), 2, 2)
    target = np.where(np.eye(2), np.reshape([0.95, 0.03, 0.03], (3, 1, 1)), np.nan)
    everything, everyone = Allowed.everything(30_000, 2), np.ones(30_000, bool)
    sources, _ = trade(tables, target, np.full(3, 0.01), everything, everyone, rng)
    assert (
        np.corrcoef(states, past)[0, 1] < 0.85 and np.corrcoef(states[sources], past)[0, 1] > 0.91
    )


@pytest.mark.parametrize(
    ("people", "means", "distinct", "expected"),
    [
        ([20, 6, 6], [1, 2, 3], 12, [1, 2.5, 2.5]),
        # The same six twice are too few, so the smallest other occasion joins them.
        ([30, 12, 6, 6], [1, 2, 2.5, 2.5], 6, [1, 2.25, 2.25, 2.25]),
        ([6, 6], [1, 2], 6, [np.nan, np.nan]),
        ([20, 6, 6], [1, -5, 5], 12, [1, np.nan, np.nan]),
    ],
)
def test_no_figure_rests_on_fewer_people_than_the_minimum(people, means, distinct, expected):
    people, means = np.c_[people].astype(float), np.c_[means]
    holders = np.array([np.zeros(12, int), np.arange(12) % distinct])
    found = pooled_where_thin(people * means, people, lambda _: people, people, holders, 10)
    assert pd.Series(found[:, 0]).equals(pd.Series(expected, dtype=float))
