"""CSV, quoted only where it must be, and with nothing that a spreadsheet would run."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ..table import Column, Table, TextColumn

_FORMULA = r"^[=+\-@\t\r＝＋－＠]"  # noqa: RUF001  (spreadsheets run the full-width signs too)
_HARMLESS = r"^([+-]?\d*\.?\d+([eE][+-]?\d+)?|[+-]+)$"


def csv_chunks(parts: Iterable[Table]) -> Iterator[bytes]:
    """One file, from a table's successive rows."""
    for number, part in enumerate(parts):
        if not number:
            yield csv_lines([part.names])
        *others, last = part.names
        fields = [_fields(part[name], ",") for name in others] + [_fields(part[last], "\n")]
        if not others:  # readers skip an empty line
            fields = [pc.if_else(pc.equal(fields[0], "\n"), '""\n', fields[0])]
        lines = pc.binary_join_element_wise(*fields, "")
        yield lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()].to_pybytes()


def csv_lines(rows: Iterable[Sequence[object]]) -> bytes:
    lines = (_quoted(pa.array(["" if c is None else str(c) for c in row])) for row in rows)
    return "".join(",".join(line.to_pylist()) + "\n" for line in lines).encode()


def as_text(value: str) -> str:
    """The value as the CSV files spell it."""
    return _disarmed(pa.array([value]))[0].as_py()


def _fields(column: Column, ending: str) -> pa.Array:
    """Each cell with the separator that follows it. A repeated value is prepared only once."""
    if isinstance(column, TextColumn):
        return pc.binary_join_element_wise(_quoted(column.text.fill_null("")), ending, "")
    codes, spellings = column.encode()
    if column.levels or getattr(column, "date_format", None):
        spellings = _quoted(spellings)
    spellings = pa.concat_arrays([pa.array([""]), spellings])
    return pc.binary_join_element_wise(spellings, ending, "").take(codes + 1)


def _disarmed(text: pa.Array) -> pa.Array:
    """An apostrophe in front makes a spreadsheet show a formula instead of running it."""
    formulas = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(formulas).as_py():
        return text
    formulas = pc.and_not(formulas, pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array) -> pa.Array:
    text = _disarmed(text)
    # Semicolons and tabs too, where some spreadsheets would start a new cell.
    special = pc.match_substring_regex(text, '[",;\t\r\n]')
    if not pc.any(special).as_py():
        return text
    escaped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(special, escaped, text)
