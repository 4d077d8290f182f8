import hashlib
import io
import json

import numpy as np
import pandas as pd
import pytest

from synthweb.engine.table import storage
from tests.support.packages import contents_of, release_of
from tests.support.tables import table_of

ROWS = 400
SEED = 918_273_645
FORMATS = ["parquet", "stata", "spss", "sas"]
rng = np.random.default_rng(2)
SCORES = rng.normal(500, 40, ROWS).round().astype(int)
AWKWARD = {
    "student_id": [f"ZQ{number:07d}" for number in rng.permutation(ROWS)],
    "last_name": [f"Quixote{'abcdefghijklmnopqrst'[n % 20]}{n // 20 * 'x'}" for n in range(ROWS)],
    "school": np.repeat([f"{code:04d}" for code in range(1, 11)], 40),
    "nothing": [""] * ROWS,
    "grade": ["04"] * ROWS,
    "score": SCORES,
    "copy": SCORES,
    "born": (pd.Timestamp(2012, 1, 1) + pd.to_timedelta(rng.integers(0, 365, ROWS), "D")).strftime(
        "%m/%d/%Y"
    ),
    "active": rng.choice(["True", "False"], ROWS),
    "answer": ["Zebrawood"] * 2 + rng.choice(["=1+1", "None", "<b>x</b>"], ROWS - 2).tolist(),
}


def awkward_release(folder, **settings):
    return release_of(table_of(**AWKWARD), folder, SEED, groups=["school"], **settings)


@pytest.fixture(scope="module")
def contents(tmp_path_factory):
    return contents_of(
        awkward_release(tmp_path_factory.mktemp("run"), package={"formats": FORMATS})
    )


def frame_of(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def check_sums(contents):
    listed = dict(line.split("  ")[::-1] for line in contents["SHA256SUMS"].decode().splitlines())
    others = {name: content for name, content in contents.items() if name != "SHA256SUMS"}
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in others.items()}


def test_an_awkward_table_comes_out_right_with_default_settings(contents):
    file = frame_of(contents["data/synthetic_i2_s1.csv"])
    assert list(file) == [name for name in AWKWARD if name != "last_name"]
    assert file.student_id.str.startswith("SYN").all()
    assert sorted(file.school) == list(AWKWARD["school"])
    assert (set(file.nothing), set(file.grade)) == ({""}, {"04"})
    assert (file.score == file["copy"]).all()
    assert file.score.astype(int).mean() == pytest.approx(SCORES.mean(), abs=6)
    assert set(pd.to_datetime(file.born, format="%m/%d/%Y").dt.year) == {2012}
    assert set(file.active) == {"True", "False"}
    assert set(file.answer) == {"'=1+1", "None", "<b>x</b>"}


@pytest.mark.parametrize("secret", ["Quixote", "last_name", "Zebrawood", "ZQ0000", str(SEED)])
def test_nothing_confidential_is_in_any_file(contents, secret):
    assert [name for name, content in contents.items() if secret.encode() in content] == []


def test_every_file_has_its_checksum_and_its_nest(contents):
    check_sums(contents)
    manifest = json.loads(contents["manifest.json"])
    nests = [(file["imputation"], file["synthesis"]) for file in manifest["files"]]
    assert nests == [(1, 1), (1, 2), (2, 1), (2, 2)]
    for file in manifest["files"]:
        assert file["sha256"] == hashlib.sha256(contents[file["path"]]).hexdigest()
        assert file["rows"] == ROWS


def test_the_documents_say_what_was_done(contents):
    assert b"T  = ubar + a - w/r" in contents["README.md"]
    methods = contents["METHODS.md"].decode()
    assert "| school | group |" in methods
    assert "| score | synthesised |" in methods
    assert "outside data joined later" in methods.split("not preserved")[1]
    assert b"The same in every row: 04." in contents["CODEBOOK.md"]
    assert b"\\<b\\>x\\</b\\>" in contents["CODEBOOK.md"]


def test_the_codebook_describes_the_synthetic_files(contents):
    files = pd.concat(frame_of(content) for name, content in contents.items() if "data/" in name)
    codebook = frame_of(contents["codebook.csv"]).query("column == 'answer'")
    shares = dict(zip(codebook.value, codebook.share.astype(float), strict=True))
    assert shares == pytest.approx(files.answer.value_counts(normalize=True).to_dict(), abs=1e-6)
    scores = files.score.astype(int)
    summary = (
        f"| {scores.mean():.4g} | {scores.std(ddof=0):.4g} | {scores.min()} | {scores.max()} |"
    )
    assert summary in contents["CODEBOOK.md"].decode()


def test_one_seed_gives_the_same_bytes_in_every_format(contents, tmp_path):
    assert contents_of(awkward_release(tmp_path, package={"formats": FORMATS})) == contents


def test_writing_in_parts_changes_nothing(tmp_path, monkeypatch):
    settings = {"design": "full", "rows": 2_500, "imputations": 1}
    whole = contents_of(awkward_release(tmp_path / "whole", **settings))
    monkeypatch.setattr(storage, "CELLS_IN_A_PART", 1)
    assert contents_of(awkward_release(tmp_path / "parts", **settings)) == whole


def test_a_public_use_file_is_a_package_of_its_own(tmp_path):
    coarser = {"school": {"role": "drop"}, "copy": {"role": "drop"}, "score": {"round_to": 25}}
    selective = {"keys": ["active", "answer"], "public_use": coarser}
    release = awkward_release(tmp_path, design="selective", selective=selective)
    restricted, public = contents_of(release), contents_of(release / "public_use")
    check_sums(restricted)
    check_sums(public)
    file = frame_of(public["data/synthetic_i1_s1.csv"])
    assert not {"school", "copy"} & set(file)
    assert (file.score.astype(int) % 25 == 0).all()
    assert json.loads(public["manifest.json"])["design"]["groups"] == []
    for contents in (restricted, public):
        assert b"Most values are real" in contents["README.md"]
        assert b"Most values are real" in contents["TERMS.md"]
