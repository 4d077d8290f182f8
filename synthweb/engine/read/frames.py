"""Tables to and from pandas data frames."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..account import Layout
from ..spec.reading import Reading
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from .cells import Sheet
from .files import settled, type_sheet
from .typed import array_of, cells_from_array

if TYPE_CHECKING:
    import pandas as pd


def table_from_frame(frame: "pd.DataFrame", reading: Reading | None = None) -> Table:
    columns = [cells_from_array(str(name), array_of(series)) for name, series in frame.items()]
    return settled(*type_sheet(Sheet(columns, Layout(format="data frame")), reading or Reading()))


def frame_from_table(table: Table) -> "pd.DataFrame":
    """Numbers as numbers, dates as dates and the rest as text.

    A number column that has a code such as "N" holds that text among its numbers.
    """
    import pandas as pd

    return pd.DataFrame({column.name: _series(column) for column in table})


def _series(column: Column) -> Any:
    if isinstance(column, CategoryColumn) and set(column.levels) == {"False", "True"}:
        return pa.array(column.codes == column.levels.index("True"), mask=column.blank).to_pandas()
    if not isinstance(column, NumberColumn):
        return column.spell().to_pandas()
    series = column.typed().to_pandas(date_as_object=False)
    if column.codes is not None and (coded := column.codes != BLANK).any():
        levels = np.array([_number_or_text(level) for level in column.levels], object)
        series = series.astype(object)
        series[coded] = levels[column.codes[coded]]
        series = series.infer_objects()
    if series.dtype == float and column.decimals == 0 and (series.abs() < 2**53).all():
        return series.astype(np.int64)
    return series


def _number_or_text(code: str) -> float | str:
    return float(code) if re.fullmatch(r"-?\d+(\.\d+)?", code) else code
