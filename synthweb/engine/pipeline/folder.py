"""A run's results as a folder: `release` to hand out, and `confidential` to keep."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj

from ..errors import InputError
from .run import RELEASE, REPORT, SUMMARY, Run
from .store import FolderStore

PARTS = ("release", "confidential")


def check_unused(folder: Path) -> None:
    for part in PARTS:
        if (folder / part).exists():
            raise InputError(
                f"{folder / part} exists already. Choose another folder, or remove it."
            )


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A private folder that is removed whatever happens, on the same disk as the results."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".working-") as scratch:
        yield Path(scratch)


def write_results(run: Run, folder: Path) -> None:
    """Each part appears whole or not at all. A store in `scratch_in` gives up its package."""
    check_unused(folder)
    sources = {name: name for name in run.store.names() if name.startswith(RELEASE)}
    sources |= {"confidential/report.json": REPORT, "confidential/plan.json": SUMMARY}
    with scratch_in(folder) as scratch:
        (scratch / "confidential").mkdir(mode=0o700)
        staged = FolderStore(scratch)
        for name, source in sources.items():
            if isinstance(run.store, FolderStore) and name.startswith(RELEASE):
                os.renames(run.store.folder / source, scratch / name)
                continue
            with run.store.read(source) as stream, staged.write(name) as copy:
                copyfileobj(stream, copy)
        spec = run.spec.model_dump(mode="json", exclude_defaults=True)
        with staged.write("confidential/run.json") as stream:
            stream.write(json.dumps({"seed": run.seed, "spec": spec}, indent=2).encode())
        for part in reversed(PARTS):
            (scratch / part).rename(folder / part)
