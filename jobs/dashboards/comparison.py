"""Runs side by side, and on a map of risk against utility."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from django.utils.html import format_html

from synthweb.engine.evaluate.catalogue import CHECKS
from synthweb.engine.evaluate.checks import Check
from synthweb.engine.evaluate.report import Overview
from synthweb.engine.spec import Spec

from ..charts import Chart, Point, Table, scatter
from ..charts.chart import ABSENT
from ..models import Run
from ..naming import set_values
from ..templatetags.components import badge

MOST_OF_LIMIT = 3
SAME_SPOT = 0.06
MOST_SETTINGS = 100


def risk_utility_map(
    overviews: Mapping[Run, Overview], names: Mapping[Run, str] | None = None
) -> Chart:
    """Runs are labelled by their `names`, or else by their numbers."""

    def outcome(overview: Overview) -> str:
        if overview.blocking:
            return "Risk blocks release"
        return "Utility fails" if overview.utility_verdict == "fail" else "Passes both"

    places: dict[tuple[str, float, float], list[str]] = defaultdict(list)
    for run, overview in reversed(list(overviews.items())):
        place = _limit_used(overview.utility), _limit_used(overview.risk)
        spot = outcome(overview), *place
        # Labels that would be printed over each other share a point.
        near = (s for s in places if s[0] == spot[0] and math.dist(s[1:], place) < SAME_SPOT)
        places[next(near, spot)].append(names[run] if names else str(run.number))
    points = [
        Point(f"Run{'s' * (len(runs) > 1)} " * (not names) + ", ".join(runs), x, y, series)
        for (series, x, y), runs in sorted(places.items())
    ]
    return scatter(
        "Risk against utility lost",
        points,
        x="Utility lost",
        y="Risk",
        label="Run",
        fmt=".0%",
        reference=1,
        note=(
            "Lower left is better. Each axis is the worst check, beyond chance, as a share of the "
            f"limit at which it fails. Whatever is past {MOST_OF_LIMIT:.0%} is drawn there."
        ),
    )


def _limit_used(checks: Iterable[Check]) -> float:
    shares = [0.0]
    for check in checks:
        if check.fail is not None and check.low is not None:
            best = 1 if check.definition.unit == "ratio" else 0
            shares.append((check.low - best) / max(check.fail - best, 1e-9))
    return round(min(max(shares), MOST_OF_LIMIT), 2)


def side_by_side(overviews: Mapping[Run, Overview]) -> list[Table]:
    header = [f"Run {run.number}" for run in overviews]
    settings = [dict(_spelled_settings(run.spec)) for run in overviews]
    names = dict.fromkeys(name for each in settings for name in each)
    rows = [[name, *(each.get(name, ABSENT) for each in settings)] for name in names]
    differing = [row for row in rows if len(set(row[1:])) > 1][:MOST_SETTINGS]
    tables = [
        Table(
            title="Settings that differ",
            header=["Setting", *header],
            rows=differing,
            labels=1 + len(header),
        ),
        _checks("Risk", header, [overview.risk for overview in overviews.values()]),
        _checks("Utility", header, [overview.utility for overview in overviews.values()]),
    ]
    return [table for table in tables if table.rows]


def _checks(title: str, header: list[str], runs: list[tuple[Check, ...]]) -> Table:
    def cell(check: Check | None) -> str:
        if check is None:
            return ABSENT
        figure = "" if check.value is None else check.definition.show(check.value)
        return format_html("{} {}", figure, badge(check.status))

    by_name = [{check.name: check for check in checks} for checks in runs]
    rows = [
        [definition.title, *(cell(checks.get(name)) for checks in by_name)]
        for name, definition in CHECKS.items()
        if any(name in checks for checks in by_name)
    ]
    return Table(title=title, header=["Check", *header], rows=rows)


def _spelled_settings(spec: Spec) -> Iterator[tuple[str, str]]:
    for path, value in set_values(spec, exclude_defaults=False).items():
        if isinstance(value, list) and value:
            plain = all(isinstance(item, str) for item in value)
            yield path, ", ".join(value) if plain else f"{len(value)} listed"
        elif value not in (None, []):
            yield path, str(value)
