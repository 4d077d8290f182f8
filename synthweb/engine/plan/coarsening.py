"""Coarsening that the steward asks for: rounded numbers and merged levels."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

import numpy as np

from ..spec import ColumnSpec
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from .nesting import as_category


def coarsen(table: Table, settings: Mapping[str, ColumnSpec]) -> Table:
    return table.with_columns(
        _coarsened(table[name], setting) for name, setting in settings.items() if name in table
    )


def _coarsened(column: Column, setting: ColumnSpec) -> Column:
    if setting.round_to and isinstance(column, NumberColumn):
        exponent = Decimal(str(setting.round_to)).normalize().as_tuple().exponent
        decimals = max(0, -int(exponent))
        values = np.round(
            np.floor(column.values / setting.round_to + 0.5) * setting.round_to, decimals
        )
        column = replace(column, values=values, decimals=decimals)
    if setting.merge_levels:
        category = column if isinstance(column, CategoryColumn) else as_category(column)
        merged = {old: new for new, olds in setting.merge_levels.items() for old in olds}
        texts = [merged.get(level, level) for level in category.levels]
        positions = {text: position for position, text in enumerate(dict.fromkeys(texts))}
        codes = np.array([*(positions[text] for text in texts), BLANK], np.int32)[category.codes]
        column = replace(category, codes=codes, levels=tuple(positions))
    return column
