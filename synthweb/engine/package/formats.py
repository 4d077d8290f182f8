"""The files as Parquet, Stata, SPSS and SAS transport, with their labels."""

import io
import json
import re
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..names import vocabulary
from ..spec.packaging import FileFormat
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from .variables import Variable

MARK = "SYNTHETIC DATA: not real records"
PARTLY = "PARTLY SYNTHETIC DATA: some values replaced"
# These formats record when they were written, which would make two runs of one seed differ.
WRITTEN = datetime(2000, 1, 1)
LONGEST_SAS_FORMAT = 32
_RESERVED = vocabulary(
    """all and by eq ge gt le lt ne not or to with aggregate array boolean break byte case catch
    class colvector complex const continue default delegate delete do double else eltypedef end enum
    explicit export external float for friend function global goto if in inline int local long null
    pragma protected quad rowvector short strl typedef typename using virtual"""
)


@dataclass(frozen=True)
class _Typed:
    """A column in a type that the formats share. `labels` are those of the values it holds."""

    name: str
    label: str
    values: pa.Array
    labels: dict[Any, str] = field(default_factory=dict)
    missing: tuple[Any, ...] = ()


_Columns = dict[str, _Typed]


@dataclass(frozen=True)
class Format:
    program: str
    folder: str
    extension: str
    longest_name: int | None
    writer: Callable[[Iterator[_Columns], str], Iterator[bytes]]

    @property
    def description(self) -> str:
        return (
            f"The same files for {self.program}. Where a number column has codes, they are in a "
            "column beside it whose name ends in _code"
        )

    def names(self, names: Iterable[str]) -> dict[str, str]:
        if self.longest_name is None:
            return {name: name for name in names}
        return legal_names(names, self.longest_name)

    def chunks(
        self, parts: Iterable[Table], variables: Sequence[Variable], mark: str
    ) -> Iterator[bytes]:
        """One file. `variables` describe all the files, so that each has the same columns."""

        def named(part: Table) -> _Columns:
            columns = [typed for variable in variables for typed in _typed(variable, part)]
            # The table's own columns choose first, so that their names are those in the codebook.
            names = self.names(dict.fromkeys([*part.names, *(typed.name for typed in columns)]))
            return {names[typed.name]: typed for typed in columns}

        return self.writer(map(named, parts), mark)


def legal_names(names: Iterable[str], longest: int) -> dict[str, str]:
    """Names that Stata, SPSS and SAS accept, distinct even when letter case is ignored."""
    wanted = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        legal = re.sub(r"\W+", "_", letters).strip("_")
        if not legal[:1].isalpha() or legal.lower() in _RESERVED or re.fullmatch(r"str\d+", legal):
            legal = f"v_{legal}".rstrip("_")
        wanted[name] = legal[:longest].rstrip("_")
    chosen: dict[str, str] = {}
    taken = set()
    for name in sorted(wanted, key=lambda name: wanted[name] != name):
        legal, number = wanted[name], 1
        while legal.lower() in taken:
            number += 1
            legal = f"{wanted[name][: longest - len(str(number)) - 1]}_{number}"
        taken.add(legal.lower())
        chosen[name] = legal
    return chosen


def _is_numeric(column: Column) -> bool:
    """Labelled whole numbers are written as numbers, which alone Stata can label."""
    if isinstance(column, CategoryColumn) and column.value_labels:
        return all(re.fullmatch(r"0|-?[1-9]\d{0,8}", level) for level in column.levels)
    return isinstance(column, NumberColumn)


def _typed(variable: Variable, table: Table) -> list[_Typed]:
    column, labels = table[variable.name], variable.value_labels
    if not isinstance(column, NumberColumn):
        values, missing = column.spell(), tuple(variable.codes)
        if not _is_numeric(variable.column):
            return [_Typed(column.name, column.label, values, labels, missing)]
        numbered, codes = {int(key): labels[key] for key in labels}, tuple(map(int, missing))
        return [_Typed(column.name, column.label, values.cast(pa.int32()), numbered, codes)]

    of_numbers = {float(k): text for k, text in labels.items() if k not in column.levels}
    typed = [_Typed(column.name, column.label, column.typed(), of_numbers)]
    if variable.codes:
        codes_held = np.full(len(column), BLANK) if column.codes is None else column.codes
        name = f"{column.name}_code"
        while name in table:
            name += "_code"
        reasons = CategoryColumn(name=name, codes=codes_held, levels=column.levels).spell()
        of_codes = {code: text for code, text in labels.items() if code in column.levels}
        typed.append(_Typed(name, f"Why {column.name} has no value", reasons, of_codes))
    return typed


def _parquet(parts: Iterator[_Columns], mark: str) -> Iterator[bytes]:
    import pyarrow.parquet as parquet

    first, buffer = next(parts), io.BytesIO()
    fields = [
        pa.field(name, typed.values.type).with_metadata(
            {"label": typed.label, "value_labels": json.dumps(typed.labels)}
        )
        for name, typed in first.items()
    ]
    schema = pa.schema(fields, metadata={"synthetic": mark})
    with parquet.ParquetWriter(buffer, schema) as writer:
        for columns in chain([first], parts):
            writer.write_table(pa.table([t.values for t in columns.values()], schema=schema))
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _whole(
    write: Callable[[_Columns, str], bytes],
) -> Callable[[Iterator[_Columns], str], Iterator[bytes]]:
    """For the libraries that need all of a file in memory."""

    def writer(parts: Iterator[_Columns], mark: str) -> Iterator[bytes]:
        every = list(parts)
        joined = {
            name: replace(typed, values=pa.chunked_array([part[name].values for part in every]))
            for name, typed in every[0].items()
        }
        yield write(joined, mark)

    return writer


def _frame(columns: _Columns) -> Any:
    arrays = {
        name: typed.values.fill_null("") if typed.values.type == pa.string() else typed.values
        for name, typed in columns.items()
    }
    # pyreadstat writes times that are counted in seconds as 1970.
    frame = pa.table(arrays).to_pandas(timestamp_as_object=True)
    # The writers go cell by cell, which is slow through Arrow's strings.
    text = [name for name, values in arrays.items() if values.type == pa.string()]
    return frame.astype(dict.fromkeys(text, object))


def _variable_labels(columns: _Columns, longest: int) -> dict[str, str]:
    """A renamed column without a label is labelled with its real name."""
    labels = {name: t.label or t.name * (t.name != name) for name, t in columns.items()}
    return {name: _clip(label, longest) for name, label in labels.items()}


def _clip(text: str, longest: int) -> str:
    return text.encode()[:longest].decode(errors="ignore")


def _stata(columns: _Columns, mark: str) -> bytes:
    frame = _frame(columns)
    dates = {
        name: "td" if typed.values.type == pa.date32() else "tc"
        for name, typed in columns.items()
        if pa.types.is_temporal(typed.values.type)
    }
    labels = {
        name: {int(value): text for value, text in typed.labels.items() if value % 1 == 0}
        for name, typed in columns.items()
        if typed.labels and typed.values.type != pa.string()
    }
    buffer = io.BytesIO()
    frame.astype(dict.fromkeys(dates, "datetime64[s]")).to_stata(
        buffer,
        version=118,
        write_index=False,
        time_stamp=WRITTEN,
        data_label=mark,
        convert_dates=dates,
        variable_labels=_variable_labels(columns, 80),
        value_labels=labels,
    )
    return buffer.getvalue()


def _spss(columns: _Columns, mark: str) -> bytes:
    labels = {
        name: {value: _clip(text, 120) for value, text in typed.labels.items()}
        for name, typed in columns.items()
        if typed.labels
    }
    # SPSS lets a column declare three missing values, of up to eight bytes each.
    missing = {
        name: list(typed.missing)
        for name, typed in columns.items()
        if 0 < len(typed.missing) <= 3 and all(len(str(c).encode()) <= 8 for c in typed.missing)
    }
    options = {"variable_value_labels": labels, "missing_ranges": missing, "row_compress": True}
    data = _readstat("write_sav", columns, file_label=mark, **options)
    return data[:92] + WRITTEN.strftime("%d %b %y%H:%M:%S").encode() + data[109:]


def sas_formats(variables: Sequence[Variable]) -> bytes | None:
    """A transport file holds no value labels, so they go in a table that SAS makes formats of."""
    names = legal_names((variable.name for variable in variables), LONGEST_SAS_FORMAT - 2)
    rows = [
        (f"{names[variable.name]}F", "N" if _is_numeric(variable.column) else "C", value, label)
        for variable in variables
        for value, label in variable.value_labels.items()
        if not (isinstance(variable.column, NumberColumn) and value in variable.codes)
    ]
    headings = zip(("FMTNAME", "TYPE", "START", "LABEL"), zip(*rows, strict=True), strict=False)
    columns = {name: _Typed(name, "", pa.array(values)) for name, values in headings}
    return _sas(columns, "Value labels", "FORMATS") if rows else None


def _sas(columns: _Columns, mark: str, name: str = "SYNTHETIC") -> bytes:
    data = _readstat(
        "write_xport", columns, file_label=mark, table_name=name, file_format_version=8
    )
    header = re.sub(rb"\d\d[A-Z]{3}\d\d(:\d\d){3}", b"01JAN00:00:00:00", data[:560])
    return header + data[560:]


def _readstat(writer: str, columns: _Columns, **options: Any) -> bytes:
    import pyreadstat

    with tempfile.TemporaryDirectory() as folder:  # the library writes only to a path
        path = Path(folder) / "synthetic"
        labels = _variable_labels(columns, 255)
        write = getattr(pyreadstat, writer)
        write(_frame(columns), path, column_labels=labels, **options)
        return path.read_bytes()


FORMATS = {
    FileFormat.PARQUET: Format("Parquet readers", "parquet", "parquet", None, _parquet),
    FileFormat.STATA: Format("Stata", "stata", "dta", 32, _whole(_stata)),
    FileFormat.SPSS: Format("SPSS", "spss", "sav", 64, _whole(_spss)),
    FileFormat.SAS: Format("SAS", "sas", "xpt", 32, _whole(_sas)),
}
