"""Find the row of column names, and name the columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile, zip_longest

import pyarrow as pa

from ..errors import InputError, Problem
from ..spec.reading import Reading
from .cells import Sheet, tidy

HEAD_ROWS = 200
MOST_NOTES = 20
_VALUE = r"[-+($]?\d[\d.,:/ -]*[%)]?"

Head = Sequence[Sequence[str]]


def _find_header(head: Head) -> int:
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
    has_values = {index: any(map(is_value, filled[index])) for index in wide}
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
    # A comment can have as many commas as the names have.
    best = max(above_data, key=lambda i: (len(set(filled[i])), not filled[i][0].startswith("#")))
    return best + 1 + _is_upper_tier(head, best)


def _is_upper_tier(head: Head, index: int) -> bool:
    """Whether words in the next row tell apart columns that this one leaves blank or alike."""
    upper, lower = ([cell.strip() for cell in row] for row in [*head, []][index : index + 2])
    unclear = [at for at, name in enumerate(upper) if not name or upper.count(name) > 1]
    numbers_below = any(is_value(cell) for row in head[index + 2 : index + 4] for cell in row)
    named = sum(at < len(lower) and bool(lower[at]) for at in unclear)
    return named > 0 and "" in lower and numbers_below and not any(map(is_value, lower))


def names_in(head: Head, row: int) -> list[str]:
    """The row's names. Where some are blank or alike, headings in the row above complete them."""
    names = [name.strip() for name in head[row - 1]]
    above = [name.strip() for name in head[row - 2][: len(names)]] if row > 1 else []
    if sum(map(bool, above)) < 2 or any(map(is_value, above)):  # a title
        return names
    spanning: Iterator[str] = accumulate(above, lambda last, name: name or last)  # merged cells
    joined = [
        f"{band or ''} {name}".strip() if name else own or ""
        for name, own, band in zip_longest(names, above, spanning)
    ]
    if len({*joined} - {""}) <= len({*names} - {""}):
        return names
    alike = Counter(names)
    completed = "" in names
    return [
        j if completed or alike[name] > 1 else name for name, j in zip(names, joined, strict=True)
    ]


def header_row_of(head: Head, reading: Reading) -> int:
    """The row of column names that the steward gave, or else the one that is found."""
    row = _find_header(head) if reading.header_row is None else reading.header_row
    if row > len(head) or not head:
        message = f"The file ends before row {row or 1}."
        raise InputError([Problem(message, "reading.header_row")])
    if reading.header_row is None:
        _check_header(names_in(head, row), head[row:], row)
    return row


def _check_header(names: Sequence[str], below: Head, row: int) -> None:
    """Refuse a first record as column names, which would also put its values in a package."""
    numeric = [index for index, name in enumerate(names) if is_value(name)]
    years = all(re.fullmatch(r"(19|20)\d\d([-/]\d+)?|\d\d?", names[i].strip()) for i in numeric)
    records = [record for record in below if not all(map(_alike, record, names))]
    columns = zip_longest(*records)
    recurring = sum(
        bool(name) and name in cells for name, cells in zip(names, columns, strict=False)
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


def _alike(cell: str, name: str) -> bool:
    return cell.strip() == name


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
                f"{'' if is_value(name) else f', “{name}”'}. Rename one in the file.",
                "reading.header_row",
            )
            for name, found in shared.items()
        )
    sheet.columns = [
        replace(cells, name=name) if name != cells.name else cells
        for cells, name in zip(sheet.columns, names, strict=True)
    ]


def is_value(cell: str) -> bool:
    return re.fullmatch(_VALUE, cell.strip()) is not None
