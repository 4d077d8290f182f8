"""Packages in a folder."""

from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.pipeline.store import FolderStore
from synthweb.engine.spec import parse_spec


def release_of(table, folder, seed=1, **settings):
    """The folder that researchers would receive, made without the evidence."""
    spec = parse_spec({"imputations": 2, "syntheses": 2, "cycles": 2, **settings})
    run_locally(table, spec, seed, FolderStore(folder), skip=(Stage.CONTROL, Stage.EVALUATE))
    return folder / "release"


def contents_of(release):
    files = (path for path in release.rglob("*") if path.is_file())
    return {path.relative_to(release).as_posix(): path.read_bytes() for path in files}
