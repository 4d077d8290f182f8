"""Earlier releases about the same people, as a run finds them in its store.

Each is a folder of EARLIER. It holds the package's CSV files, which outlive their dataset, and the
real table that they were made from, unless that has been destroyed.
"""

import io
from functools import partial

from ...pipeline.run import Run
from ...read import read_file
from ...spec.reading import Reading
from ..report import EARLIER, EARLIER_REAL
from .align import named_like
from .coding import Coder
from .sample import Sample
from .shelf import Shelf
from .study import Release


def earlier_releases(run: Run, coder: Coder, shelf: Shelf) -> tuple[Release, ...]:
    names = [name for name in run.store.names() if name.startswith(EARLIER)]
    files = [name for name in names if name.endswith(".csv")]

    def load(path: str) -> Sample:
        with run.store.read(path) as stream:
            table, _ = read_file(io.BytesIO(stream.read()), path, Reading())
        return coder.sample(named_like(run.real, table))

    releases = []
    for folder in dict.fromkeys(path.rpartition("/")[0] for path in files):
        paths = [path for path in files if path.startswith(f"{folder}/")]
        real = None
        if (source := f"{folder}/{EARLIER_REAL}") in names:
            real = coder.sample(named_like(run.real, run.load_table(source)))
        releases.append(Release(real, shelf.files([partial(load, path) for path in paths])))
    return tuple(releases)
