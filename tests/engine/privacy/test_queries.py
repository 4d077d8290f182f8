import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import integrate, stats

from benchmarks import privacy_checks as simulation
from synthweb.engine.errors import InputError
from synthweb.engine.plan.summary import DesignRecord
from synthweb.engine.privacy.queries.checking import answer_check, as_in_package
from synthweb.engine.privacy.queries.codebook import Field, check_answerable, settled
from synthweb.engine.privacy.queries.framing import Framed
from synthweb.engine.privacy.queries.pooled import SyntheticFile, pool_question
from synthweb.engine.privacy.queries.requests import Check, Question
from synthweb.engine.privacy.queries.verify import chance_of_most, dissent
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec.reading import Reading
from tests.support.private import DOMAIN, survey

ONE_FILE = DesignRecord(design="partial", rule="single", imputations=1, syntheses=1)
CODEBOOK = {
    **{name: Field(name, False, DOMAIN[name]) for name in ("region", "sector", "owner")},
    "schooling": Field("schooling", True, list("12345")),
    "income": Field("income", True),
}
SYNTHETIC, REAL = survey(10_000, 1), survey(10_000, 2)
SLOPE = {"kind": "linear", "outcome": "income", "columns": ["schooling"]}


def table_of(frame):
    return table_from_frame(frame, Reading())


def pooled(**asked):
    question = settled(Question(**asked), CODEBOOK)
    return question, pool_question([table_of(SYNTHETIC)], ONE_FILE, question, CODEBOOK)


def checked(real, asked=SLOPE, term="schooling", **check):
    question, result = pooled(**asked)
    synthetic = SyntheticFile(table_of(SYNTHETIC), ONE_FILE, question, CODEBOOK)
    framed, people = Framed(table_of(real), question, CODEBOOK), np.arange(len(real))
    return answer_check(Check(term=term, **check), result, synthetic, ONE_FILE, framed, people)


def test_a_filtered_weighted_model_matches_statsmodels():
    filters = [
        {"column": "region", "values": ["NORTH", "east"]},
        {"column": "income", "min": 15000},
    ]
    rows = SYNTHETIC.query("region in ['north', 'east'] and income >= 15000")
    fit = smf.wls("income ~ owner", rows, weights=rows["schooling"]).fit(cov_type="HC1")

    _, result = pooled(**SLOPE | {"columns": ["owner"]}, filters=filters, weight="schooling")

    assert result.rows == len(rows)
    assert abs(result.estimates[1].estimate) == pytest.approx(fit.params.iloc[1])
    assert result.estimates[1].se == pytest.approx(fit.bse.iloc[1], rel=1e-3)


def test_a_logistic_model_with_numbers_as_categories_matches_statsmodels():
    asked = {"columns": ["schooling"], "categories": ["schooling"]}
    _, result = pooled(kind="logistic", outcome="sector", level="farm", **asked)

    formula = f"y ~ C(schooling, Treatment({result.levels['schooling'][0]}))"
    fit = smf.logit(formula, SYNTHETIC.assign(y=1 * (SYNTHETIC["sector"] == "farm"))).fit(disp=0)
    assert [each.estimate for each in result.estimates] == pytest.approx(list(fit.params))
    assert [each.se for each in result.estimates] == pytest.approx(list(fit.bse), rel=1e-4)


def test_tables_and_means_match_pandas():
    _, table = pooled(kind="table", columns=["owner", "region"])
    _, means = pooled(kind="mean", outcome="income", columns=["region"])

    share = SYNTHETIC.eval("region == 'west' and owner == 'Yes'")
    cell = table.estimate_of("region = west, owner = Yes")
    assert (cell.estimate, cell.se) == pytest.approx((share.mean(), share.sem()))
    incomes, mean = SYNTHETIC.query("region == 'east'")["income"], means.estimates[2]
    assert (mean.estimate, mean.se) == pytest.approx((incomes.mean(), incomes.sem()), rel=1e-3)


def test_the_same_analysis_has_one_spelling():
    filters = [{"column": "schooling", "values": [2.0, 1]}, {"column": "income", "max": 9e4}]
    first = Question(**SLOPE | {"columns": ["owner", "region"]}, filters=filters)
    filters = [{"column": "income", "max": 90000}, {"column": "schooling", "values": ["1", "2"]}]
    second = Question(**SLOPE | {"columns": ["region", "owner", "owner"]}, filters=filters)

    assert settled(first, CODEBOOK) == settled(second, CODEBOOK)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outcome": "__import__('os')"}, "has no column"),
        ({"outcome": "region"}, "Choose the level"),
        ({"kind": "logistic"}, "does not have two values"),
        ({"kind": "table", "outcome": None, "columns": ["income"]}, "too many values"),
        ({"filters": [{"column": "sector", "values": ["espionage"]}]}, "lists no value"),
        ({"filters": [{"column": "sector", "min": 1}]}, "filter it by its values"),
        ({"filters": [{"column": "income", "min": 1e9}]}, "Too few synthetic rows"),
        ({"weight": "owner"}, "does not hold numbers"),
    ],
)
def test_a_senseless_analysis_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        pooled(**SLOPE | changes)


def test_too_few_synthetic_people_cannot_be_verified():
    question, result = pooled(**SLOPE, filters=[{"column": "income", "max": 8000}])

    with pytest.raises(InputError, match="too few people"):
        check_answerable(Check(kind="sign", term="schooling"), question, result)


def test_the_posterior_matches_direct_integration():
    def density(theta):
        counts = np.arange(51)
        return stats.binom.pmf(counts, 50, theta) @ stats.norm.pdf(31, counts, 5.8)

    above, whole = (integrate.quad(density, start, 1)[0] for start in (0.5, 0))
    assert chance_of_most(31, 50, 5.8) == pytest.approx(above / whole)


@pytest.mark.parametrize(
    ("income", "check", "verdict"),
    [
        ("income", {"kind": "sign"}, "supported"),
        ("100000 - income", {"kind": "sign"}, "contradicted"),
        ("income", {"kind": "below", "threshold": 20_000}, "supported"),
        ("income", {"kind": "above", "threshold": 20_000}, "contradicted"),
        ("income", {"kind": "overlap", "epsilon": 5}, "supported"),
        ("income * 1.5", {"kind": "overlap"}, "contradicted"),
    ],
)
def test_verification_follows_the_real_data(income, check, verdict, repeatable_noise):
    answer = checked(SYNTHETIC.assign(income=SYNTHETIC.eval(income)), **check)

    assert answer.verdict == verdict
    assert "“schooling”" in answer.explanation


@pytest.mark.parametrize("kind", ["estimate", "observed"])
def test_validation_finds_a_real_slope_far_from_the_synthetic_one(kind, repeatable_noise):
    real = REAL.assign(income=REAL["income"] - 4000 * (REAL["schooling"] - 3))

    answer = checked(real, kind=kind, epsilon=2)

    assert answer.low < smf.ols("income ~ schooling", real).fit().params["schooling"] < answer.high
    assert answer.high < pooled(**SLOPE)[1].estimate_of("schooling").low


@pytest.mark.parametrize("kind", ["sign", "estimate", "observed"])
@pytest.mark.parametrize("model", [SLOPE, SLOPE | {"kind": "logistic", "outcome": "owner"}])
@pytest.mark.parametrize(
    "changes",
    [{"schooling": np.nan}, {"schooling": 3}, {"schooling": "text"}, {"schooling": 1e300}],
)
def test_no_real_data_can_cause_an_error(kind, model, changes, repeatable_noise):
    answer = checked(REAL[:300].assign(**changes), model, kind=kind)

    assert "nan" not in answer.explanation
    assert type(answer).model_validate_json(answer.model_dump_json()) == answer


def test_a_share_that_is_really_zero_is_not_above_zero(repeatable_noise):
    share = {"kind": "mean", "outcome": "owner", "level": "Yes"}

    answer = checked(REAL.assign(owner="No"), share, "All", kind="above", threshold=0)

    assert answer.verdict == "contradicted"


def test_parts_that_cannot_be_fitted_favour_no_side(repeatable_noise):
    sample = simulation.log_odds(np.random.default_rng(0), 2000, 3)
    sample.x[:, 1] = 1

    assert dissent(sample, -9, 9, 400) == pytest.approx([200, 200], abs=35)


@pytest.mark.parametrize("case", [simulation.gap_among_dummies, simulation.log_odds])
def test_validation_intervals_cover(case, repeatable_noise):
    answered, covered, _ = simulation.coverage(case, 400, 3000, 1, np.random.default_rng(3))

    assert answered > 0.95
    assert 0.93 <= covered < 0.99


def test_a_claim_on_the_edge_is_seldom_supported(repeatable_noise):
    shares = simulation.verdicts(simulation.slope, 0, 150, 1000, 1, np.random.default_rng(4))

    assert max(shares.values()) < 0.1


def test_names_and_levels_that_the_package_quotes_are_found_in_the_real_data():
    real = table_of(SYNTHETIC[["owner"]].replace("Yes", "=yes").rename(columns={"owner": "@home"}))

    (column,) = as_in_package(real, ["'@home"], {"'@home": Field("'@home", False, ["'=yes", "No"])})

    assert (column.name, set(column.levels)) == ("'@home", {"'=yes", "No"})
