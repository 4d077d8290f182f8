import json

import plotly.graph_objects as go
import pytest
from django.template.loader import render_to_string

from jobs.charts import Point, Series, bars, heat_map, intervals, lines, scatter

HOSTILE = '<a href="//x">01</a></script>'
LABELS = ["01", HOSTILE, "01"]
SERIES = [
    Series("Real", [0.1, None, float("nan")], [0.05, None, 0], [0.3, None, 1]),
    Series(HOSTILE, [0.2, 0.3, 0.5], [0.1, 0.2, 0.4], [0.3, 0.4, 0.6]),
]
CHARTS = {
    "bars": bars("T", LABELS, SERIES, label=HOSTILE, fmt=".1%"),
    "horizontal bars": bars("T", LABELS, SERIES, value=HOSTILE, horizontal=True),
    "lines by label": lines("T", LABELS, SERIES, reference=0),
    "lines by number": lines("T", [1, 2, 4], SERIES),
    "intervals": intervals("T", LABELS, SERIES),
    "heat map": heat_map("T", LABELS[:2], LABELS, [s.values for s in SERIES], most=1, signed=True),
    "scatter": scatter("T", [Point(HOSTILE, 1, 2, HOSTILE)], x="x", y="y", reference=1),
}


@pytest.mark.parametrize("chart", CHARTS.values(), ids=CHARTS)
def test_a_figure_is_valid_for_plotly_and_its_labels_stay_text(chart):
    go.Figure(chart.figure)
    assert "<" not in json.dumps(chart.figure, allow_nan=False)
    page = render_to_string("components/chart.html", {"chart": chart})
    assert "<a " not in page
    assert page.count("</script>") == 1
    assert page.count("<tr>") == 1 + len(chart.rows)


def test_the_table_says_what_the_chart_shows():
    chart = intervals("T", LABELS, SERIES[:1], label="Term", fmt=".0%")
    assert chart.header == ["Term", "Real"]
    assert chart.rows[0] == ("01", "10% (5% to 30%)")
    whiskers = chart.traces[0]["error_x"]
    assert (whiskers["arrayminus"][0], whiskers["array"][0]) == pytest.approx((0.05, 0.2))


def test_equal_labels_keep_their_own_bars():
    chart = CHARTS["bars"]
    assert chart.traces[0]["x"] == [0, 1, 2]
    assert chart.layout["xaxis"]["ticktext"][::2] == ["01", "01"]
