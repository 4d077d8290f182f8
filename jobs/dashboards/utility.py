"""The utility dashboard."""

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.utility.figures import FEWEST_ROWS, UtilityFigures

from ..charts import Table, spell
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
    return View("", [chart for chart in charts if chart.rows], _headline(utility))


def _headline(utility: UtilityFigures) -> dict[str, str]:
    overall = [figure for figure in utility.moments if figure.by is None]
    ratios = [o.odds_ratio for o in utility.odds if o.odds_ratio and o.rows >= FEWEST_ROWS]
    stats = {}
    if overall:
        stats["Largest SMD"] = spell(max(abs(f.smd or 0) for f in overall), ".3f")
        stats["Largest variance gap"] = spell(max(abs(f.variance_gap or 0) for f in overall), ".1%")
    if ratios:
        stats["Largest odds ratio"] = spell(max(max(ratios), 1 / min(ratios)), ".2f")
    for icc in utility.icc[:1]:
        stats[f"ICC change, {icc.column}"] = spell(icc.change, "+.1%")
    for means in utility.group_means[:1]:
        stats[f"Typical {means.group} SMD, {means.column}"] = spell(means.median, ".3f")
    return stats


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
    "groups": Section("Groups", groups, needs_groups=True),
    "relationships": Section("Relationships", relationships),
    "rules": Section("Rules", rules),
}
