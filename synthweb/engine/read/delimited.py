"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4.dammit import UnicodeDammit

from ..account import Layout
from ..errors import InputError, Problem
from ..spec.reading import Reading
from .cells import Cells, Sheet, matching
from .header import HEAD_ROWS, MOST_NOTES, header_row_of, names_in
from .limits import check_shape
from .separators import check_one_column, find_separator

USUAL_ENCODINGS = ["utf-8", "windows-1252"]
STAND_IN = "\x1f"
HEAD_BYTES = 4 << 20
BLOCK_BYTES = 8 << 20
# Rules under the names, page numbers, and what systems write at the end of a file.
_FURNITURE = re.compile(r"(?i)([-=+|]{5,}|page \d+( of \d+)?)?")
_NOTE = re.compile(r"(?i)[^\W\d]{2} +\S|^\W*(totals?|end|eof|trl|trailer|footer)\b|^\(\d+ rows?")


# A line of another width, and how many rows of the table are above it.
_Ragged = tuple[arrow_csv.InvalidRow, int]


@dataclass(frozen=True)
class _Head:
    """The first records, and the line on which each ends."""

    records: list[list[str]]
    last_lines: list[int]


def read_delimited(stream: IO[bytes], reading: Reading) -> Sheet:
    text, encoding = _decode(stream.read(), reading.encoding)
    data, text = text.encode(), text[:HEAD_BYTES]
    separator = written = reading.separator or find_separator(text)
    if len(written) > 1:  # the parsers take a single character
        data, separator = data.replace(written.encode(), STAND_IN.encode()), STAND_IN
    head = _head(data, separator, HEAD_ROWS + (reading.header_row or 0))
    header_row = header_row_of(head.records, reading)
    body = [record for record in head.records[header_row:] if any(map(str.strip, record))]
    names = (
        names_in(head.records, header_row) if header_row else [""] * len(body[0] if body else "")
    )
    if not body:
        raise InputError("The file has column names but no rows.")
    names = _fit_names(names, body)
    check_shape(0, len(names))
    if len(names) == 1 and not reading.separator:
        check_one_column(names[0], [record[0] for record in body])

    layout = Layout(format="text", encoding=encoding, separator=written, header_row=header_row)
    sheet = Sheet([], layout)
    if not (reading.encoding or encoding.startswith("utf")):
        sheet.note(f"The text is read as {encoding}. If letters look wrong, set reading.encoding.")
    skipped = head.last_lines[header_row - 1] if header_row else 0
    table, ragged = _parse(data, separator, skipped, len(names), body)
    _check_ragged(table, ragged, sheet, reading.skip_last_rows or 0)
    _check_last_quotation(data, table, skipped)
    for name in names:
        sheet.columns.append(_unwrapped(Cells.from_text(name.strip(), table.column(0))))
        table = table.remove_column(0)
    return sheet


def _decode(data: bytes, wanted: str | None) -> tuple[str, str]:
    decoded = UnicodeDammit(data, [wanted] if wanted else [], user_encodings=USUAL_ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    unfit = decoded.contains_replacement_characters or "\0" in text[:4]
    if unfit or (wanted and encoding != wanted.lower()):
        message = (
            f"The file is not text in {wanted or 'a usual encoding'}. "
            "Set reading.encoding to the encoding that it was saved in."
        )
        raise InputError([Problem(message, "reading.encoding")])
    return text, encoding


def _head(data: bytes, separator: str, rows: int) -> _Head:
    lines = io.TextIOWrapper(io.BytesIO(data[:HEAD_BYTES]), "utf-8", "ignore", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    head = _Head([], [])
    try:
        for record in islice(reader, rows):
            head.records.append(record)
            head.last_lines.append(reader.line_num)
    except csv.Error:
        line = head.last_lines[-1] + 1 if head.records else 1
        raise InputError(
            f"Line {line:,} opens a quotation mark that is never closed, or is not part of a table."
        ) from None
    return head


def _unwrapped(cells: Cells) -> Cells:
    """Without the marks that make a spreadsheet keep leading zeros, and without single quotes."""
    if not matching(cells.spellings[:HEAD_ROWS], "['=].*").any():
        return cells
    wrapped = r"""^(?:="(.*)"|'(\d[\d.-]*))$"""
    if re.fullmatch("'.*'", cells.name):
        cells, wrapped = replace(cells, name=cells.name[1:-1]), "^'(.*)'()$"
    return replace(cells, spellings=pc.replace_substring_regex(cells.spellings, wrapped, r"\1\2"))


def _fit_names(names: list[str], body: list[list[str]]) -> list[str]:
    """Allow a separator at the end of the header alone, or of every row but the header."""
    width = Counter(map(len, body)).most_common(1)[0][0]
    if width < len(names) and not any(names[width:]):
        return names[:width]
    if width > len(names) and not any(any(record[len(names) :]) for record in body):
        return names + [""] * (width - len(names))
    return names


def _parse(
    data: bytes, separator: str, skipped: int, width: int, body: list[list[str]]
) -> tuple[pa.Table, list[_Ragged]]:
    mark = separator.encode()
    if mark + b' "' in data[:HEAD_BYTES] and mark + b'"' not in data[:HEAD_BYTES]:
        data = data.replace(mark + b' "', mark + b'"')  # Arrow takes quotes only after a separator

    ragged: list[_Ragged] = []
    left_out = count()

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        rows_above = row.number - skipped - 1 - next(left_out)
        if not _FURNITURE.fullmatch(row.text.strip(f" \t\f\0\x1a`{separator}")):
            ragged.append((row, rows_above))
        return "skip" if len(ragged) <= MOST_NOTES else "error"

    types = {str(position): _storage(body, position) for position in range(width)}
    batches, rows = [], 0
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                column_names=[*types], skip_rows=skipped, block_size=BLOCK_BYTES, use_threads=False
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
        ):
            batches.append(batch)
            rows += batch.num_rows
            check_shape(rows, width)
    except pa.ArrowInvalid:  # its text quotes the row
        if not ragged:
            raise InputError(
                f"A quotation mark after line {skipped + rows:,} is never closed."
            ) from None
        raise _ragged_error(ragged[0][0], last=False) from None
    schema = pa.schema(types)
    return pa.Table.from_batches(batches, schema), ragged


def _storage(body: list[list[str]], position: int) -> pa.DataType:
    """A dictionary, unless the first rows suggest that values do not repeat."""
    sample = [record[position] for record in body if position < len(record) and record[position]]
    distinct = len(sample) > 50 and len(set(sample)) > 0.97 * len(sample)
    return pa.string() if distinct else pa.dictionary(pa.int32(), pa.string())


def _check_ragged(table: pa.Table, ragged: list[_Ragged], sheet: Sheet, unwanted: int) -> None:
    """Lines of another width are notes if they are words under the table, and faults otherwise."""
    for row, rows_above in ragged:
        after = table.slice(max(0, rows_above), MOST_NOTES)
        last = not any(any(record.values()) for record in after.to_pylist())
        width = row.expected_columns
        narrow = row.actual_columns <= max(1 + (width > 4), width // 3)
        counts_rows = re.fullmatch(rf"\D*0*{rows_above}", row.text.strip()) is not None
        note = narrow and "\n" not in row.text and (counts_rows or _NOTE.search(row.text))
        if not (last and (note or len(ragged) <= unwanted)):
            raise _ragged_error(row, last)
    if ragged:
        sheet.lines_left_out = len(ragged)
        sheet.note(f"Notes under the table, from line {ragged[0][0].number:,}, are left out.")


def _check_last_quotation(data: bytes, table: pa.Table, skipped: int) -> None:
    """Arrow closes an open quotation at the end of the file, swallowing the rows after it."""
    final = table.column(table.num_columns - 1)[-1].as_py().encode() if table.num_rows else b""
    if final and data.endswith(b'"' + final.replace(b'"', b'""')):
        raise InputError(
            f"Line {skipped + table.num_rows:,} opens a quotation mark that is never closed. "
            "The file may have been cut short."
        )


def _ragged_error(row: arrow_csv.InvalidRow, last: bool) -> InputError:
    fields = "field" if row.actual_columns == 1 else "fields"
    found = (
        f"Line {row.number:,} has {row.actual_columns:,} {fields} where the table has "
        f"{row.expected_columns:,} columns."
    )
    if last and row.actual_columns < row.expected_columns:
        advice = (
            "The file seems to have been cut short: export it again. If the line is no record, "
            "set reading.skip_last_rows."
        )
        return InputError([Problem(f"{found} {advice}", "reading.skip_last_rows")])
    advice = "Look on that line for a stray separator or quotation mark, or set reading.separator."
    return InputError([Problem(f"{found} {advice}", "reading.separator")])
