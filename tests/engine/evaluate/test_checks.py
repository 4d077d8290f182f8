import pytest

from synthweb.engine.evaluate.checks import Reading, counted, not_run, worst
from synthweb.engine.evaluate.fitness import fitness_sheet
from synthweb.engine.evaluate.report import Overview
from synthweb.engine.spec.evidence import Policy, Threshold
from tests.support.evidence import evaluate, pupils


@pytest.mark.parametrize(
    ("name", "value", "noise", "status"),
    [
        ("means", 0.04, 0, "pass"),
        ("means", 0.07, 0, "warn"),
        ("means", 0.2, 0.01, "fail"),
        ("means", 0.2, 0.09, "pass"),
        ("membership", 0.3, 0.12, "warn"),
        ("membership", 0.3, 0.3, "pass"),
        ("correlations", 0.9, 0, "warn"),
    ],
)
def test_only_what_noise_cannot_explain_fails(name, value, noise, status):
    assert worst(name, [Reading(value, noise, "")]).under(Policy()).status == status


def test_the_clearest_reading_is_reported_and_not_the_largest():
    assert (
        worst("means", [Reading(0.5, 0.3, "noisy"), Reading(0.2, 0.01, "clear")]).finding == "clear"
    )


def test_more_comparisons_widen_the_interval():
    reading = Reading(0.5, 0.1, "")
    assert worst("means", [reading] * 100).low < worst("means", [reading]).low


def overview(*risk):
    return Overview(utility=(), risk=risk, measured_under=Policy(), files=1)


def test_failed_and_unrun_risk_checks_block_under_the_policy_given():
    checks = overview(counted("voting", 0.2, ""), not_run("membership", ""))
    strict = Policy(thresholds={"voting": Threshold(warn=0.05, fail=0.1)})
    assert [check.name for check in checks.under(Policy()).blocking] == ["membership"]
    assert [check.name for check in checks.under(strict).blocking] == ["voting", "membership"]


def test_a_larger_size_in_the_policy_asks_for_a_new_run():
    checks = overview(counted("averaging", 0, ""))
    assert not checks.under(Policy(small_group=5)).blocking
    assert checks.under(Policy(small_group=16)).blocking[0].status == "not run"


def test_the_fitness_sheet_grades_by_default_limits_and_gives_no_figure():
    lax = {"policy": {"thresholds": {"means": {"warn": 9}}}}
    report = evaluate(pupils(1), [pupils(2).eval("maths = maths + 30")], evidence=lax)
    sheet = fitness_sheet(report.fitness).decode()
    assert "| Overall averages and spreads | Poor |" in sheet
    assert "| Counts and shares of categories | Good |" in sheet
    assert "| Logistic regression | Not measured |" in sheet
    assert "maths" not in sheet
    assert not any(character.isdigit() for character in sheet)
