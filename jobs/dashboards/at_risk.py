"""The records in small strata, from the totals down to single records."""

from collections.abc import Sequence

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.risk.figures import AtRisk, AtRiskLevel

from ..charts import Series, Table, bars, spell
from .view import Menus, View, count, in_words

MOST_LISTED = 200


def headline(figure: AtRisk | None) -> dict[str, str]:
    if figure is None:
        return {}
    near = figure.near_expected
    stats = {
        "Records at risk": count(figure.records),
        "Matched exactly in any file": count(figure.exact),
        "Exact matches by chance": count(figure.exact_expected),
        "Nearly matched": count(figure.near),
    }
    if near is not None and figure.held_out:
        # Few are held out, so the number that chance gives is known only roughly.
        seen, scale = near / figure.records * figure.held_out, figure.records / figure.held_out
        low, high = (scale * max((seen + 0.5) ** 0.5 + side, 0) ** 2 for side in (-1, 1))
        stats["Near matches by chance"] = f"{low:,.0f} to {min(high, figure.records):,.0f}"
    return stats


def definition(figure: AtRisk) -> str:
    return (
        f"A record is at risk when fewer than {figure.threshold} people share its "
        f"{in_words(figure.strata)}."
    )


def at_risk(report: Report, menus: Menus) -> View:
    figure = report.risk.at_risk
    if figure is None:
        return View("No columns define the risk strata. Choose some in the configuration.")
    if not figure.records:
        return View(f"{definition(figure)} There is no such record.")
    levels = [level for level in figure.levels if level.at_risk]
    options = ["Everyone at risk", *(f"{level.column}: {level.level}" for level in levels)]
    level = [None, *levels][menus.choose("level", "Drill down to", options)]
    figures = [] if level else [_sizes(figure), by_level(figure.levels)]
    figures += [_strata(report, figure, level), _matches(report, figure, level)]
    return View(definition(figure), [table for table in figures if table.rows], headline(figure))


def _sizes(figure: AtRisk) -> Table:
    labels = [str(size) for size in range(1, len(figure.by_size) + 1)]
    if len(labels) < figure.threshold - 1:
        labels[-1] += " or more"
    return bars(
        "At-risk records, by the size of their stratum",
        labels,
        [Series("Records", figure.by_size)],
        label="People in the stratum",
        value="Records",
        fmt=",.0f",
    )


def by_level(levels: Sequence[AtRiskLevel]) -> Table:
    return Table(
        title="Who is at risk",
        note="Of the groups, only those with the most matches or at-risk records are listed.",
        header=["Subgroup", "At risk", "Share", "Exact", "Near"],
        rows=[
            [
                *(f"{v.column}: {v.level}", count(v.at_risk), spell(v.at_risk / v.rows, ".1%")),
                *(count(v.exact), count(v.near)),
            ]
            for v in levels
        ],
    )


def _lies_in(report: Report, values: tuple[str, ...], level: AtRiskLevel | None) -> bool:
    if level is None:
        return True
    assert report.risk.at_risk is not None
    named = dict(zip(report.risk.at_risk.strata, values, strict=True))
    names = report.groups if level.column in report.groups else (level.column,)
    return " / ".join(named[name] for name in names if name in named) == level.level


def _strata(report: Report, figure: AtRisk, level: AtRiskLevel | None) -> Table:
    strata = [s for s in figure.worst_strata if _lies_in(report, s.values, level)][:MOST_LISTED]
    return Table(
        title="Small strata, the most exposed first",
        note=f"{len(strata):,} are shown, of {figure.small_strata:,} in all.",
        header=[*figure.strata, "People", "Exact matches", "Near matches"],
        labels=len(figure.strata),
        rows=[[*s.values, s.records, s.exact, s.near] for s in strata],
    )


def _matches(report: Report, figure: AtRisk, level: AtRiskLevel | None) -> Table:
    matches = [m for m in figure.matches if _lies_in(report, m.stratum, level)][:MOST_LISTED]
    return Table(
        title="Records that are matched exactly",
        note=f"{len(matches):,} are shown, of {figure.exact:,} in all. Rows count from 1.",
        header=["Row of the dataset", *figure.strata, "Files with a copy"],
        labels=1 + len(figure.strata),
        rows=[[match.row, *match.stratum, match.files] for match in matches],
    )
