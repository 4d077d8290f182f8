"""Find the table among the titles, notes and totals that people put around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa

from ..errors import InputError, Problem
from ..spec.reading import Reading
from .cells import Cells, Sheet, matching, tidy
from .codes import EMPTY_AMONG_NUMBERS, GRADES, KNOWN_CODES

HEAD_ROWS = 200
MOST_NOTES = 20
_VALUE = r"[-+($]?\d[\d.,:/ -]*[%)]?"
_TOTAL = r"(grand |state |overall )?(totals?|sum)( all)?:?|all (students|schools|rows)"
_UNIT = r"[(\[].*[)\]]|units?|%|\{.*\}"


def _find_header(head: Sequence[Sequence[str]]) -> int:
    """The row, from 1, with the most different names among those that fill the table's width."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    written = [index for index, cells in enumerate(filled) if cells]
    if not written:
        raise InputError("The file is empty.")
    length = Counter(len(head[index]) for index in written[len(written) // 3 :]).most_common(1)
    width = sorted(len(filled[index]) for index in written)[len(written) * 3 // 4]
    wide = [
        index
        for index in written
        if len(filled[index]) >= max(min(width, 2), width * 0.6)
        and len(head[index]) >= length[0][0] - 1
    ] or written
    has_values = {index: any(map(_is_value, filled[index])) for index in wide}
    # Details of the export, such as its date, can be as wide as a narrow table. A gap ends them.
    for place, index in enumerate(wide[:MOST_NOTES]):
        if place and not filled[index - 1] and not has_values[index]:
            below = wide[place + 1 : place + 4]
            if below and all(has_values[row] for row in below) and width <= 3:
                wide = wide[place:]
                break
    above_data = list(takewhile(lambda index: not has_values[index], wide))
    if not 0 < len(above_data) < min(len(wide), 8):
        return wide[0] + 1
    return max(above_data, key=lambda index: len(set(filled[index]))) + 1


def header_row_of(head: Sequence[Sequence[str]], reading: Reading) -> int:
    """The row of column names that the steward gave, or else the one that is found."""
    row = _find_header(head) if reading.header_row is None else reading.header_row
    if row > len(head) or not head:
        message = f"The file ends before row {row or 1}."
        raise InputError([Problem(message, "reading.header_row")])
    if reading.header_row is None:
        _check_header(head[row - 1], head[row:], row)
    return row


def _check_header(names: Sequence[str], below: Sequence[Sequence[str]], row: int) -> None:
    """Refuse a first record as column names, which would also put its values in a package."""
    numeric = [index for index, name in enumerate(names) if _is_value(name)]
    years = all(re.fullmatch(r"(19|20)\d\d([-/]\d+)?|\d\d?", names[i].strip()) for i in numeric)
    recurring = sum(
        any(index < len(record) and record[index] == name for record in below)
        for index, name in enumerate(names)
        if name.strip() and not all(record == names for record in below if name in record)
    )
    all_values = len(numeric) == sum(bool(name.strip()) for name in names)
    if (numeric and (all_values or (not years and recurring))) or recurring > max(
        1, len(names) / 2
    ):
        message = (
            f"Row {row} holds values, not column names. Set reading.header_row to the row that "
            "has the names, or to 0 if there is none."
        )
        raise InputError([Problem(message, "reading.header_row")])


def trim_sheet(sheet: Sheet, reading: Reading) -> None:
    """Leave out what is not a record: empty rows, units, repeated headers, totals and notes."""
    columns = [cells for cells in sheet.columns if cells.name or cells.filled.any()]
    if not columns:
        raise InputError("The file has no columns.")
    if (row := sheet.layout.header_row or 0) > 1:
        sheet.note(f"The column names are in row {row}. What is above them is left out.")
    filled = np.zeros(len(columns[0].rows), np.int32)
    for cells in columns:
        filled += cells.filled[cells.rows]
    keep = filled > 0
    if len(columns) > 1:
        _drop_repeated_headers(columns, keep, sheet)
        _drop_units(columns, keep, sheet)
    if reading.skip_last_rows is not None:
        keep[np.flatnonzero(keep)[::-1][: reading.skip_last_rows]] = False
    elif len(columns) > 1:
        _drop_footer(columns, filled, keep, sheet)
    if not keep.all():
        columns = [cells.take(keep) for cells in columns]
    sheet.columns = [cells for cells in columns if cells.name or cells.filled.any()]


def name_columns(sheet: Sheet) -> None:
    """Tidy the names, name the nameless, and refuse a name that two columns share."""
    names = tidy(pa.array([cells.name for cells in sheet.columns], pa.string())).to_pylist()
    names = [" ".join(name.split()) or f"column_{n}" for n, name in enumerate(names, 1)]
    places: dict[str, list[str]] = {}
    for position, name in enumerate(names, 1):
        places.setdefault(name, []).append(str(position))
    if shared := {name: found for name, found in places.items() if len(found) > 1}:
        raise InputError(
            Problem(
                f"Columns {' and '.join(found)} have the same name"
                f"{'' if _is_value(name) else f', “{name}”'}. Rename one in the file.",
                "reading.header_row",
            )
            for name, found in shared.items()
        )
    sheet.columns = [
        replace(cells, name=name) if name != cells.name else cells
        for cells, name in zip(sheet.columns, names, strict=True)
    ]


def _is_value(cell: str) -> bool:
    return re.fullmatch(_VALUE, cell.strip()) is not None


def _drop_repeated_headers(columns: list[Cells], keep: np.ndarray, sheet: Sheet) -> None:
    repeated = keep.copy()
    for cells in columns:
        repeated &= cells.among([cells.name])[cells.rows]
        if not repeated.any():
            return
    keep &= ~repeated
    sheet.note(f"Rows that repeat the column names are left out: {repeated.sum():,}.")


def _drop_units(columns: list[Cells], keep: np.ndarray, sheet: Sheet) -> None:
    """A first row of units or descriptions has words, found nowhere else, above all numbers."""
    rows = np.flatnonzero(keep)[:HEAD_ROWS]
    if len(rows) < 3 or any(_is_value(cells.at(rows[0])) for cells in columns):
        return
    above_numbers = []
    for cells in columns:
        first, *rest = cells.spellings.take(cells.rows[rows]).to_pylist()
        rest = [cell for cell in rest if cell]
        if first and rest and first not in rest and sum(map(_is_value, rest)) > 0.8 * len(rest):
            above_numbers.append(first)
    units = pa.array(above_numbers, pa.string())
    only_dashes = all(cells.at(rows[0]).strip("-") == "" for cells in columns)
    units = units.filter(~matching(units, f"{EMPTY_AMONG_NUMBERS}|{KNOWN_CODES}|{GRADES}"))
    if only_dashes or len(units) > 1 or matching(units, _UNIT).any():
        keep[rows[0]] = False
        sheet.note("The row under the column names holds units or descriptions and is left out.")


def _drop_footer(columns: list[Cells], filled: np.ndarray, keep: np.ndarray, sheet: Sheet) -> None:
    rows = np.flatnonzero(keep)
    usual = np.median(filled[rows]) if len(rows) else 0
    notes = 0
    for row in rows[:0:-1][:MOST_NOTES]:
        written = [cells for cells in columns if cells.at(row)]
        lead = written[0]
        total = re.fullmatch(_TOTAL, lead.at(row), re.IGNORECASE) and _is_alone(lead, row)
        sparse = len(written) <= max(1, usual / 3) and len(written) < usual
        prose = sparse and all(_is_alone(cells, row) for cells in written)
        if total:
            sheet.note("The row of totals under the table is left out.")
        elif prose and any(_is_out_of_place(cells, row, rows, notes > 0) for cells in written):
            notes += 1
        else:
            break
        keep[row] = False
    if notes:
        sheet.note(
            f"Notes under the table are left out: {notes} {'row' if notes == 1 else 'rows'}."
        )


def _is_alone(cells: Cells, row: int) -> bool:
    return cells.counts[cells.among([cells.at(row)])].sum() == 1


def _is_out_of_place(cells: Cells, row: int, rows: np.ndarray, above_note: bool) -> bool:
    """Words after an empty row or under numbers, or more words than the column's values have."""
    text = cells.at(row)
    if _is_value(text):
        return False
    if above_note:
        return True
    above = cells.spellings.take(cells.rows[rows[rows < row][:HEAD_ROWS]]).to_pylist()
    after_gap = len(rows[-MOST_NOTES:][rows[-MOST_NOTES:] <= row]) <= row - rows[-MOST_NOTES:][0]
    wordier = len(text.split()) > 1 + np.median([len(cell.split()) for cell in above])
    return bool(after_gap or wordier or np.mean([_is_value(cell) for cell in above]) > 0.5)
