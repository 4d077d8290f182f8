"""CSV, quoted only where it must be, and with nothing that a spreadsheet would run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table, TextColumn

CELLS_IN_A_CHUNK = 100_000  # few enough to stay in the processor's cache
GRID = 100  # ranges are widened to this, so that most files share one
_FORMULA = r"^[=+\-@\t\r＝＋－＠]"  # noqa: RUF001  (spreadsheets run the full-width signs too)
_HARMLESS = r"^([+-]?\d*\.?\d+([eE][+-]?\d+)?|[+-]+)$"


class CsvWriter:
    """Spells each distinct value once for all files. A file is then one look-up of its cells."""

    def __init__(self) -> None:
        self._spelled: dict[str, tuple[object, pa.Array]] = {}

    def chunks(self, parts: Iterable[Table]) -> Iterator[bytes]:
        """One file, from a table's successive rows."""
        for number, part in enumerate(parts):
            if not number:
                yield csv_lines([part.names])
            cells = np.empty((len(part.names), part.rows), np.int32)
            fields, start = [], 0
            for column, own in zip(part, cells, strict=True):
                codes, spellings = self._encode(column, part.names)
                np.add(codes, start - BLANK, out=own, casting="unsafe")
                fields.append(spellings)
                start += len(spellings)
            every = pa.concat_arrays(fields)
            step = max(1, CELLS_IN_A_CHUNK // len(cells))
            for row in range(0, part.rows, step):
                text = every.take(cells[:, row : row + step].T.ravel())
                end = np.frombuffer(text.buffers()[1], np.int32)[len(text)]
                yield text.buffers()[2][:end].to_pybytes()

    def _encode(self, column: Column, names: tuple[str, ...]) -> tuple[np.ndarray, pa.Array]:
        """Codes, and the fields that they stand for, which begin with the empty one."""
        ending = "\n" if column.name == names[-1] else ","
        # Readers skip an empty line.
        empty = '""' if len(names) == 1 else ""

        def fields(spellings: pa.Array) -> pa.Array:
            quoted = pa.concat_arrays([pa.array([empty]), _quoted(spellings).fill_null(empty)])
            return pc.binary_join_element_wise(quoted, ending, "")

        def remembered(key: object, spell: Callable[[], pa.Array]) -> pa.Array:
            if self._spelled.get(column.name, [None])[0] != key:
                self._spelled[column.name] = key, fields(spell())
            return self._spelled[column.name][1]

        if isinstance(column, TextColumn):
            return np.arange(len(column)), fields(column.text)
        if isinstance(column, CategoryColumn):
            return column.codes, remembered(column.levels, lambda: column.encode()[1])
        if grid := _on_grid(column):
            codes, steps = grid
            numbers = np.arange(steps.start, steps.stop) / 10 ** (column.decimals or 0)
            levels = pa.array(column.levels, pa.string())
            key = (steps, column.levels, column.decimals)
            return codes, remembered(
                key, lambda: pa.concat_arrays([column.spell_numbers(numbers), levels])
            )
        codes, spellings = column.encode()
        return codes, fields(spellings)


def _on_grid(column: NumberColumn) -> tuple[np.ndarray, range] | None:
    """As `encode`, without a search, where the column's precision allows few values."""
    if column.decimals is None or not len(column):
        return None
    steps = np.rint(column.values * 10.0**column.decimals)
    low, high = np.fmin.reduce(steps), np.fmax.reduce(steps)
    if not (high - low < len(column) and abs(low) < 2**50):
        return None
    grid = range(int(low) // GRID * GRID, (int(high) // GRID + 1) * GRID)
    codes = np.fmax(steps - grid.start, BLANK)
    if column.codes is not None:
        codes = np.where(column.codes == BLANK, codes, column.codes + len(grid))
    return codes, grid


def csv_lines(rows: Iterable[Sequence[object]]) -> bytes:
    table = [["" if cell is None else str(cell) for cell in row] for row in rows]
    cells = iter(_quoted(pa.array([cell for row in table for cell in row])).to_pylist())
    return "".join(",".join(islice(cells, len(row))) + "\n" for row in table).encode()


def as_text(value: str) -> str:
    """The value as the CSV files spell it."""
    return _disarmed(pa.array([value]))[0].as_py()


def _disarmed(text: pa.Array) -> pa.Array:
    """An apostrophe in front makes a spreadsheet show a formula instead of running it."""
    formulas = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(formulas).as_py():
        return text
    formulas = pc.and_not(formulas, pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array) -> pa.Array:
    if pc.all(pc.ascii_is_alnum(text)).as_py():  # such as ids, which are many
        return text
    text = _disarmed(text)
    # Semicolons and tabs too, where some spreadsheets would start a new cell.
    special = pc.match_substring_regex(text, '[",;\t\r\n]')
    if not pc.any(special).as_py():
        return text
    escaped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(special, escaped, text)
