"""Read a file of any format: unpack it, find its table, and type its columns."""

import gzip
from typing import IO

from ..account import Account
from ..errors import InputError
from ..spec.reading import Reading
from ..table import Table
from .cells import Sheet
from .delimited import read_delimited
from .grid import name_columns, trim_sheet
from .infer import infer_table


def read_table(stream: IO[bytes], filename: str, reading: Reading) -> Table:
    """The file's table. Whatever the file leaves in doubt is an InputError naming the setting."""
    return settled(*read_file(stream, filename, reading))


def read_file(stream: IO[bytes], filename: str, reading: Reading) -> tuple[Table, Account]:
    """The table as far as it can be read, with the decisions made and the questions left."""
    data = stream.read()
    if data[:2] == b"\x1f\x8b":
        data = gzip.decompress(data)
    sheet = read_delimited(data, reading)
    trim_sheet(sheet, reading)
    return type_sheet(sheet, reading)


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
