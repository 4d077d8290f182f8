import json

import pytest
from django.core.management import CommandError, call_command

from tests.support.evidence import pupils


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["real", "good", "holdout"], 1):
        pupils(seed).to_csv(f"{name}.csv", index=False)
    pupils(1).assign(id=pupils(2).id).to_csv("copy.csv", index=False, sep=";")

    def run(*arguments):
        call_command("evaluate", "real.csv", *arguments, "--id", "id", "--groups", "school")
        return json.loads(capsys.readouterr().out)

    return run


def test_a_failure_is_a_verdict_and_no_error(evaluate):
    report = evaluate("copy.csv")
    assert (report["risk"]["verdict"], report["utility"]["verdict"]) == ("fail", "pass")


def test_keys_sensitive_columns_and_a_hold_out(evaluate):
    options = "--keys sex,race --sensitive maths --holdout holdout.csv"
    risk = evaluate("good.csv", *options.split())["risk"]
    assert (risk["verdict"], risk["keys"], risk["sensitive"]) == (
        "pass",
        ["sex", "race"],
        ["maths"],
    )
    assert [c["name"] for c in risk["checks"] if c["status"] == "not run"] == ["match_risk"]


def test_an_unreadable_file_is_named(evaluate, tmp_path):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(CommandError, match=r"empty\.csv: The file is empty"):
        evaluate("good.csv", "empty.csv")
