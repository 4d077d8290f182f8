"""The kinds of chart. Series differ in pattern, dash or symbol as well as in colour."""

from collections.abc import Sequence
from dataclasses import dataclass

from .chart import MUTED, Chart, Json, Series, Values, finite, label_axis, plain, spell, value_axis

COLOURS = ("#1a5fb4", "#d9730d", "#17866a", "#8a4fbf", "#a51d2d", "#526071")
PATTERNS = ("", "/", ".", "x", "-", "|")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x")
ROW_HEIGHT = 28
TWO_LINES = 40


@dataclass(frozen=True)
class Point:
    label: str
    x: float
    y: float
    series: str = ""


def bars(
    title: str,
    labels: Sequence[str],
    series: Sequence[Series],
    *,
    label: str = "",
    value: str = "",
    fmt: str = ".3f",
    horizontal: bool = False,
    note: str = "",
) -> Chart:
    """`label` and `value` name the two axes."""
    along, across = ("y", "x") if horizontal else ("x", "y")
    traces = [
        {
            "type": "bar",
            "orientation": "h" if horizontal else "v",
            along: list(range(len(labels))),
            across: finite(one.values),
            "marker": {
                "color": _nth(COLOURS, n),
                "pattern": {"shape": _nth(PATTERNS, n), "fillmode": "overlay", "size": 6},
            },
            **_hover(one, labels, fmt),
        }
        for n, one in enumerate(series)
    ]
    layout: Json = {
        f"{along}axis": label_axis("" if horizontal else label, labels, downwards=horizontal),
        f"{across}axis": value_axis(value, fmt),
    }
    if horizontal:
        layout["height"] = _height(labels, series)
    return _by_label(title, note, traces, layout, label, labels, series, fmt)


def lines(
    title: str,
    x: Sequence[float] | Sequence[str],
    series: Sequence[Series],
    *,
    label: str = "",
    value: str = "",
    fmt: str = ".3f",
    x_fmt: str = "g",
    labels: Sequence[str] = (),
    reference: float | None = None,
    note: str = "",
) -> Chart:
    """`x` holds labels that are evenly spaced, or numbers, which the table may give as `labels`.

    `reference` draws a level line.
    """
    labelled = any(isinstance(place, str) for place in x)
    labels = labels or [place if isinstance(place, str) else spell(place, x_fmt) for place in x]
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers" if len(x) <= 25 else "lines",
            "x": list(range(len(x)) if labelled else x),
            "y": finite(one.values),
            "line": {"color": _nth(COLOURS, n), "dash": _nth(DASHES, n)},
            "marker": {"symbol": _nth(SYMBOLS, n)},
            **_hover(one, labels, fmt),
        }
        for n, one in enumerate(series)
    ]
    layout = {
        "xaxis": label_axis(label, labels) if labelled else value_axis(label, x_fmt),
        "yaxis": value_axis(value, fmt),
        "shapes": _rule("y", reference),
    }
    return _by_label(title, note, traces, layout, label, labels, series, fmt)


def intervals(
    title: str,
    labels: Sequence[str],
    series: Sequence[Series],
    *,
    label: str = "",
    value: str = "",
    fmt: str = ".3f",
    reference: float | None = 0,
    note: str = "",
) -> Chart:
    """A forest plot: a row for each label, with each series' value and interval."""

    def reach(values: Values, ends: Values) -> list[float | None]:
        pairs = zip(finite(values), finite(ends), strict=False)
        return [None if a is None or b is None else abs(a - b) for a, b in pairs]

    step = 0.6 / max(len(series), 1)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": finite(one.values),
            "y": [row + step * (n - (len(series) - 1) / 2) for row in range(len(labels))],
            "error_x": {
                "array": reach(one.values, one.high),
                "arrayminus": reach(one.values, one.low),
                "color": _nth(COLOURS, n),
                "thickness": 1.5,
                "width": 0,
            },
            "marker": {"color": _nth(COLOURS, n), "symbol": _nth(SYMBOLS, n), "size": 8},
            **_hover(one, labels, fmt),
        }
        for n, one in enumerate(series)
    ]
    layout = {
        "height": _height(labels, series),
        "xaxis": value_axis(value, fmt),
        "yaxis": label_axis("", labels, downwards=True),
        "shapes": _rule("x", reference),
    }
    return _by_label(title, note, traces, layout, label, labels, series, fmt)


def heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Values],
    *,
    most: float,
    signed: bool = False,
    label: str = "",
    fmt: str = ".2f",
    note: str = "",
) -> Chart:
    """The colours run from 0, or from `-most` if `signed`, to `most`."""
    cells = [[spell(value, fmt) for value in row] for row in values]
    shades = [COLOURS[0], "#f4f6f9", "#b3520a"] if signed else ["#f4f6f9", "#b3520a"]
    trace = {
        "type": "heatmap",
        "z": [finite(row) for row in values],
        "zmin": -most if signed else 0,
        "zmax": most,
        "colorscale": [[n / (len(shades) - 1), shade] for n, shade in enumerate(shades)],
        # Plotly's colour bar needs inline styles, which the pages' security policy refuses.
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "hoverinfo": "text",
        "hovertext": [
            [plain(f"{row}, {column}: {cell}") for column, cell in zip(columns, line, strict=True)]
            for row, line in zip(rows, cells, strict=True)
        ],
        "texttemplate": f"%{{z:{fmt}}}" if len(columns) <= 8 else "",
    }
    layout = {
        "height": 150 + (ROW_HEIGHT if len(rows) <= 12 else 20) * len(rows),
        "xaxis": label_axis("", columns),
        "yaxis": label_axis("", rows, downwards=True),
    }
    note += f" The deepest orange is {most:g}" + f", and the deepest blue -{most:g}" * signed + "."
    table = [[row, *line] for row, line in zip(rows, cells, strict=True)]
    return Chart(
        title=title, note=note, traces=[trace], layout=layout, header=[label, *columns], rows=table
    )


def scatter(
    title: str,
    points: Sequence[Point],
    *,
    x: str,
    y: str,
    label: str = "",
    fmt: str = ".2f",
    reference: float | None = None,
    note: str = "",
) -> Chart:
    """Labelled points. `reference` draws a line across each axis."""
    traces = []
    for n, name in enumerate(dict.fromkeys(point.series for point in points)):
        members = [point for point in points if point.series == name]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text" if len(points) <= 20 else "markers",
                "name": plain(name),
                "x": finite(point.x for point in members),
                "y": finite(point.y for point in members),
                "text": [plain(point.label) for point in members],
                "textposition": "top center",
                "cliponaxis": False,
                "hoverinfo": "text+x+y",
                "marker": {"color": _nth(COLOURS, n), "symbol": _nth(SYMBOLS, n), "size": 11},
            }
        )
    layout = {
        "height": 400,
        "xaxis": value_axis(x, fmt) | {"rangemode": "tozero"},
        "yaxis": value_axis(y, fmt) | {"rangemode": "tozero"},
        "shapes": _rule("x", reference) + _rule("y", reference),
    }
    rows = [[point.label, spell(point.x, fmt), spell(point.y, fmt)] for point in points]
    return Chart(
        title=title, note=note, traces=traces, layout=layout, header=[label, x, y], rows=rows
    )


def _by_label(
    title: str,
    note: str,
    traces: list[Json],
    layout: Json,
    label: str,
    labels: Sequence[str],
    series: Sequence[Series],
    fmt: str,
) -> Chart:
    rows = list(zip(labels, *(_spelled(one, fmt) for one in series), strict=True))
    header = [label, *(one.name for one in series)]
    return Chart(title=title, note=note, traces=traces, layout=layout, header=header, rows=rows)


def _spelled(series: Series, fmt: str) -> list[str]:
    if not len(series.low):
        return [spell(value, fmt) for value in series.values]
    return [
        f"{spell(value, fmt)} ({spell(low, fmt)} to {spell(high, fmt)})"
        for value, low, high in zip(series.values, series.low, series.high, strict=True)
    ]


def _hover(series: Series, labels: Sequence[str], fmt: str) -> Json:
    values = zip(labels, _spelled(series, fmt), strict=True)
    return {
        "name": plain(series.name),
        "hovertext": [plain(f"{label}: {value}") for label, value in values],
        "hoverinfo": "text+name",
    }


def _rule(axis: str, at: float | None) -> list[Json]:
    if at is None:
        return []
    other = "y" if axis == "x" else "x"
    place = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return [{"type": "line", "line": {"color": MUTED, "width": 1, "dash": "dot"}, **place}]


def _height(labels: Sequence[str], series: Sequence[Series]) -> int:
    rows = TWO_LINES if any("\n" in label for label in labels) else ROW_HEIGHT
    return 100 + len(labels) * max(rows, 17 * len(series))


def _nth(styles: Sequence[str], n: int) -> str:
    return styles[n % len(styles)]
