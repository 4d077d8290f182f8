"""A run's files as each released version stored them. Never make an archive again: add one."""

import zipfile
from pathlib import Path

import pytest

from synthweb.api import pool
from synthweb.engine.evaluate.report import OVERVIEW, Overview, Report
from synthweb.engine.pipeline.execute import run_step
from synthweb.engine.pipeline.run import PROFILE, REPORT, Run
from synthweb.engine.pipeline.steps import steps_for
from synthweb.engine.pipeline.store import FolderStore
from synthweb.engine.profile import Profile
from synthweb.engine.spec import Spec

# The slope of score on prior and its standard error, as that version pooled them.
POOLED = {"0.1.0": (0.5623080332306382, 0.07220087387836217)}


@pytest.fixture(params=POOLED)
def version(request):
    return request.param


@pytest.fixture
def run(version, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name(f"{version}.zip")) as archive:
        archive.extractall(tmp_path)
    spec = Spec.model_validate_json((tmp_path / "spec.json").read_bytes())
    return Run(spec, 1, FolderStore(tmp_path))


def test_its_package_pools_as_it_did(run, version):
    slope = pool(run.store.folder / "release", "score", ["prior"]).loc["prior"]
    assert (slope.estimate, slope.se) == pytest.approx(POOLED[version])


def test_its_records_and_tables_open(run):
    assert run.load(PROFILE, Profile).rows == run.load(REPORT, Report).rows == run.real.rows == 120
    assert run.load(OVERVIEW, Overview).fitness == run.load(REPORT, Report).fitness
    assert [file.table.rows for file in run.files()] == [120] * 4
    assert len(run.logs()) == 2


def test_a_run_that_it_began_can_be_finished(run):
    first = run.store.folder / "release/data/synthetic_i1_s1.csv"
    released = first.read_bytes()
    first.unlink()
    for step in steps_for(run.spec)[2:]:
        run_step(step.name, run, lambda stage, done: None)
    assert first.read_bytes() == released
    assert run.load(REPORT, Report).files == 4
