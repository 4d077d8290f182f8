"""From an uploaded file, or a simulated one, to a kernel and its profile."""

import io
from collections.abc import Callable
from typing import Any

from synthweb.engine.account import Account, ChoiceNeeded
from synthweb.engine.pipeline.store import Store
from synthweb.engine.profile import profile_table
from synthweb.engine.profile.preview import preview_table
from synthweb.engine.read import read_file
from synthweb.engine.record import Record
from synthweb.engine.spec.reading import Reading
from synthweb.engine.table import Table, save_table

from .names import ACCOUNT, CATALOGUE, KERNEL, PREVIEW, PROFILE, UPLOAD


def work(
    step: str, store: Store, parameters: dict[str, Any], progress: Callable[[str, float], None]
) -> None:
    if step == "simulate":
        _simulate(store, parameters["students"])
        return
    reading = Reading.model_validate(parameters["reading"])
    catalogue = _contents(store, CATALOGUE) if CATALOGUE in store.names() else None
    try:
        # Readers seek, and a plain copy must not touch the disk.
        with io.BytesIO(_contents(store, UPLOAD)) as upload:
            table, account = read_file(upload, parameters["filename"], reading, catalogue)
    except ChoiceNeeded as choice:
        save_record(store, ACCOUNT, Account(layout=choice.layout))
        return
    save_record(store, ACCOUNT, account)
    progress("profile", 0.8)
    save_kernel(store, table)


def save_kernel(store: Store, table: Table, chosen_by: tuple[str, ...] = ()) -> None:
    with store.write(KERNEL) as stream:
        save_table(table, stream)
    save_record(store, PROFILE, profile_table(table).model_copy(update={"chosen_by": chosen_by}))
    save_record(store, PREVIEW, preview_table(table))


def save_record(store: Store, name: str, record: Record) -> None:
    with store.write(name) as stream:
        stream.write(record.model_dump_json().encode())


def _contents(store: Store, name: str) -> bytes:
    with store.read(name) as stream:
        return stream.read()


def _simulate(store: Store, students: int) -> None:
    from synthweb.sample import simulate_state_file

    with store.write(UPLOAD) as stream:
        stream.write(simulate_state_file(students, seed=1).to_csv(index=False).encode())
