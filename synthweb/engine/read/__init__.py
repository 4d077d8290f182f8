"""Files in, tables out."""

from .files import read_file, read_path, read_table, settled
from .frames import frame_from_table, table_from_frame

__all__ = [
    "frame_from_table",
    "read_file",
    "read_path",
    "read_table",
    "settled",
    "table_from_frame",
]
