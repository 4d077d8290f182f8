import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

MANAGE = Path(__file__).parents[3] / "manage.py"
OPTIONS = "--id student_id --groups district,school --imputations 2 --syntheses 2 --seed 7"


def manage(folder, arguments):
    command = [sys.executable, MANAGE, *arguments.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthesize")
    manage(folder, "sample state.csv --students 1200").check_returncode()
    manage(folder, f"synthesize state.csv --out one --workers 1 {OPTIONS}").check_returncode()
    return folder


def test_the_release_has_the_inputs_columns_and_spellings(folder):
    real = pd.read_csv(folder / "state.csv", dtype=str)
    paths = sorted((folder / "one/release/data").glob("*.csv"))
    assert [path.stem for path in paths] == [f"synthetic_i{i}_s{s}" for i in "12" for s in "12"]
    assert len({path.read_bytes() for path in paths}) == 4
    file = pd.read_csv(paths[0], dtype=str)
    assert list(file) == list(real)
    assert sorted(file.school) == sorted(real.school)
    package = b"".join(contents(folder / "one/release").values())
    assert not any(student.encode() in package for student in real.student_id[:200])
    assert b"state.csv" not in package
    assert "verdict" in json.loads((folder / "one/confidential/report.json").read_text())["risk"]


def test_one_seed_gives_the_same_bytes_on_any_number_of_workers(folder):
    manage(folder, f"synthesize state.csv --out two --workers 2 {OPTIONS}").check_returncode()
    assert contents(folder / "two") == contents(folder / "one")


def test_a_mistake_names_its_cause_and_writes_nothing(folder):
    failed = manage(folder, "synthesize state.csv --out three --groups School")
    assert failed.returncode == 1
    assert "Did you mean “school”" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not (folder / "three/release").exists()
