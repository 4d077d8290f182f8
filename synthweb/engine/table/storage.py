"""Tables as Arrow streams, the form in which steps hand them to each other."""

import json
from dataclasses import fields
from typing import IO, Any

import numpy as np
import pyarrow as pa

from .columns import CategoryColumn, Column, NumberColumn, TextColumn
from .table import Table

KINDS: dict[str, type[Column]] = {
    "category": CategoryColumn,
    "number": NumberColumn,
    "text": TextColumn,
}


def save_table(table: Table, stream: IO[bytes]) -> None:
    arrays = {}
    descriptions = []
    for position, column in enumerate(table):
        description: dict[str, Any] = {"kind": next(k for k in KINDS if KINDS[k] is type(column))}
        for attribute in fields(column):
            value = getattr(column, attribute.name)
            if isinstance(value, np.ndarray | pa.Array):
                arrays[f"{position}.{attribute.name}"] = value
            else:
                description[attribute.name] = value
        descriptions.append(description)
    batch = pa.record_batch(arrays, metadata={"columns": json.dumps(descriptions)})
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(stream, batch.schema, options=options) as writer:
        writer.write_batch(batch)


def load_table(stream: IO[bytes]) -> Table:
    batch = pa.ipc.open_stream(stream).read_next_batch()
    descriptions = [
        {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
        for stored in json.loads(batch.schema.metadata[b"columns"])
    ]
    for key, array in zip(batch.schema.names, batch.columns, strict=True):
        position, attribute = key.split(".")
        descriptions[int(position)][attribute] = array if attribute == "text" else array.to_numpy()
    return Table(KINDS[description.pop("kind")](**description) for description in descriptions)
