"""Files in, tables out."""

from .files import read_file, read_table
from .frames import frame_from_table, table_from_frame

__all__ = ["frame_from_table", "read_file", "read_table", "table_from_frame"]
