"""Each figure against pandas, SciPy, statsmodels or a worked example."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.stats import chi2_contingency, ks_2samp

from synthweb.engine.evaluate.utility.analyses import compare_coefficient
from synthweb.engine.evaluate.utility.propensity import propensity_figures
from synthweb.engine.evaluate.utility.relationships import compare_tables
from synthweb.engine.inference import Pooled
from tests.support.evidence import KEYS, check, evaluate, pupils

REAL = pupils(1)
FILES = [pupils(seed).assign(maths=lambda f: f.maths * 1.1 - 45) for seed in (2, 3)]
MODEL = {"outcome": "reading", "terms": ["maths", "lunch"]}


@pytest.fixture(scope="module")
def report():
    return evaluate(REAL, FILES, evidence={"analyses": [MODEL]})


def over_files(figure):
    return sum(figure(file) for file in FILES) / len(FILES)


@pytest.mark.parametrize(("by", "level"), [(None, None), ("race", "C"), ("lunch", "free")])
def test_means_and_variances(report, by, level):
    def maths(frame):
        return (frame[frame[by] == level] if by else frame).maths

    wanted = ("maths", by, level)
    (figure,) = (m for m in report.utility.moments if (m.column, m.by, m.level) == wanted)
    real = maths(REAL)
    assert figure.rows == len(real)
    assert figure.smd == approx((over_files(lambda f: maths(f).mean()) - real.mean()) / real.std())
    assert figure.variance_gap == approx(over_files(lambda f: maths(f).var()) / real.var() - 1)


def test_weights_count_in_means_and_shares():
    real, file = (frame.assign(w=1 + 3 * (frame.lunch == "free")) for frame in (REAL, FILES[0]))
    utility = evaluate(real, [file], weight="w").utility
    mean = next(m for m in utility.moments if m.column == "maths" and m.by is None)
    assert mean.synthetic_mean == approx(np.average(file.maths, weights=file.w))
    share = next(odds.real for odds in utility.odds if odds.level == "free")
    assert share == approx(np.average(real.lunch == "free", weights=real.w))


def test_odds_ratios(report):
    real = REAL.race.value_counts(normalize=True)
    synthetic = over_files(lambda file: file.race.value_counts(normalize=True))
    found = {odds.level: odds.odds_ratio for odds in report.utility.odds if odds.column == "race"}
    assert found == approx((synthetic / (1 - synthetic) / (real / (1 - real))).to_dict())


def test_the_icc_is_the_anova_estimator(report):
    def icc(frame):
        between, within = sm.stats.anova_lm(smf.ols("maths ~ school", frame).fit()).mean_sq
        sizes = frame.school.value_counts()
        typical = (len(frame) - (sizes**2).sum() / len(frame)) / (len(sizes) - 1)
        return (between - within) / (between + (typical - 1) * within)

    figure = next(figure for figure in report.utility.icc if figure.column == "maths")
    assert (figure.real, figure.synthetic) == approx((icc(REAL), over_files(icc)))


def test_the_sorted_school_smds(report):
    schools = REAL.groupby("school").maths.agg(["size", "mean", "var"]).query("size > 5")
    gaps = over_files(lambda file: file.groupby("school").maths.mean()) - schools["mean"]
    smd = (gaps / np.sqrt(schools["var"].mean())).dropna()
    figure = next(figure for figure in report.utility.group_means if figure.column == "maths")
    assert figure.curve == approx(sorted(smd), abs=1e-4)
    assert figure.median == approx(smd[schools["size"] >= 10].abs().median())


def test_the_gap_within_schools():
    means = REAL.pivot_table("maths", "school", "lunch", ["mean", "size"])
    means = means[(means["size"] >= 10).all(axis=1)]["mean"]
    gaps = (means.paid - means.free) / REAL.maths.std(ddof=0)
    figures = evaluate(REAL, FILES[:1]).utility.subgroup_gaps
    figure = next(figure for figure in figures if figure.by == "lunch")
    assert (figure.real_mean, figure.real_spread) == approx((gaps.mean(), gaps.std(ddof=0)))


def test_correlations_use_the_rows_that_have_both():
    real, file = (f.assign(maths=f.maths.mask(f.race == "B")) for f in (REAL, FILES[0]))
    for figure in evaluate(real, [file]).utility.correlations:
        assert figure.real == approx(real[figure.first].corr(real[figure.second]))
        assert figure.synthetic == approx(file[figure.first].corr(file[figure.second]))


def test_the_k_marginal_score():
    columns = ["id", *KEYS, "lunch"]
    distances = [
        (REAL.value_counts(pair, normalize=True) - FILES[0].value_counts(pair, normalize=True))
        .abs()
        .sum()
        for pair in (["sex", "race"], ["sex", "lunch"], ["race", "lunch"])
    ]
    found = evaluate(REAL[columns], [FILES[0][columns]]).utility.k_marginal
    assert found == approx(1000 - 500 * np.mean(distances))


def test_a_tables_pmse_ratio_is_twice_pearsons_statistic_over_its_df():
    real, synthetic = (pd.crosstab(f.race, f.lunch).to_numpy() for f in (REAL, FILES[0]))
    test = chi2_contingency([real.ravel(), synthetic.ravel()])
    assert compare_tables(real, synthetic)[2] == approx(2 * test.statistic / test.dof)


def test_pmse_and_specks():
    both = pd.concat([REAL.assign(made=0), FILES[0][:800].assign(made=1)])
    scores = smf.logit("made ~ maths + reading + race", both).fit(disp=0).predict()
    made = both.made.to_numpy()
    pmse, ratio, specks, *_ = propensity_figures(scores, made, np.ones(2000), 4)
    assert pmse == approx(((scores - 0.4) ** 2).mean())
    assert ratio == approx(pmse / (4 * 0.6**2 * 0.4 / 2000))
    assert specks == approx(ks_2samp(scores[made == 0], scores[made == 1]).statistic)


def test_a_derived_columns_rounding_does_not_give_the_rows_away():
    real, file = (
        REAL.assign(centred=REAL.maths - 0.0001),
        pupils(2).eval("centred = maths - 0.0002"),
    )
    assert evaluate(real, [file]).utility.propensity.specks < 0.2


def test_an_analysis_is_pooled_by_the_partial_rule(report):
    real, *fits = (smf.ols("reading ~ maths + lunch", f).fit() for f in (REAL, *FILES))
    found = next(c for c in report.utility.analyses[0].coefficients if c.term == "maths")
    assert (found.real.low, found.real.high) == approx(tuple(real.conf_int().loc["maths"]))
    assert found.synthetic.estimate == approx(np.mean([fit.params.maths for fit in fits]))


@pytest.mark.parametrize(
    ("real", "synthetic", "overlap", "agreement", "misleading"),
    [
        ((1, 3), (2, 6), 0.375, "Best", False),
        ((1, 3), (-3, -1), -1, "Worst", True),
        ((1, 3), (-1, 2), 5 / 12, "II+", False),
        ((-2, 1), (1, 3), 0, "I-", False),
        ((4, 5), (1, 2), -2, "Best", True),
    ],
)
def test_interval_overlap_and_agreement(real, synthetic, overlap, agreement, misleading):
    def pooled(low, high):
        fields = dict.fromkeys(Pooled.__dataclass_fields__, 1.0)
        return Pooled(
            **fields | {"estimate": (low + high) / 2, "low": low, "high": high, "note": ""}
        )

    found = compare_coefficient("x", pooled(*real), pooled(*synthetic))
    assert (found.agreement, found.misleading) == (agreement, misleading)
    assert found.overlap == approx(overlap)


def test_suppression_and_swapping(report):
    synthesis, suppression, swapping = report.alternatives
    shown = REAL[REAL.groupby(KEYS).id.transform("size") >= 10]
    assert suppression.rows_lost == len(REAL) - len(shown)
    effect = next(effect for effect in suppression.subgroups if effect.level == "B")
    before, after = (f[f.race == "B"][["maths", "reading", "science"]] for f in (REAL, shown))
    assert effect.lost == approx(1 - len(after) / len(before))
    shifts = (after.mean() - before.mean()) / REAL[before.columns].std(ddof=0)
    assert effect.bias == approx(max(shifts, key=abs))
    assert synthesis.rows_lost == swapping.rows_lost == 0
    assert 0 < swapping.at_risk_unchanged < report.risk.at_risk.records / 2


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("means", lambda f: f.assign(maths=f.maths + 20)),
        ("variances", lambda f: f.assign(maths=(f.maths - 490) * 0.6 + 490)),
        ("levels", lambda f: f.assign(race=f.race.replace("C", "A"))),
        ("subgroup_means", lambda f: f.assign(maths=f.maths - 90 * (f.race == "C"))),
        ("icc", lambda f: f.assign(school=f.school.sample(frac=1, random_state=1).to_numpy())),
        ("group_means", lambda f: f.assign(maths=f.maths + 50 * (f.school > "S014") - 25)),
        ("propensity", lambda f: f.assign(reading=f.maths)),
    ],
)
def test_each_check_fails_on_the_fault_that_it_looks_for(name, spoil):
    assert check(evaluate(REAL, [spoil(pupils(2))]), name).status == "fail"


def test_a_small_groups_chance_difference_is_no_failure():
    report = evaluate(pupils(1, 300, 8), [pupils(2, 300, 8)])
    assert max(abs(figure.smd) for figure in report.utility.moments) > 0.2
    assert {check.status for check in report.utility.checks} == {"pass"}
