"""Tables to and from pandas data frames."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..account import Layout
from ..spec.reading import Reading
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from ..table.columns import SECONDS_PER_DAY
from .cells import Sheet
from .files import settled, type_sheet
from .typed import cells_from_array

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


def array_of(series: "pd.Series") -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types
        return pa.array(series.astype("string"), from_pandas=True)


def _series(column: Column) -> Any:
    if not isinstance(column, NumberColumn):
        if isinstance(column, CategoryColumn) and set(column.levels) == {"False", "True"}:
            truths = pa.array(column.codes == column.levels.index("True"), mask=column.blank)
            return truths.to_pandas()
        return column.spell().to_pandas()
    values = column.values.copy()
    coded = np.zeros(len(values), bool) if column.codes is None else column.codes != BLANK
    if column.date_format:
        seconds = pa.array(np.round(values * SECONDS_PER_DAY), from_pandas=True).cast(pa.int64())
        series = seconds.cast(pa.timestamp("s")).to_pandas()
    elif column.decimals is not None:
        values = np.round(values, column.decimals)
    if column.codes is not None and coded.any():
        levels = np.array(column.levels, object)[column.codes[coded]]
        try:
            if not column.date_format:
                values[coded] = levels.astype(float)
                coded[:] = False
        except ValueError:
            pass
    if not column.date_format:
        whole = column.decimals == 0 and (np.abs(values) < 2**53).all()
        series = pa.array(values.astype(np.int64) if whole else values).to_pandas()
    if coded.any():
        series = series.astype(object)
        series[coded] = levels
    return series
