"""The utility dashboard."""

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.utility.figures import FEWEST_ROWS, UtilityFigures

from ..charts import Table, spell
from . import columns
from .groups import groups
from .relationships import relationships
from .view import Menus, Section, View, clearness, count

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
    stats: dict[str, str] = {}
    if overall:
        stats |= _largest("SMD", [(f.smd, f.smd_noise) for f in overall], ".3f")
        gaps = [(f.variance_gap, f.variance_noise) for f in overall]
        stats |= _largest("variance gap", gaps, ".1%")
    if ratios:
        stats["Largest odds ratio"] = spell(max(max(ratios), 1 / min(ratios)), ".2f")
    for icc in utility.icc[:1]:
        stats[f"ICC change, {icc.column}"] = spell(icc.change, "+.1%")
    for means in utility.group_means[:1]:
        stats[f"Typical {means.group} SMD, {means.column}"] = spell(means.median, ".3f")
    return stats


def _largest(
    name: str, figures: list[tuple[float | None, float | None]], fmt: str
) -> dict[str, str]:
    """The checks name the clearest difference, so a larger one that is only noise must say so."""
    value, noise = max(figures, key=lambda figure: abs(figure[0] or 0))
    beyond_chance, _ = clearness(value, noise)
    label = f"Largest {name}" + ", within chance" * (not beyond_chance)
    return {label: spell(abs(value or 0), fmt)}


def rules(report: Report, menus: Menus) -> View:
    breaches = sorted(report.utility.breaches, key=lambda b: (-b.synthetic, -b.real))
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
    return View("A few real rows may break a rule. No synthetic row should.", [table])


SECTIONS = {
    "summary": Section("Verdict", summary),
    "distributions": Section("Distributions", columns.distributions),
    "moments": Section("Averages and spread", columns.moments),
    "odds": Section("Categories", columns.odds),
    "groups": Section("Groups", groups, needs_groups=True),
    "relationships": Section("Relationships", relationships),
    "rules": Section("Rules", rules),
}
