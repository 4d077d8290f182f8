"""A value that is planted in a kernel, and then looked for wherever it must not be."""

from .factories import sample_csv

MARKER = b"Zebulon"


def marked_kernel():
    """The marker is in every student's id, and is one student's race."""
    header, *rows = (line.split(b",") for line in sample_csv().splitlines())
    for row in rows:
        row[0] = MARKER + row[0]
    rows[5][header.index(b"race")] = MARKER
    return b"\n".join(b",".join(row) for row in (header, *rows))
