"""Find the table among the titles, notes and totals that people put around it."""

import re

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..spec.reading import Reading
from .cells import Cells, Sheet, matching
from .codes import EMPTY_AMONG_NUMBERS, GRADES, KNOWN_CODES
from .header import HEAD_ROWS, MOST_NOTES, is_value
from .numbers import parse_numbers

_TOTAL = (
    r"(grand |state |overall )?(totals?|sum|average|mean|count)( all| students)?:?"
    r"|all (students|schools|rows)"
)
_SUBTOTAL = r"(.* )?(sub-?)?totals?( for .*)?:?"
_UNIT = r"[(\[].*[)\]]|units?|%|\{.*\}"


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
        for _ in range(2):  # survey tools write the question, and then its id
            _drop_units(columns, keep, sheet)
        _drop_subtotals(columns, filled, keep, sheet)
    if reading.skip_last_rows is not None:
        unwanted = max(0, reading.skip_last_rows - sheet.lines_left_out)
        keep[np.flatnonzero(keep)[::-1][:unwanted]] = False
    elif len(columns) > 1:
        _drop_footer(columns, filled, keep, sheet)
    if not keep.all():
        columns = [cells.take(keep) for cells in columns]
    sheet.columns = [cells for cells in columns if cells.name or cells.filled.any()]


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
    if len(rows) < 3 or any(is_value(cells.at(rows[0])) for cells in columns):
        return
    above_numbers = []
    for cells in columns:
        first, *rest = cells.spellings.take(cells.rows[rows]).to_pylist()
        rest = [cell for cell in rest if cell]
        if first and rest and first not in rest and sum(map(is_value, rest)) > 0.8 * len(rest[1:]):
            above_numbers.append(first)
    units = pa.array(above_numbers, pa.string())
    only_dashes = all(cells.at(rows[0]).strip("-") == "" for cells in columns)
    units = units.filter(~matching(units, f"{EMPTY_AMONG_NUMBERS}|{KNOWN_CODES}|{GRADES}"))
    if only_dashes or len(units) > 1 or matching(units, _UNIT).any():
        keep[rows[0]] = False
        sheet.note("The row under the column names holds units or descriptions and is left out.")


def _drop_subtotals(
    columns: list[Cells], filled: np.ndarray, keep: np.ndarray, sheet: Sheet
) -> None:
    """Rows that are called totals and lack something that every record has."""
    totals, short = np.zeros(len(keep), bool), keep & (filled < len(columns))
    if not short.any():
        return
    for cells in columns[:3]:
        totals |= matching(cells.spellings, _SUBTOTAL)[cells.rows]
    totals &= short
    if not 0 < totals.sum() < keep.sum() / 3:
        return
    held = (cells.filled[cells.rows] for cells in columns)
    if any(has[keep & ~totals].all() and not has[totals].any() for has in held):
        keep &= ~totals
        sheet.note(f"Rows of totals are left out: {totals.sum():,}.")


def _drop_footer(columns: list[Cells], filled: np.ndarray, keep: np.ndarray, sheet: Sheet) -> None:
    rows = np.flatnonzero(keep)
    usual = np.median(filled[rows]) if len(rows) else 0
    notes = 0
    for row in rows[:0:-1][:MOST_NOTES]:
        written = [cells for cells in columns if cells.at(row)]
        lead = written[0]
        labelled = re.fullmatch(_TOTAL, lead.at(row), re.IGNORECASE) and _is_alone(lead, row)
        total = labelled or (len(written) < usual and _holds_sums(written, row, rows))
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


def _holds_sums(written: list[Cells], row: int, rows: np.ndarray) -> bool:
    """Whether each of the row's cells is the sum of the several above it."""
    for cells in written:
        if not (is_value(cells.at(row)) and _is_alone(cells, row)):
            return False
        values = parse_numbers(cells, ".").values[cells.rows]
        above = np.nan_to_num(values[rows[rows < row]])
        if np.count_nonzero(above) < 5 or not np.isclose(above.sum(), values[row], 1e-4):
            return False
    return True


def _is_alone(cells: Cells, row: int) -> bool:
    return cells.counts[cells.among([cells.at(row)])].sum() == 1


def _is_out_of_place(cells: Cells, row: int, rows: np.ndarray, above_note: bool) -> bool:
    """Words after an empty row or under numbers, or more words than the column's values have."""
    text = cells.at(row)
    if is_value(text):
        return False
    if above_note:
        return True
    above = cells.spellings.take(cells.rows[rows[rows < row][:HEAD_ROWS]]).to_pylist()
    after_gap = len(rows[-MOST_NOTES:][rows[-MOST_NOTES:] <= row]) <= row - rows[-MOST_NOTES:][0]
    wordier = len(text.split()) > 1 + np.median([len(cell.split()) for cell in above])
    return bool(after_gap or wordier or np.mean([is_value(cell) for cell in above]) > 0.5)
