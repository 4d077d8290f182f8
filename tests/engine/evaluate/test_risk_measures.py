"""Each figure against a plain implementation of its definition."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from benchmarks.evidence import as_table
from synthweb.engine.evaluate.risk.excess import compare
from synthweb.engine.evaluate.risk.identity import best_matches
from synthweb.engine.evaluate.risk.membership import auc
from synthweb.engine.evaluate.risk.nearest import Neighbours, gower_points
from synthweb.engine.evaluate.study import Cells
from synthweb.engine.evaluate.study.coding import Coder
from tests.support.evidence import KEYS, check, evaluate, pupils

REAL = pupils(1)
VALUES = [name for name in REAL if name != "id"]
SCORES = ["maths", "reading", "science"]
FILES = [
    pd.concat([pupils(2), REAL[:60].assign(id="new")]),
    pd.concat([pupils(3), REAL[30:200].assign(id="new", maths=lambda f: f.maths + 2)]),
]


@pytest.fixture(scope="module")
def risk():
    return evaluate(REAL, FILES).risk


def test_at_risk_records_and_their_matches(risk):
    at_risk = REAL[REAL.groupby(KEYS).id.transform("size") < 5]
    pairs = at_risk.merge(pd.concat(FILES), on=[*KEYS, "lunch"], suffixes=("", "_made"))
    gaps = pd.concat(
        [(pairs[s] - pairs[f"{s}_made"]).abs() / REAL[s].std() for s in SCORES], axis=1
    )
    exact, near = (pairs[gaps.max(axis=1) <= reach].id.unique() for reach in (0, 0.1))
    figure = risk.at_risk
    assert (figure.records, figure.exact, figure.near) == (len(at_risk), len(exact), len(near))
    assert 0 < figure.exact < figure.near
    assert {REAL.id[match.row - 1] for match in figure.matches} == set(exact)
    assert sum(level.exact for level in figure.levels if level.column == "sex") == len(exact)
    assert sum(stratum.records for stratum in figure.worst_strata) == len(at_risk)


def test_replicated_uniques(risk):
    unique = REAL.value_counts(KEYS) == 1
    replicated = [(unique & (file.value_counts(KEYS) == 1)).sum() / len(REAL) for file in FILES]
    assert risk.uniques.real == approx(unique.sum() / len(REAL))
    assert risk.uniques.replicated == approx(np.mean(replicated))


def test_dcap_tcap_and_disco(risk):
    def measures(file):
        shares = file.groupby(KEYS).lunch.value_counts(normalize=True)
        own = REAL.join(shares, on=[*KEYS, "lunch"]).proportion.fillna(0)
        found = REAL.join(file.value_counts(KEYS), on=KEYS)["count"].notna()
        return np.array([own.mean(), (own == 1).sum() / found.sum(), (own == 1).mean()])

    (figure,) = risk.attribution
    assert (figure.dcap, figure.tcap, figure.disco) == approx(sum(map(measures, FILES)) / 2)
    assert (figure.real_dcap, figure.real_disco) == approx(measures(REAL)[::2])
    assert figure.floor == approx((REAL.lunch.value_counts(normalize=True) ** 2).sum())


def test_groups_that_share_an_uncommon_value(risk):
    groups = REAL.assign(free=REAL.lunch == "free").groupby(KEYS).free.agg(["all", "size"])
    uniform = groups[groups["all"] & (groups["size"] > 1)]
    (figure,) = risk.uniform_groups
    assert (figure.groups, figure.people) == (len(uniform), uniform["size"].sum())


def coder_for(frame):
    return Coder(as_table(frame), VALUES, ["school"], (), None)


def test_the_match_risk_of_reiter_and_mitra():
    real, coder = REAL[:150], coder_for(REAL[:150])
    files = [pupils(seed)[:150] for seed in range(2, 6)]
    chances = np.zeros((150, 150))
    for file in files:
        agree = (real[KEYS].to_numpy()[:, None] == file[KEYS].to_numpy()).all(axis=2)
        chances += agree / agree.sum(axis=1, keepdims=True).clip(1)
    likeliest = np.isclose(chances, chances.max(axis=1, keepdims=True)) & (chances > 0)

    cells, order = Cells(coder.sample(as_table(real)), KEYS), np.arange(150)[::-1]
    samples = [coder.sample(as_table(file.iloc[order]), slots=order) for file in files]
    ties, found = best_matches(cells, samples, np.arange(cells.count + 1) < cells.count)
    assert ties.tolist() == likeliest.sum(axis=1).tolist()
    assert found.tolist() == likeliest.diagonal().tolist()


def test_the_gower_distance_to_the_closest_record():
    real, file, coder = REAL[:400], pupils(2)[:200], coder_for(REAL[:400])
    parts = [
        np.minimum(abs(file[n].to_numpy()[:, None] - real[n].to_numpy()) / np.ptp(real[n]), 1)
        if n in SCORES
        else file[n].to_numpy()[:, None] != real[n].to_numpy()
        for n in VALUES
    ]
    ours, theirs = (gower_points(coder.sample(as_table(f)), VALUES) for f in (real, file))
    found = Neighbours(ours, np.zeros(400, int), 1).nearest(theirs, np.zeros(200, int))
    assert found == approx(np.mean(parts, axis=0).min(axis=1), abs=1e-6)


def test_the_auc_splits_ties():
    members, others = np.random.default_rng(1).integers(0, [[8], [10]], (2, 200))
    truth = np.repeat([1, 0], 200)
    assert auc(members, others) == approx(roc_auc_score(truth, -np.append(members, others)))


def test_excess_success():
    attack = compare("voting", "x", "everyone", np.arange(100) < 70, np.arange(50) < 20)
    assert attack.excess == approx((0.7 - 0.4) / (1 - 0.4))


def test_k_anonymity_of_kept_columns():
    real = REAL.assign(language=["rare"] * 3 + ["common"] * (len(REAL) - 3))
    file = pupils(2).assign(language=real.language)
    found = check(evaluate(real, [file], columns={"language": {"role": "keep"}}), "k_anonymity")
    assert (found.value, found.status) == (3, "fail")


def test_a_person_with_several_rows_counts_once():
    def waves(frame):
        return pd.concat(frame.assign(maths=frame.maths + 10 * wave) for wave in range(5))

    once = evaluate(REAL, [pupils(2)], pupils(3, 300)).risk
    often = evaluate(waves(REAL), [waves(pupils(2))], waves(pupils(3, 300))).risk
    assert often.at_risk.records == once.at_risk.records > 0
    for ours, theirs in zip(often.attacks, once.attacks, strict=False):
        if ours.people == theirs.people == "everyone":
            assert (ours.members, ours.held_out) == (len(REAL), theirs.held_out)
    assert often.membership[0].held_out == once.membership[0].held_out
    assert often.recoveries[0].groups == once.recoveries[0].groups


def test_the_gower_distance_over_many_categories_small_and_large():
    rng, sizes = np.random.default_rng(1), [2, 30, 5, 62, 63, 9, 70, 40, 3]
    real, file = (rng.integers(sizes, size=(rows, len(sizes))) for rows in (900, 50))
    tables = [
        as_table(pd.DataFrame(codes).map("v{}".format).add_prefix("c")) for codes in (real, file)
    ]
    names = tables[0].names
    coder = Coder(tables[0], names, names, (), None)
    ours, theirs = (gower_points(coder.sample(table), names) for table in tables)
    found = Neighbours(ours, np.zeros(900, int), 1).nearest(theirs, np.zeros(50, int))
    assert found == approx((file[:, None] != real).mean(axis=2).min(axis=1))
