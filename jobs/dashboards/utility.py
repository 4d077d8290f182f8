"""The utility dashboard."""

from synthweb.engine.evaluate import Report

from ..charts import Table
from . import columns
from .groups import groups
from .relationships import relationships
from .view import Menus, Section, View, count

WORST_CASES = 8


def summary(report: Report, menus: Menus) -> View:
    utility = report.utility
    charts = [
        columns.mean_chart(utility.moments, WORST_CASES),
        columns.odds_chart(utility.odds, WORST_CASES),
    ]
    return View("", [chart for chart in charts if chart.rows])


def rules(report: Report, menus: Menus) -> View:
    breaches = sorted(report.utility.breaches, key=lambda breach: -breach.synthetic)
    if not breaches:
        return View("No rule was declared, and none was found in the data.")
    table = Table(
        title="Rows that break each rule",
        header=["Rule", "Source", "Real rows", "Synthetic rows, over all files"],
        labels=2,
        rows=[
            [b.rule, "Declared" if b.declared else "Found", count(b.real), count(b.synthetic)]
            for b in breaches[: columns.MOST_LISTED]
        ],
    )
    return View("Real data breaks its own rules in a few rows. Synthetic rows should not.", [table])


SECTIONS = {
    "summary": Section("Verdict", summary),
    "distributions": Section("Distributions", columns.distributions),
    "moments": Section("Averages and spread", columns.moments),
    "odds": Section("Categories", columns.odds),
    "groups": Section("Groups", groups),
    "relationships": Section("Relationships", relationships),
    "rules": Section("Rules", rules),
}
