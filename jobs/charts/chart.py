"""A Plotly figure with the table that says the same.

Figures are plain dictionaries, as Plotly's classes take longer to build than a page may take to
serve. The tests validate them against those classes.
"""

import html
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

Json = dict[str, Any]
Values = Sequence[float | None]

INK, MUTED, GRID = "#17222f", "#526071", "#e6eaef"
LONGEST_LABEL = 56
ABSENT = "\N{EN DASH}"


@dataclass(frozen=True)
class Series:
    """`low` and `high` are the ends of each value's interval."""

    name: str
    values: Values
    low: Values = ()
    high: Values = ()


@dataclass(frozen=True, kw_only=True)
class Table:
    """The first `labels` cells of each row are words, and the rest are figures."""

    title: str
    note: str = ""
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1

    @property
    def is_wide(self) -> bool:
        """Whether it needs the page's whole width."""
        return len(self.header) > 5

    @property
    def body(self) -> SafeString:
        """The rows as HTML. A template's loops are too slow for a heat map's cells."""
        words = "<td>{}</td>" * (self.labels - 1)
        figures = '<td class="number">{}</td>' * (len(self.header) - self.labels)
        row = '<tr><th scope="row">{}</th>' + words + figures + "</tr>"
        return format_html_join("", row, self.rows)


@dataclass(frozen=True, kw_only=True)
class Chart(Table):
    traces: list[Json]
    layout: Json

    @property
    def figure(self) -> Json:
        style = {
            "height": 320,
            "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
            "font": {"family": "Inter, system-ui, Liberation Sans, sans-serif", "color": INK},
            "showlegend": len(self.traces) > 1,
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "paper_bgcolor": "#fff",
            "plot_bgcolor": "#fff",
        }
        return {"data": self.traces, "layout": style | self.layout}


def plain(text: object) -> str:
    """Plotly reads text as HTML."""
    return html.escape(str(text), quote=False)


def finite(values: Iterable[float | None]) -> list[float | None]:
    return [float(v) if v is not None and math.isfinite(v) else None for v in values]


def spell(value: float | None, fmt: str) -> str:
    if value is None or not math.isfinite(value):
        return ABSENT
    text = format(value, fmt)
    return text if re.search("[1-9]", text) else text.lstrip("+-")


def value_axis(title: str, fmt: str) -> Json:
    return {
        "title": {"text": plain(title), "font": {"color": MUTED, "size": 12}, "standoff": 8},
        "type": "linear",
        "automargin": True,
        "fixedrange": True,
        "gridcolor": GRID,
        "zeroline": False,
        "ticklabelstandoff": 5,
        "hoverformat": fmt,
        "tickformat": "~%" if fmt.endswith("%") else ",~r",
    }


def label_axis(title: str, labels: Sequence[str], *, downwards: bool = False) -> Json:
    """Labels are placed by position, so that "01" stays a label and equal ones stay apart."""
    ends = [-0.5, len(labels) - 0.5]
    return value_axis(title, "") | {
        "range": ends[::-1] if downwards else ends,
        "tickvals": list(range(len(labels))),
        "ticktext": [_tick(str(label)) for label in labels],
        "showgrid": False,
        # Plotly leans long labels to the right, and then hides the last for sticking out.
        "autotickangles": [0, -40, -90],
    }


def _tick(label: str) -> str:
    """A label may have a second line."""
    return "<br>".join(plain(_shortened(line)) for line in label.split("\n", 1))


def _shortened(label: str) -> str:
    half = LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"
