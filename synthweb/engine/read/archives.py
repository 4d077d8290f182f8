"""Unpack gzip and zip, within the size limit."""

import gzip
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from ..account import ChoiceNeeded
from ..errors import InputError
from . import limits

CHUNK = 16 << 20
MOST_MEMBERS = 10_000
_TABLES = {".csv", ".tsv", ".tab", ".psv", ".gz", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_TABLES |= {".parquet", ".sas7bdat", ".xpt", ".dta", ".sav", ".zsav", ".por"}
_DAMAGED = "The archive is damaged or was cut short. Make it again, or upload it again."


@dataclass(frozen=True)
class Member:
    name: str
    data: bytes
    choices: tuple[str, ...]
    catalogue: bytes | None


def gunzip(stream: IO[bytes]) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(stream) as file:
            while chunk := file.read(CHUNK):
                unpacked.write(chunk)
                limits.check_bytes(unpacked.tell(), "The unpacked file")
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(_DAMAGED) from None
    return unpacked.getvalue()


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """The archive, if its stated size is within the limit. No member can exceed its own."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError):
        raise InputError(_DAMAGED) from None
    if len(archive.infolist()) > MOST_MEMBERS:
        raise InputError(f"The archive has more than the limit of {MOST_MEMBERS:,} files.")
    limits.check_bytes(sum(info.file_size for info in archive.infolist()), "The unpacked archive")
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()))


def unzip(archive: zipfile.ZipFile, wanted: str | None) -> Member:
    """The archive's one table, or the one that is wanted, with any SAS catalogue beside it."""
    suffixes = {
        name: PurePosixPath(name).suffix.lower()
        for name in archive.namelist()
        if not name.endswith("/") and not PurePosixPath(name).name.startswith((".", "~$"))
    }
    texts = [
        name
        for name, suffix in suffixes.items()
        if suffix in (".txt", ".dat", "") and "readme" not in name.lower()
    ]
    tables = [name for name, suffix in suffixes.items() if suffix in _TABLES] or texts
    choices = tuple(dict.fromkeys(tables + texts))
    if not choices:
        raise InputError("The archive holds no table in a format that can be read.")
    if wanted not in choices and (wanted or len(tables) > 1):
        raise ChoiceNeeded("member", "The archive holds these tables", choices)
    name = wanted or tables[0]
    catalogues = [other for other, suffix in suffixes.items() if suffix == ".sas7bcat"]
    catalogues.sort(key=lambda other: PurePosixPath(other).stem != PurePosixPath(name).stem)
    try:
        catalogue = archive.read(catalogues[0]) if catalogues else None
        return Member(name, archive.read(name), choices, catalogue)
    except (RuntimeError, NotImplementedError):
        raise InputError(
            "The archive has a password, or a compression that cannot be read. Unpack it first."
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(_DAMAGED) from None
