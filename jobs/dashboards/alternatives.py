"""The release beside suppression and swapping."""

from collections.abc import Callable, Sequence

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.utility.figures import Alternative, SubgroupEffect

from ..charts import Chart, Series, Table, bars, spell
from .view import View, count

MOST_PLOTTED = 10


def alternatives(report: Report) -> View:
    methods = report.alternatives
    if not methods:
        return View("This comparison needs risk strata. Choose some in the configuration.")
    charts = [
        _by_subgroup(methods, "Records lost", "Share of the subgroup", ".1%", lambda e: e.lost),
        _by_subgroup(methods, "Largest bias in an average", "SDs", "+.3f", lambda e: e.bias),
    ]
    lede = "The same data, protected in three ways. The policy sets the suppression rule."
    return View(lede, [methods_table(report), *(chart for chart in charts if chart.rows)])


def methods_table(report: Report) -> Table:
    return Table(
        title="What each method costs",
        header=[
            *("Method", "Rule", "Records lost", "Worst subgroup bias"),
            *("Worst ICC change", "At-risk records unchanged"),
        ],
        labels=2,
        rows=[
            [
                method.name,
                method.description,
                f"{count(method.rows_lost)} ({method.rows_lost / report.rows:.0%})",
                spell(method.worst_bias, "+.2f") + " SD" * (method.worst_bias is not None),
                spell(method.worst_icc_change, "+.1%"),
                count(method.at_risk_unchanged),
            ]
            for method in report.alternatives
        ],
    )


def _by_subgroup(
    methods: Sequence[Alternative],
    title: str,
    value: str,
    fmt: str,
    figure: Callable[[SubgroupEffect], float | None],
) -> Chart:
    found = [{f"{e.by}: {e.level}": figure(e) for e in method.subgroups} for method in methods]
    ranked = sorted(found[0], key=lambda name: -max(abs(each.get(name) or 0) for each in found))
    names = ranked[:MOST_PLOTTED]
    return bars(
        f"{title}, in the subgroups that are hit hardest",
        names,
        [Series(m.name, [f.get(n) for n in names]) for m, f in zip(methods, found, strict=True)],
        label="Subgroup",
        value=value,
        fmt=fmt,
        horizontal=True,
    )
