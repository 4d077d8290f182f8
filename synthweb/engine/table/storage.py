"""Tables as Arrow streams, the form in which steps hand them to each other."""

import json
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any

import numpy as np
import pyarrow as pa

from .columns import CategoryColumn, Column, NumberColumn, TextColumn
from .table import Table

VERSION = 1
CELLS_IN_A_PART = 2_000_000
KINDS: dict[str, type[Column]] = {
    "category": CategoryColumn,
    "number": NumberColumn,
    "text": TextColumn,
}
WIDE_TYPES = {"codes": np.int32, "values": np.float64}


def save_table(table: Table, stream: IO[bytes]) -> None:
    arrays = {}
    descriptions = []
    for position, column in enumerate(table):
        description: dict[str, Any] = {"kind": next(k for k in KINDS if KINDS[k] is type(column))}
        for attribute in fields(column):
            value = getattr(column, attribute.name)
            if isinstance(value, np.ndarray | pa.Array):
                arrays[f"{position}.{attribute.name}"] = _narrowed(value)
            else:
                description[attribute.name] = value
        descriptions.append(description)
    metadata = {"version": str(VERSION), "columns": json.dumps(descriptions)}
    batch = pa.record_batch(arrays, metadata=metadata)
    rows = max(1_000, CELLS_IN_A_PART // max(len(descriptions), 1))
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(stream, batch.schema, options=options) as writer:
        for start in range(0, max(batch.num_rows, 1), rows):
            writer.write_batch(batch.slice(start, rows))


def load_table(stream: IO[bytes]) -> Table:
    reader = pa.ipc.open_stream(stream)
    pieces = reader.read_all().columns
    # Each column's pieces are let go as they are joined, so the table is never held twice.
    joined = (_joined(pieces.pop(0)) for _ in reader.schema)
    return _table(reader.schema, joined)


def load_parts(stream: IO[bytes]) -> Iterator[Table]:
    """The table's rows in order, a bounded number at a time."""
    for batch in pa.ipc.open_stream(stream):
        yield _table(batch.schema, iter(batch.columns))


def _narrowed(array: np.ndarray | pa.Array) -> np.ndarray | pa.Array:
    """In fewer bytes where that loses nothing, which is quicker to compress and encrypt."""
    if not isinstance(array, np.ndarray):
        return array
    if array.dtype.kind == "i":
        return array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))
    with np.errstate(over="ignore"):
        single = array.astype(np.float32)
    return single if ((single == array) | np.isnan(array)).all() else array


def _joined(pieces: pa.ChunkedArray) -> pa.Array:
    return pieces.chunk(0) if pieces.num_chunks == 1 else pieces.combine_chunks()


def _table(schema: pa.Schema, arrays: Iterator[pa.Array]) -> Table:
    descriptions: list[dict[str, Any]] = [
        {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
        for stored in json.loads(schema.metadata[b"columns"])
    ]
    for key, array in zip(schema.names, arrays, strict=True):
        position, attribute = key.split(".")
        if attribute in WIDE_TYPES:
            array = array.to_numpy().astype(WIDE_TYPES[attribute], copy=False)
        descriptions[int(position)][attribute] = array
    return Table(KINDS[description.pop("kind")](**description) for description in descriptions)
