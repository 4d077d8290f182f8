"""From an uploaded file, or a simulated one, to a kernel and its profile."""

import io
from collections.abc import Callable
from typing import Any

from synthweb.engine.pipeline.store import Store
from synthweb.engine.profile import profile_table
from synthweb.engine.read import read_table
from synthweb.engine.spec.reading import Reading
from synthweb.engine.table import save_table

from .names import KERNEL, PROFILE, UPLOAD


def work(
    step: str, store: Store, parameters: dict[str, Any], progress: Callable[[str, float], None]
) -> None:
    if step == "simulate":
        _simulate(store, parameters["students"])
        return
    with store.read(UPLOAD) as stream:
        # Readers seek, and a plain copy must not touch the disk.
        upload = io.BytesIO(stream.read())
    progress("read", 0.1)
    table = read_table(upload, parameters["filename"], Reading())
    del upload
    progress("profile", 0.6)
    with store.write(KERNEL) as stream:
        save_table(table, stream)
    with store.write(PROFILE) as stream:
        stream.write(profile_table(table).model_dump_json().encode())


def _simulate(store: Store, students: int) -> None:
    from synthweb.sample import simulate_state_file

    with store.write(UPLOAD) as stream:
        stream.write(simulate_state_file(students, seed=1).to_csv(index=False).encode())
