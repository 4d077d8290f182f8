"""Every chart is made here, and shown with `components/chart.html`, which adds its table.

The browser gets the whole figure, so pass aggregates only. A `fmt` such as ".1%" or ",.0f" means
the same to Python and to Plotly.
"""

from .chart import Chart, Series, Table, spell
from .kinds import Point, bars, heat_map, intervals, lines, scatter

__all__ = [
    "Chart",
    "Point",
    "Series",
    "Table",
    "bars",
    "heat_map",
    "intervals",
    "lines",
    "scatter",
    "spell",
]
