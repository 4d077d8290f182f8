"""The engine's table: named columns of integer codes and float arrays."""

from .columns import BLANK, CategoryColumn, Column, NumberColumn, TextColumn
from .storage import load_parts, load_table, save_table
from .table import Table

__all__ = [
    "BLANK",
    "CategoryColumn",
    "Column",
    "NumberColumn",
    "Table",
    "TextColumn",
    "load_parts",
    "load_table",
    "save_table",
]
