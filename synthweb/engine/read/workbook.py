"""Excel and OpenDocument workbooks."""

import re
from dataclasses import replace
from datetime import date, datetime, time
from typing import IO, Any

import pyarrow as pa

from ..account import ChoiceNeeded, Layout
from ..errors import InputError
from ..spec.reading import Reading
from .cells import Cells, Sheet
from .header import HEAD_ROWS, header_row_of, names_in
from .limits import check_shape

_FRONT_MATTER = re.compile(r"(?i)read ?me|notes?$|cover|about|contents|dictionary|codebook|layout")


def read_workbook(stream: IO[bytes], reading: Reading) -> Sheet:
    import python_calamine as calamine

    merges = b"opendocument" not in stream.read(128)  # the library gives none for that format
    stream.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        worksheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in worksheets)
        if reading.sheet and reading.sheet not in names:
            raise ChoiceNeeded("sheet", "The workbook has these sheets", names)
        visible = [s.name for s in worksheets if s.visible == calamine.SheetVisibleEnum.Visible]
        candidates = [reading.sheet] if reading.sheet else visible
        chosen = _first_table(book, candidates, merges)
        check_shape(chosen.height, chosen.width)
        rows = chosen.to_python(skip_empty_area=False)
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except calamine.CalamineError:
        raise InputError(
            "The workbook is damaged or was cut short, or has a stray cell far from its table."
        ) from None

    head = [[_spell(cell) for cell in row] for row in rows[: HEAD_ROWS + (reading.header_row or 0)]]
    header_row = header_row_of(head, reading)
    headings = names_in(head, header_row) if header_row else [""] * len(head[0])
    _fill_merged(rows, chosen.merged_cell_ranges if merges else (), header_row)
    columns = [
        _cells(name, [row[position] for row in rows[header_row:]])
        for position, name in enumerate(headings)
    ]
    layout = Layout(format="Excel", sheets=names, sheet=chosen.name, header_row=header_row)
    sheet = Sheet(columns, layout)
    if header_row:
        _drop_side_notes(sheet)
    if len(names) > 1 and not reading.sheet:
        sheet.note(
            f"The workbook has {len(names)} sheets, and “{chosen.name}” is read. "
            "Set reading.sheet for another."
        )
    return sheet


def _first_table(book: Any, names: list[str], merges: bool) -> Any:
    """The first sheet that is not a cover or notes, or else the largest."""
    sheets = []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
        if sheet.width > 2 and sheet.height > 5 and not _FRONT_MATTER.search(name):
            return sheet
        sheets.append(sheet)
    if not any(sheet.height for sheet in sheets):
        raise InputError("The workbook is empty.")
    largest = max(sheet.height * sheet.width for sheet in sheets)
    tables = [sheet for sheet in sheets if sheet.height * sheet.width > largest / 3]
    return min(tables, key=lambda sheet: bool(_FRONT_MATTER.search(sheet.name)))


def _fill_merged(rows: list[list[Any]], ranges: Any, header_row: int) -> None:
    """A cell that is merged down several records holds its value for each."""
    for (top, left), (bottom, right) in ranges:
        if header_row <= top < len(rows) and left == right < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _drop_side_notes(sheet: Sheet) -> None:
    """What has no heading, and lies beyond an empty column, is not part of the table."""
    end = max((place + 1 for place, cells in enumerate(sheet.columns) if cells.name), default=0)
    beyond = [cells.filled.any() for cells in sheet.columns[end:]]
    if end and any(beyond) and not beyond[0]:
        del sheet.columns[end:]
        sheet.note("Notes beside the table are left out.")


def _cells(name: str, values: list[Any]) -> Cells:
    text = pa.array([_spell(value) for value in values], pa.string()).dictionary_encode()
    cells = Cells.from_text(name.strip(), text)
    # A typed number has a decimal point whatever the text cells around it have.
    return replace(cells, decimal=".") if any(type(v) is float and v % 1 for v in values) else cells


def _spell(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that Excel itself keeps
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds")
    if isinstance(cell, date | time):
        return cell.isoformat().partition(".")[0]
    return str(cell)
