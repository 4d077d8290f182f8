"""SAS, Stata and SPSS files, with their labels and declared missing values."""

import io
import re
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..account import Layout
from ..errors import InputError, Problem
from ..spec.reading import ColumnType, Reading
from .cells import Cells, Sheet, flags
from .limits import check_shape
from .typed import array_of, cells_from_array

TRANSPORT_RECORD = 80
READERS = {
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
    "Stata": "read_dta",
    "SPSS": "read_sav",
    "SPSS portable": "read_por",
}
_NO_ANSWER = re.compile(
    r"(?i)\b(refus\w+|missing|unknown|skip\w*|n/a|dk|(do ?n.t|does ?n.t) (know|apply)|"
    r"no (answer|response|score)|not (applicable|ascertained|asked|tested)|inapplicable)\b"
)


def read_statistical(
    stream: IO[bytes], kind: str, reading: Reading, catalogue: bytes | None
) -> Sheet:
    import pyreadstat

    if kind == "SAS transport":  # it states no number of rows, but is made of whole records
        if stream.seek(0, io.SEEK_END) % TRANSPORT_RECORD:
            raise InputError("The SAS transport file was cut short.")
        stream.seek(0)
    read = getattr(pyreadstat, READERS[kind])
    options: dict[str, Any] = {}
    if kind in ("SAS", "Stata", "SPSS"):
        options["user_missing"] = True
    if reading.encoding and kind != "SPSS portable":
        options["encoding"] = reading.encoding
    try:
        _, about = read(stream, metadataonly=True, **options)
        check_shape(about.number_rows or 0, about.number_columns)
        stated_rows = about.number_rows
        stream.seek(0)
        frame, about = read(stream, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        message = (
            f"The {kind} file is damaged or was cut short, or its text is in an encoding that it "
            "does not declare, which reading.encoding can give."
        )
        raise InputError([Problem(message, "reading.encoding")]) from None
    if stated_rows and len(frame) < stated_rows:
        raise InputError(f"The file ends after {len(frame):,} of its {stated_rows:,} rows.")
    check_shape(*frame.shape)

    value_labels = about.variable_value_labels
    if catalogue and kind.startswith("SAS"):
        value_labels = _catalogue_labels(catalogue, about)
    columns = [
        _cells(name, series, about, value_labels.get(name, {})) for name, series in frame.items()
    ]
    return Sheet(columns, Layout(format=kind))


def _catalogue_labels(catalogue: bytes, about: Any) -> dict[str, dict]:
    import pyreadstat

    try:
        _, formats = pyreadstat.read_sas7bcat(io.BytesIO(catalogue))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError("The SAS format catalogue cannot be read.") from None
    # A variable may give its format a width, as in "SEXF8.".
    labels = {name.rstrip(".").upper(): found for name, found in formats.value_labels.items()}
    return {
        name: labels.get((used or "").upper().rstrip(".0123456789"), {})
        for name, used in about.original_variable_types.items()
    }


def _cells(name: str, series: Any, about: Any, labels: dict) -> Cells:
    is_text = about.readstat_variable_types[name] == "string"
    special = about.missing_user_values.get(name, [])
    marked = series.isin(special).to_numpy()
    cells = cells_from_array(name, array_of(series.mask(marked).infer_objects()))
    codes = [f".{letter}" for letter in special]
    if special:  # .A to .Z, which arrive as bare letters among the numbers
        rows = cells.rows.astype(np.int32)
        rows[marked] = [len(cells.spellings) + special.index(letter) for letter in series[marked]]
        spellings = pa.concat_arrays([cells.spellings, pa.array(codes)])
        cells = replace(cells, rows=rows, spellings=spellings)
    for span in about.missing_ranges.get(name, []):
        codes += _declared_missing(cells, span["lo"], span["hi"])

    value_labels = {_spell_key(key, is_text): str(text) for key, text in labels.items()}
    answers = cells.filled & ~cells.among(codes)
    all_labelled = answers.any() and cells.among(value_labels)[answers].all()
    if not all_labelled:  # among amounts, a label such as "Refused" marks a code
        codes += [code for code, label in value_labels.items() if _NO_ANSWER.search(label)]
    return replace(
        cells,
        label=about.column_names_to_labels.get(name) or "",
        value_labels=value_labels,
        codes=tuple(dict.fromkeys(codes)),
        type=ColumnType.CATEGORY if all_labelled else cells.type,
    )


def _declared_missing(cells: Cells, low: Any, high: Any) -> list[str]:
    if isinstance(low, str):
        return [low, high]
    if cells.type != ColumnType.NUMBER:
        return []
    values = flags(pc.if_else(cells.filled, cells.spellings, None).cast(pa.float64()))
    return cells.spellings.filter((values >= low) & (values <= high)).to_pylist()


def _spell_key(key: Any, is_text: bool) -> str:
    if isinstance(key, str):
        return key.strip() if is_text or key.isdigit() else f".{key}"
    return str(int(key)) if float(key).is_integer() else str(key)
