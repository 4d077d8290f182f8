"""Read a file of any format: unpack it, find its table, and type its columns."""

import io
import re
from pathlib import Path
from typing import IO

from ..account import Account
from ..errors import InputError
from ..spec.reading import Reading
from ..table import Table
from . import archives
from .cells import Sheet
from .delimited import read_delimited
from .grid import trim_sheet
from .header import name_columns
from .infer import infer_table
from .limits import check_bytes
from .statistical import READERS, read_statistical
from .typed import read_parquet
from .workbook import read_workbook

MOST_LAYERS = 2  # a gzip file inside a zip
# A format is known by its first bytes, since names are often wrong.
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "Excel": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1\x15",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS catalogue": rb"\0{12}\xc2\xea\x81\x63",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "SPSS": rb"\$FL[23]@",
    "SPSS portable": rb"(?s).{0,200}SPSS PORT FILE",
    "other": rb"%PDF|\x89PNG|\xff\xd8\xff|7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ|SQLite format|RDX|"
    rb"(?s:.{257})ustar|\*\*COMPRESSED|\s*(\[\s*)?\{\s*\"",
    "markup": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta|style)",
}


def read_table(stream: IO[bytes], filename: str, reading: Reading) -> Table:
    """The file's table. Whatever the file leaves in doubt is an InputError naming the setting."""
    return settled(*read_file(stream, filename, reading))


def read_path(path: Path, reading: Reading) -> tuple[Table, Account]:
    """As `read_file`, with a SAS format catalogue that is named or lies beside the file."""
    catalogue = None
    if reading.catalogue:
        catalogue = (path.parent / reading.catalogue).read_bytes()
    elif path.suffix.lower() == ".sas7bdat":
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        catalogue = next((other.read_bytes() for other in beside if other.is_file()), None)
    with path.open("rb") as stream:
        source = stream if stream.seekable() else io.BytesIO(stream.read())
        return read_file(source, path.name, reading, catalogue)


def read_file(
    stream: IO[bytes], filename: str, reading: Reading, catalogue: bytes | None = None
) -> tuple[Table, Account]:
    """The table as far as it can be read, with the decisions made and the questions left."""
    return type_sheet(_find_sheet(stream, filename, reading, catalogue, 0), reading)


def _find_sheet(
    stream: IO[bytes], filename: str, reading: Reading, catalogue: bytes | None, layers: int
) -> Sheet:
    check_bytes(stream.seek(0, io.SEEK_END))
    stream.seek(0)
    start = stream.read(512)
    stream.seek(0)
    if not start:
        raise InputError("The file is empty.")
    kind = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), "text")
    if kind == "zip" and archives.is_workbook(archive := archives.open_zip(stream)):
        kind = "Excel"
        stream.seek(0)
    if kind in ("gzip", "zip") and layers == MOST_LAYERS:
        raise InputError("The archive holds archives within archives. Unpack it first.")

    if kind == "gzip":
        unpacked = io.BytesIO(archives.gunzip(stream))
        return _find_sheet(unpacked, Path(filename).stem, reading, catalogue, layers + 1)
    if kind == "zip":
        member = archives.unzip(archive, reading.member)
        catalogue = catalogue or member.catalogue
        sheet = _find_sheet(io.BytesIO(member.data), member.name, reading, catalogue, layers + 1)
        found = {"members": member.choices, "member": member.name}
        sheet.layout = sheet.layout.model_copy(update=found)
        return sheet
    if kind == "Parquet":
        return read_parquet(stream)
    if kind in READERS:
        return read_statistical(stream, kind, reading, catalogue)
    if kind == "SAS catalogue":
        raise InputError("This is a SAS format catalogue. It goes with a .sas7bdat file of data.")
    if kind == "markup":  # reporting tools give such files the name of a workbook
        raise InputError(
            "The file is a web page or XML. Open it in a spreadsheet and save it as a workbook."
        )
    binary_name = re.search(r"\.(xlsx|parquet|sas7bdat|dta|z?sav|xpt)$", filename, re.IGNORECASE)
    if kind == "other" or (kind == "text" and binary_name and b"\0" in start):
        raise InputError(
            "The file is damaged, or is not in a format that can be read: delimited text, Excel, "
            "Parquet, SAS, Stata or SPSS, alone or in a gzip or zip archive."
        )
    sheet = read_workbook(stream, reading) if kind == "Excel" else read_delimited(stream, reading)
    trim_sheet(sheet, reading)
    return sheet


def type_sheet(sheet: Sheet, reading: Reading) -> tuple[Table, Account]:
    name_columns(sheet)
    if not sheet.columns or not len(sheet.columns[0].rows):
        raise InputError("The file has no rows.")
    table = infer_table(sheet, reading)
    notes, questions = tuple(sheet.notes), tuple(sheet.questions)
    return table, Account(layout=sheet.layout, notes=notes, questions=questions)


def settled(table: Table, account: Account) -> Table:
    if account.questions:
        raise InputError(question.as_problem() for question in account.questions)
    return table
