"""Tables from text, and text from tables."""

import io

from synthweb.engine.read import read_file, read_table
from synthweb.engine.spec.reading import Reading


def read(content, filename="data.csv", **reading):
    data = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(data), filename, Reading(**reading))


def account_of(content, filename="data.csv", **reading):
    data = content.encode() if isinstance(content, str) else content
    return read_file(io.BytesIO(data), filename, Reading(**reading))[1]


def csv_of(**columns):
    """Every cell is quoted, so that it may hold anything but a quotation mark."""
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def table_of(**columns):
    return read(csv_of(**columns))


def column_of(cells, name="x", **settings):
    """The column beside another, so that an empty cell is not an empty row."""
    text = csv_of(**{"kind": ["a"] * len(cells), name: cells})
    return read(text, columns={name: settings})[name]


def spelled(table):
    return {column.name: column.spell().to_pylist() for column in table}
