"""Columns whose type the source declares: Parquet, data frames and statistical files."""

from dataclasses import replace
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ..account import Layout
from ..errors import InputError
from ..spec.reading import ColumnType
from .cells import Cells, Sheet
from .limits import check_bytes, check_shape


def read_parquet(stream: IO[bytes]) -> Sheet:
    import pyarrow.parquet as parquet

    try:
        file = parquet.ParquetFile(stream)
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), "The unpacked file")
        table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError("The Parquet file is damaged or was cut short.") from None
    columns = [
        _with_labels(cells_from_array(field.name, array), field.metadata or {})
        for field, array in zip(table.schema, table.columns, strict=True)
        if not field.name.startswith("__index_level_")
    ]
    return Sheet(columns, Layout(format="Parquet"))


def array_of(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types
        return pa.array(series.astype("string"), from_pandas=True)


def cells_from_array(name: str, array: pa.Array | pa.ChunkedArray) -> Cells:
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType):
        raise InputError(f"Column “{name}” holds lists or records. Export it as plain columns.")
    declared = ColumnType.CATEGORY if pa.types.is_dictionary(array.type) else None
    if pa.types.is_null(array.type):
        array = array.cast(pa.string())
    if pa.types.is_float16(array.type):
        array = array.cast(pa.float32())
    encoded = array if declared else array.dictionary_encode()
    try:
        spellings, kind = _spell(encoded.dictionary)
    except pa.ArrowException:
        raise InputError(f"Column “{name}” holds binary data. Export it as text.") from None
    text = pa.DictionaryArray.from_arrays(encoded.indices, spellings.fill_null(""))
    cells = Cells.from_text(name, text).take(slice(None))
    return replace(cells, type=declared or kind)


def _spell(values: pa.Array) -> tuple[pa.Array, ColumnType | None]:
    kind = values.type
    if pa.types.is_boolean(kind):
        return pc.if_else(values, "True", "False"), ColumnType.CATEGORY
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        if getattr(kind, "tz", None):
            values = pc.local_timestamp(values)
        moments = values.cast(pa.timestamp("s"), safe=False)
        timed = pc.any(pc.not_equal(moments, pc.floor_temporal(moments, unit="day"))).as_py()
        return pc.strftime(moments, "%Y-%m-%d" + " %H:%M:%S" * bool(timed)), ColumnType.DATE
    if pa.types.is_time(kind):
        return pc.utf8_slice_codeunits(values.cast(pa.string()), 0, 8), None
    if pa.types.is_floating(kind):
        values = pc.if_else(pc.is_finite(values), values, None)
        whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(pc.abs(values), 2.0**53))
        integers = pc.if_else(whole, values, None).cast(pa.int64(), safe=False).cast(pa.string())
        # Stata keeps 3.76 in single precision, and it arrives as 3.759999990463257.
        single = values.cast(pa.float32(), safe=False)
        if pc.all(pc.equal(single, values)).as_py():
            values = single
        return pc.coalesce(integers, values.cast(pa.string())), ColumnType.NUMBER
    text = values.cast(pa.string())
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        exact = pc.all(pc.less(pc.abs(values.cast(pa.float64(), safe=False)), 1e15)).as_py()
        return text, ColumnType.NUMBER if exact else None
    return text, None


def _with_labels(cells: Cells, metadata: dict[bytes, bytes]) -> Cells:
    return replace(cells, label=metadata.get(b"label", b"").decode(errors="replace"))
