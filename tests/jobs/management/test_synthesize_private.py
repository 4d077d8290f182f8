import json

import pytest
from django.core.management import CommandError, call_command

from tests.support.private import DOMAIN, survey


@pytest.fixture
def synthesize(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    survey(1500).to_csv("survey.csv", index=False)
    (tmp_path / "domain.json").write_text(json.dumps(DOMAIN), encoding="utf-8-sig")
    (tmp_path / "spec.toml").write_text('[privacy]\nmethod = "aim"\nepsilon = 2\ndelta = 1e-7\n')
    return lambda line: call_command("synthesize", "survey.csv", "--out", "out", *line.split())


def test_options_complete_a_spec_and_imputations_are_ignored(synthesize, tmp_path):
    options = "--method mst --domain domain.json --syntheses 2 --imputations 3 --seed 1"

    synthesize(f"--spec spec.toml {options}")

    manifest = json.loads((tmp_path / "out/release/manifest.json").read_text())
    paths = [file["path"] for file in manifest["files"]]
    assert paths == ["data/synthetic_i1_s1.csv", "data/synthetic_i1_s2.csv"]
    stated = {"method": "mst", "epsilon": 2, "delta": 1e-7, "unit": "row", "rows_per_person": 1}
    assert manifest["design"]["privacy"] == stated


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method mst", "needs --epsilon and --domain"),
        ("--epsilon 1 --domain domain.json", "need a private --method"),
        ("--spec spec.toml --method cart", "need a private --method"),
        ("--method mst --epsilon 1 --domain survey.csv", "survey.csv is not valid JSON"),
        ("--method mst --epsilon 1 --delta 0.5 --domain domain.json", "privacy.delta"),
    ],
)
def test_a_budget_is_never_ignored_or_guessed(synthesize, tmp_path, options, message):
    with pytest.raises(CommandError, match=message):
        synthesize(options)
    assert not (tmp_path / "out/release").exists()
